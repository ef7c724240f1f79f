"""The notebooks as students got them, which hold no answer, hidden test or mark scheme."""

import json
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.errors import UserError
from autograder.lab_notebook import Notebook


def released_path(course: CourseDirectory, assignment: str, notebook: str) -> Path:
    return Path(course.format_path(course.release_directory, ".", assignment), f"{notebook}.ipynb")


def read_released(course: CourseDirectory, assignment: str, notebook: str) -> Notebook:
    path = released_path(course, assignment, notebook)
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        raise UserError(f"{path} is missing or damaged. {release_again(assignment)}") from None


def release_again(assignment: str) -> str:
    return f"Run: nbgrader generate_assignment {assignment} --force"
