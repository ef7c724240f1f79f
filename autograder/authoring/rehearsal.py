"""`nlplab verify`: take a lab through release and grading, in a scratch folder."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder.authoring.new_course import write_config
from autograder.authoring.new_lab import release
from autograder.course.assignment import build_job
from autograder.course.confinement import sandbox_policy
from autograder.course.folder import Course, course_here
from autograder.course.key import lab_source, solved
from autograder.course.key_check import lost_points, start_grading
from autograder.errors import UserError
from autograder.exercises import Lab, verify
from autograder.exercises.reference_results import REMINDER
from autograder.files import files_in
from autograder.grading.pool import Pool
from autograder.notebooks import Json, dump_notebook, load_notebook
from autograder.quiz.variants import draw_variants
from autograder.sandbox.canary import machine_problem

CELL_SECONDS = 600


def verify_lab(name: str, seeds: int, run: bool) -> Iterator[tuple[str, list[str]]]:
    """What should be true of the lab, each with the problems that make it false."""
    with tempfile.TemporaryDirectory(prefix="nlplab-") as scratch, _course(Path(scratch)) as course:
        lab, source = lab_source(course, name)
        drawn = range(1, seeds + 1)
        count = sum(len(exercise.mistakes) for exercise in lab.exercises.values())
        mismatches = list(verify.mismatched_cells(lab, load_notebook(source)))
        yield "the notebook's cells fit the answers and the rubrics", mismatches
        yield (
            f"every right answer passes, under {seeds} seeds",
            list(verify.rejected_answers(lab, drawn)),
        )
        yield (
            f"each known mistake ({count}) loses points and gets its own name",
            list(verify.unnamed_mistakes(lab, drawn)),
        )
        yield (
            "a table of the public outputs earns nothing",
            list(verify.guessable_cases(lab, drawn)),
        )
        if (problems := _quiz_problems(lab)) is not None:
            yield "its quiz can be drawn", problems
        if mismatches:  # no key can be written
            return

        labs, assignment, dirs = list(course.labs.values()), source.parent.name, course.dirs
        if not source.is_relative_to(course.folder("source", assignment)):  # one of ours
            dirs.source_directory = str(source.parents[1])
        dirs.release_directory, dirs.db_url = scratch, f"sqlite:///{Path(scratch, 'gradebook.db')}"
        release(course, assignment)
        folder = course.folder("release", assignment)
        yield "no answer is in the release", list(verify.leaks(labs, files_in(folder)))

        dirs.notebook_id = source.stem
        job = build_job(course, assignment)
        (handout,) = job.handouts
        tests = {(handout.name, exercise.test_id) for exercise in lab.exercises.values()}
        key = solved(handout.content, lab)
        with Pool(job, sandbox_policy(course, job), 1) as pool:
            yield (
                "the key earns every automatic point",
                lost_points(start_grading(pool, {handout.name: key})(), tests),
            )
            marks = start_grading(pool, {handout.name: handout.content})().marks
            yield (
                "the blank notebook earns nothing",
                [f"{m.cell} gives it {m.score:g}." for m in marks if m.score],
            )
        if run:
            yield (
                "the key runs from top to bottom, with only the release beside it",
                _errors(key, folder),
            )


def _course(scratch: Path) -> Course:
    """The course in the current folder, or else an empty one."""
    if course := course_here():
        return course
    # The code that runs is the lab's own.
    write_config(scratch, "starter", confined=not machine_problem())
    with contextlib.chdir(scratch):
        return Course()


def _quiz_problems(lab: Lab) -> list[str] | None:
    """None if it has no quiz. The one that `nlplab new` made is easily left behind."""
    try:
        if not lab.modules("quiz"):
            return None
        draw_variants(lab, seed=1, count=1)
    except UserError as error:
        return [f"{error}\nMend quiz.py, or delete it if you want no quiz."]
    return []


def _errors(key: Json, folder: Path) -> list[str]:
    notebook = nbformat.reads(dump_notebook(key).decode(), 4)
    try:
        NotebookClient(
            notebook,
            timeout=CELL_SECONDS,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": folder}},
        ).execute()
    except CellExecutionError as error:
        stopped = max(
            (c for c in notebook.cells if c.get("execution_count")), key=lambda c: c.execution_count
        )
        start = stopped.source.removeprefix(REMINDER).partition("\n")[0]
        return [f"the cell that starts `{start}` raises {error.ename}: {error.evalue}"]
    return []
