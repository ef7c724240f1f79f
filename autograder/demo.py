"""A course and a simulated class, taken through the commands that an instructor would run."""

import json
import subprocess
import sys
from pathlib import Path

from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.files import write_whole
from autograder.new_course import create_course
from autograder.sandbox.canary import machine_problem
from autograder.simulate import simulated_class

CLASS_SIZE = 20
MARKER = ".nlplab/demo"
ENTRY_POINTS = {"nbgrader": "nbgrader.apps.nbgraderapp", "nlplab": "autograder.cli"}


def run_demo(folder: Path) -> None:
    if not (folder / MARKER).exists():
        print(f"$ nlplab init {folder}", flush=True)
        # The class is our own code, so the demo needs no confinement where there is none.
        create_course(folder, confined=not machine_problem())
        write_whole(folder / MARKER, b"")
    for lab in LABS:
        _hand_in(folder, lab)
        _run(folder, "nbgrader", "autograde", lab)
        _run(folder, "nbgrader", "generate_feedback", lab)
        _run(folder, "nlplab", "export", lab, "-o", f"{lab}-grades.csv")


def _hand_in(folder: Path, lab: str) -> None:
    """A class in which most notebooks are in order, one is renamed and one is cut short."""
    handout = json.loads((folder / "release" / lab / f"{lab}.ipynb").read_bytes())
    students = simulated_class(handout, LABS[lab], CLASS_SIZE, seed=1, mistaken=0.7)
    for number, (student, notebook, _) in enumerate(students):
        name = f"{lab} (1).ipynb" if number == 4 else f"{lab}.ipynb"
        content = notebook[: len(notebook) // 2] if number == 11 else notebook
        write_whole(folder / "submitted" / student / lab / name, content)


def _run(folder: Path, program: str, *arguments: str) -> None:
    print(f"\n$ {program} {' '.join(arguments)}", flush=True)
    # What the installed script does, whether or not its folder is on the PATH.
    script = f"from {ENTRY_POINTS[program]} import main; main()"
    if subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=folder, check=False
    ).returncode:
        raise UserError(f"the demo stopped at `{program} {arguments[0]}`: see above.")
