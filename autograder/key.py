"""Fill a handout's answer cells with the source of real functions."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat

from autograder.bundled import HANDOUTS
from autograder.course import CONFIG_FILE, Course
from autograder.errors import UserError
from autograder.exercises import find_lab
from autograder.exercises.declare import Lab
from autograder.files import write_whole
from autograder.lab_notebook import Notebook, answers_in, filled, points_in, prepare
from autograder.plugin.settings import NlpLab
from autograder.student_kit import student_kit
from solutions.guides import GUIDES


def solved(notebook: Notebook, lab: Lab) -> Notebook:
    """The answer key: our answers, and a marking guide for each written question."""
    return filled(notebook, GUIDES | reference_answers(notebook, lab))


def reference_answers(notebook: Notebook, lab: Lab) -> dict[str, str]:
    stubs = answers_in(notebook)
    return {
        name: written_into(stubs[name], answer)
        for name, answer in lab.answers.items()
        if name in stubs
    }


def written_into(stub: str, function: Callable[..., Any]) -> str:
    """The stub's signature and docstring, with the body of this function."""
    source = textwrap.dedent(inspect.getsource(function))
    (definition,), (heading,) = ast.parse(source).body, ast.parse(stub).body
    assert isinstance(definition, ast.FunctionDef) and isinstance(heading, ast.FunctionDef)
    first = definition.body[0]
    start = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
    # A known mistake's extra parameters become plain variables, at their defaults.
    extra = definition.args.args[len(heading.args.args) :]
    constants = [
        f"    {parameter.arg} = {ast.unparse(default)}"
        for parameter, default in zip(extra, definition.args.defaults, strict=True)
    ]
    head = stub.split("\n")[: heading.body[0].end_lineno]
    return "\n".join([*head, *constants, *source.rstrip().split("\n")[start:]])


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
