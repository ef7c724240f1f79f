"""A course and a simulated class, taken through the commands that an instructor would run."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from autograder.answer_cells import reference_answers, written_into
from autograder.cli import app
from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.exercises.declare import Function
from autograder.files import write_whole
from autograder.lab_notebook import answers_in, filled
from autograder.new_course import create_course
from autograder.sandbox.canary import machine_problem
from autograder.simulate import simulated_class

CLASS_SIZE = 20
MARKER = ".nlplab/demo"
PLOTS = {"viterbi": "viterbi-tables.png", "nplm": "nplm-curves.png"}
# Places in the class.
RENAMED, UNFINISHED, CUT_SHORT, ORIGINAL = 4, 7, 11, (2, 15)


def run_demo(folder: Path) -> None:
    if not (folder / MARKER).exists():
        print(f"$ nlplab init {folder}", flush=True)
        # The class is our own code, so the demo needs no confinement where there is none.
        create_course(folder, confined=not machine_problem())
        write_whole(folder / MARKER, b"")
    for lab in LABS:
        _hand_in(folder, lab)
        _nbgrader(folder, "autograde", lab)
        _nbgrader(folder, "generate_feedback", lab)
        _nlplab(folder, "export", lab, "-o", f"{lab}-grades.csv")
        _nlplab(folder, "plot", lab, "-o", PLOTS[lab])
        _nlplab(folder, "report", lab, "-o", f"{lab}-report.html")
    print(f"\nThe course is in {folder}, with its grades, plots and feedback/STUDENT/LAB/LAB.html.")
    print("Open the class reports in a browser:")
    for lab in LABS:
        print(f"  {(folder / f'{lab}-report.html').resolve()}")


def _hand_in(folder: Path, lab: str) -> None:
    """A class with known mistakes, and a few notebooks that are out of the ordinary."""
    handout = json.loads((folder / "release" / lab / f"{lab}.ipynb").read_bytes())
    stubs, right = answers_in(handout), reference_answers(handout, LABS[lab])
    exercise, unforeseen = UNFORESEEN[lab]
    own_ways = dict.fromkeys(
        ORIGINAL, right | {exercise: written_into(stubs[exercise], unforeseen)}
    )
    own_ways[UNFINISHED] = stubs | dict(list(right.items())[:3])
    students = simulated_class(handout, LABS[lab], CLASS_SIZE, seed=1, mistaken=0.7)
    for place, (student, content, _) in enumerate(students):
        if place in own_ways:
            content = json.dumps(filled(json.loads(content), own_ways[place]), indent=1).encode()
        if place == CUT_SHORT:
            content = content[: len(content) // 2]
        name = f"{lab} (1).ipynb" if place == RENAMED else f"{lab}.ipynb"
        write_whole(folder / "submitted" / student / lab / name, content)


def _step_averaging_its_terms(
    prev: np.ndarray, log_A: np.ndarray, log_B: np.ndarray, word: int
) -> tuple[np.ndarray, np.ndarray]:
    candidates = (prev[:, None] + log_A) / 2
    return candidates.max(axis=0) + log_B[:, word], candidates.argmax(axis=0)


def _tanh_with_abs_for_square(d_hidden: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return d_hidden * (1 - np.abs(hidden))


# Wrong answers that the grader has no name for.
UNFORESEEN: dict[str, tuple[str, Function]] = {
    "viterbi": ("viterbi_step", _step_averaging_its_terms),
    "nplm": ("tanh_backward", _tanh_with_abs_for_square),
}


def _nbgrader(folder: Path, *arguments: str) -> None:
    print(f"\n$ nbgrader {' '.join(arguments)}", flush=True)
    # What the installed script does, whether or not its folder is on the PATH.
    command = [sys.executable, "-c", "from nbgrader.apps.nbgraderapp import main; main()"]
    if subprocess.run([*command, *arguments], cwd=folder, check=False).returncode:
        raise UserError(f"the demo stopped at `nbgrader {arguments[0]}`: see above.")


def _nlplab(folder: Path, *arguments: str) -> None:
    """In this process, which has already paid for the imports."""
    print(f"\n$ nlplab {' '.join(arguments)}", flush=True)
    with contextlib.chdir(folder):
        app(arguments, standalone_mode=False)
