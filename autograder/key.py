"""The solved notebook, for staff."""

from pathlib import Path

import nbformat

from autograder.answer_cells import reference_answers
from autograder.bundled import HANDOUTS
from autograder.course import CONFIG_FILE, Course
from autograder.errors import UserError
from autograder.exercises import find_lab
from autograder.exercises.declare import Lab
from autograder.files import write_whole
from autograder.lab_notebook import Notebook, filled, points_in, prepare
from autograder.plugin.settings import NlpLab
from autograder.student_kit import student_kit
from solutions.guides import GUIDES


def solved(notebook: Notebook, lab: Lab) -> Notebook:
    """The answer key: our answers, and a marking guide for each written question."""
    return filled(notebook, GUIDES | reference_answers(notebook, lab))


def write_key(name: str, output: Path | None) -> Path:
    """Write the key. In its default place it gets a labkit of its own, so that it runs there."""
    lab = find_lab(name)
    course = Course() if Path(CONFIG_FILE).is_file() else None
    source = HANDOUTS / name / f"{name}.ipynb"
    if course and (own := course.folder("source", name) / source.name).is_file():
        source = own
    settings = course.settings if course else NlpLab()
    notebook = nbformat.read(source, 4)
    prepare(notebook, settings.points_by_cell)
    if output is None:
        folder = course.folder("solution", name) if course else Path("solution", name)
        kit = student_kit(
            lab, points_in(notebook), settings.corpus, course.root if course else Path()
        )
        for path, data in kit.items():
            write_whole(folder / path, data)
        output = folder / source.name
    elif course and any(
        output.resolve().is_relative_to(course.folder(step, ".").resolve())
        for step in ("source", "release")
    ):
        raise UserError(f"students get what is in {output.parent}. Write the key somewhere else.")
    write_whole(output, nbformat.writes(solved(notebook, lab)).encode())
    return output
