"""One class graded twice by `nbgrader autograde`: by us, and as a conventional nbgrader course.

The conventional course has the same answers and the same public and hidden cases, as asserts in
the kernel. It has no experiment cells, saved outputs, diagnosis or confinement.
"""

import argparse
import json
import pickle
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from classes import course_with_class, timed
from nbgrader.api import Gradebook
from side_by_side import describe_machine

from autograder.course.private import course_seed
from autograder.exercises import LABS, suites
from autograder.files import write_whole
from autograder.notebooks import answers_in, filled

SETUP = """\
import pickle
from collections.abc import Callable
import numpy as np
from labkit.checking.calling import call
from labkit.checking.compare import all_right
SUITES = pickle.load(open("cases.pickle", "rb"))"""
TEST = """\
task, cases = SUITES[{name!r}]
for case in cases:
    assert all_right(task, case, call(task, [{functions}], case.inputs))"""


def conventional(ours: Path, lab: str) -> Path:
    course, name = ours.with_name(f"{ours.name}-conventional"), f"{lab}.ipynb"
    seeds, exercises = (suites.PUBLIC_SEED, course_seed(ours)), LABS[lab].exercises
    cases = {
        key: (exercise.task, [case for seed in seeds for case in suites.cases(exercise, seed)])
        for key, exercise in exercises.items()
    }
    tests = {
        exercise.test_id: TEST.format(name=key, functions=", ".join(exercise.task.functions))
        for key, exercise in exercises.items()
    }
    notebook = filled(_read(ours / "release" / lab / name), tests)
    notebook["cells"] = [c for c in notebook["cells"] if "tags" not in c["metadata"]]
    next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")["source"] = SETUP
    write_whole(course / "nbgrader_config.py", b"")
    write_whole(course / "source" / lab / "cases.pickle", pickle.dumps(cases))
    for given in (ours / "release" / lab).glob("*.py"):
        shutil.copy(given, course / "source" / lab)
    write_whole(course / "source" / lab / name, json.dumps(notebook).encode())
    timed(course, "nbgrader", "generate_assignment", lab)
    released = _read(course / "release" / lab / name)
    for path in ours.glob(f"submitted/*/{lab}/{name}"):
        answers = answers_in(_read(path))
        write_whole(course / path.relative_to(ours), json.dumps(filled(released, answers)).encode())
    return course


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def all_right(course: Path, lab: str) -> set[str]:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        submissions = gradebook.assignment_submissions(lab)
        return {s.student_id for s in submissions if s.code_score == s.max_code_score}


def graded(original: Path, lab: str) -> tuple[float, set[str]]:
    """The seconds that a fresh copy of the course takes, and who is all right."""
    with tempfile.TemporaryDirectory() as parent:
        course = shutil.copytree(original, Path(parent, "course"))
        return timed(course, "nbgrader", "autograde", lab), all_right(course, lab)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=list(LABS))
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--conventional-runs", type=int, help="fewer runs of the slow course (default: --runs)"
    )
    parser.add_argument(
        "--unlisted", type=float, default=0, help="share of wrong answers with no known mistake"
    )
    options = parser.parse_args()
    describe_machine()
    for lab in options.labs:
        with tempfile.TemporaryDirectory() as parent:
            ours = course_with_class(
                Path(parent), lab, options.students, options.seed, options.unlisted
            )
            theirs = conventional(ours, lab)
            quick, slow = [], []
            for run in range(options.runs):  # by turns, so that a disturbance falls on both
                graded(ours, lab)  # over the other's minutes, our files can leave the disk cache
                seconds, right = graded(ours, lab)
                quick.append(seconds)
                if run < (options.conventional_runs or options.runs):
                    seconds, their_right = graded(theirs, lab)
                    slow.append(seconds)
                if disputed := right ^ their_right:
                    sys.exit(f"The two courses disagree about {', '.join(sorted(disputed))}.")
        ours_take, theirs_take = statistics.median(quick), statistics.median(slow)
        print(
            f"{lab}: nlplab {ours_take:.1f} s, conventional {theirs_take:.1f} s, "
            f"{theirs_take / ours_take:.1f}× "
            f"({min(slow) / max(quick):.1f} to {max(slow) / min(quick):.1f}). "
            f"Both find the same {len(right)} of {options.students} students all right."
        )


if __name__ == "__main__":
    main()
