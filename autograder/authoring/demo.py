"""A course and a simulated class, taken through the commands that an instructor would run."""

import contextlib
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from autograder import reports
from autograder.authoring.new_course import create_course
from autograder.authoring.simulate import simulated_class
from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.exercises.answer_cells import reference_answers
from autograder.files import write_whole
from autograder.notebooks import Json, answers_in, cells_of, filled, load_notebook
from autograder.reports.lab_figures import figures_of
from autograder.sandbox.canary import machine_problem
from labkit.cells import CELLS_FILE, read_cells

CLASS_SIZE = 20
MARKER = ".nlplab/demo"
SHOWN_LAB = next(iter(LABS))
# Places in the class.
RENAMED, UNFINISHED, CUT_SHORT, COPIERS = 4, 7, 11, (2, 14)
COPIED = (
    "To be honest I stared at these numbers for ages, and my best guess is that the model simply "
    "gets cold feet whenever it meets a word that it has hardly ever seen before."
)


def run_demo(folder: Path, run_here: Callable[[Sequence[str]], object]) -> None:
    """`run_here` runs an nlplab command in this process, which has already paid for the imports."""

    def nlplab(*arguments: str) -> None:
        print(f"\n$ nlplab {' '.join(arguments)}", flush=True)
        with contextlib.chdir(folder):
            run_here(arguments)

    if not (folder / MARKER).exists():
        print(f"$ nlplab init {folder}", flush=True)
        # The class is our own code, so the demo needs no confinement where there is none.
        create_course(folder, confined=not machine_problem())
        write_whole(folder / MARKER, b"")
    for lab in LABS:
        _hand_in(folder, lab)
        _nbgrader(folder, "autograde", lab)
        _nbgrader(folder, "generate_feedback", lab)
        nlplab("export", lab, "-o", f"{lab}-grades.csv")
        nlplab("plot", lab, "-o", f"{lab}-{figures_of(LABS[lab]).kind}.png")
        nlplab("report", lab, "-o", f"{lab}-report.html")
    nlplab("mark", SHOWN_LAB, "-o", "mark.html")
    nlplab("quiz", SHOWN_LAB, "--variants", "2", "-o", "quiz.html")
    nlplab("similar", SHOWN_LAB, "-o", "similar.html")
    _show_finding(folder)
    print(f"\nThe course is in {folder}, with each lab's grades and plot. It also has these pages:")
    for page, what in {
        f"feedback/STUDENT/{SHOWN_LAB}/{SHOWN_LAB}.html": "what a student gets back",
        "mark.html": "for marking the written answers",
        "quiz.html, quiz-key.html": "a quiz to print, and its key",
        "similar.html": "students whose work is alike",
    }.items():
        print(f"  {page}: {what}")
    print("Start with a class report. Open one in a browser:")
    for lab in LABS:
        print(f"  {(folder / f'{lab}-report.html').resolve()}")


def _show_finding(folder: Path) -> None:
    for group in reports.load(SHOWN_LAB, folder).groups:
        if group.topic:
            answer = f"{group.sample.student}'s {group.exercise}"
            print(f"\n{answer} matches no known mistake, so the feedback gives a finding:")
            print(*(f"  {finding.sentence}" for finding in group.verdict.findings), sep="\n")
            return


def _hand_in(folder: Path, lab: str) -> None:
    """A class with known mistakes, and a few notebooks that are out of the ordinary."""
    handout = load_notebook(folder / "release" / lab / f"{lab}.ipynb")
    stubs, right = answers_in(handout), reference_answers(handout, LABS[lab])
    begun = stubs | dict(list(right.items())[:3])
    _save_outputs(handout, folder / "release" / lab, lab)
    students = simulated_class(handout, LABS[lab], CLASS_SIZE, seed=1, mistaken=0.7, unlisted=0.2)
    for place, (student, content, _) in enumerate(students):
        answers = begun if place == UNFINISHED else _written(lab, student, place in COPIERS)
        content = json.dumps(filled(json.loads(content), answers), indent=1).encode()
        if place == CUT_SHORT:
            content = content[: len(content) // 2]
        name = f"{lab} (1).ipynb" if place == RENAMED else f"{lab}.ipynb"
        write_whole(folder / "submitted" / student / lab / name, content)


def _save_outputs(handout: Json, release: Path, lab: str) -> None:
    """Give the cells that the questions ask about the outputs that the release has for them."""
    wanted = {name for question in LABS[lab].questions.values() for name in question.outputs}
    handed_out = read_cells(release.resolve() / "labkit" / "data" / CELLS_FILE)
    pairs = zip(handout["cells"], cells_of(handout), strict=True)
    code = [cell for cell, read in pairs if read.kind == "code" and not read.is_test]
    for cell, recorded in zip(code, handed_out, strict=True):
        if cell["id"] in wanted:
            stream, shown = (
                {"output_type": "stream", "name": "stdout"},
                {"output_type": "display_data"},
            )
            cell["outputs"] = [
                (stream if "text" in output else shown) | output
                for output in recorded.outputs or ()
            ]


def _written(lab: str, student: str, has_copied: bool) -> dict[str, str]:
    """Some sentences of each model answer, so that the answers earn different marks."""
    rng, answers = random.Random(student), {}
    for name, question in LABS[lab].questions.items():
        sentences = re.split(r"(?<=[a-z)]\.) ", " ".join(question.answer.split()))
        answers[name] = " ".join(each for each in sentences if rng.random() < 0.6) or sentences[0]
    return answers | dict.fromkeys(list(answers)[-1:] * has_copied, COPIED)


def _nbgrader(folder: Path, *arguments: str) -> None:
    print(f"\n$ nbgrader {' '.join(arguments)}", flush=True)
    # What the installed script does, whether or not its folder is on the PATH.
    command = [sys.executable, "-c", "from nbgrader.apps.nbgraderapp import main; main()"]
    if subprocess.run([*command, *arguments], cwd=folder, check=False).returncode:
        raise UserError(f"the demo stopped at `nbgrader {arguments[0]}`: see above.")
