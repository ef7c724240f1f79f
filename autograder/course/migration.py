"""Record which version a course is for, and bring an older course up to date, once.

A course that has lost its private folder has no record either, and must not pass for an old one.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from autograder import __version__
from autograder.course.private import FOLDER, SEED_FILE, private_folder
from autograder.course.student_folders import find_folders
from autograder.course.typed_deadlines import note_inherited
from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.files import write_whole
from autograder.grading.results import RESULT_FILE
from autograder.notebooks import (
    Json,
    Unreadable,
    cells_of,
    dump_notebook,
    points_in,
    read_notebook,
    state,
    stated,
)

FORMAT = 2  # 1, of nlplab 0.1.0, has no record
RECORD = "course.json"
LOST = """\
this course has lost its hidden folder {folder}, which holds the roster, the extensions, earlier
attempts and the seed. Without it, scores could be wrong. Copy it here from the original course or a
backup. To go on without it, make {folder} an empty folder."""


def migrate(dirs: CourseDirectory) -> None:
    root = Path(dirs.root)
    path = root / FOLDER / RECORD
    if path.is_file():
        try:
            record = json.loads(path.read_bytes())
            is_newer = record["format"] > FORMAT
        except (ValueError, LookupError, TypeError):
            raise UserError(f"{path} is damaged. Delete it, and run this again.") from None
        if is_newer:
            raise UserError(f"this course is for nlplab {record['version']}. Upgrade this one.")
        return
    if _has_lost_private_folder(dirs):
        raise UserError(LOST.format(folder=FOLDER))
    is_new = True
    for step in (dirs.source_directory, dirs.release_directory):
        for folders in find_folders(dirs, step, "*", ".").values():
            is_new = False
            for notebook in folders["."].glob("*.ipynb"):
                _state_its_lab(notebook, is_released=step == dirs.release_directory)
    if not is_new:
        with Gradebook(dirs.db_url, dirs.course_id) as gradebook:
            note_inherited(root, [lab.duedate for lab in gradebook.assignments if lab.duedate])
    record = {"format": FORMAT, "version": __version__}
    write_whole(private_folder(root) / RECORD, json.dumps(record).encode())


def _has_lost_private_folder(dirs: CourseDirectory) -> bool:
    """`cp -r course/*` and git both leave it behind. With no gradebook, nothing depends on it."""
    folder = Path(dirs.root, FOLDER)
    if (folder / SEED_FILE).exists() or (folder.is_dir() and not any(folder.iterdir())):
        return False

    def files(step: str, student: str, pattern: str) -> Iterator[Path]:
        for folders in find_folders(dirs, step, "*", student).values():
            yield from (path for own in folders.values() for path in own.glob(pattern))

    was_ours = any(files(dirs.autograded_directory, "*", RESULT_FILE)) or any(
        stated(_content(path), "lab") for path in files(dirs.release_directory, ".", "*.ipynb")
    )
    if not was_ours:
        return False
    with Gradebook(dirs.db_url, dirs.course_id) as gradebook:
        return bool(gradebook.assignments)


def _content(path: Path) -> Json:
    try:
        return read_notebook(path.read_bytes()).content
    except Unreadable:
        return {"cells": []}


def _state_its_lab(path: Path, is_released: bool) -> None:
    """Write down the lab that 0.1.0 took a notebook for, which it told from the tests' ids."""
    content = _content(path)
    if stated(content, "lab") or not any("labkit" in cell.source for cell in cells_of(content)):
        return
    graded = points_in(content)
    for lab in LABS.values():
        if any(exercise.test_id in graded for exercise in lab.exercises.values()):
            state(content, lab=lab.name, **({"version": "0.1.0"} if is_released else {}))
            write_whole(path, dump_notebook(content), path.stat().st_mode & 0o777)
            return
