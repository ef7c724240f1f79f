"""The notebooks as students got them, which hold no answer, hidden test or mark scheme."""

import json
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory

from autograder.errors import UserError


def released_cells(course: CourseDirectory, assignment: str, notebook: str) -> list[dict[str, Any]]:
    path = Path(course.format_path(course.release_directory, ".", assignment), f"{notebook}.ipynb")
    try:
        return json.loads(path.read_bytes())["cells"]
    except (FileNotFoundError, ValueError):
        raise UserError(
            f"{path} is missing or damaged. Run: nbgrader generate_assignment {assignment} --force"
        ) from None
