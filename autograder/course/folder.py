"""A course folder: its config, its labs, its gradebook and its results."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps.baseapp import NbGrader

from autograder.course.migration import migrate
from autograder.course.settings import NlpLab
from autograder.errors import UserError, did_you_mean
from autograder.exercises.loader import LABS, Labs
from autograder.notebooks import Json, load_notebook

CONFIG_FILE = "nbgrader_config.py"
OWN_LABS = "exercises"


class Course:
    def __init__(self, running: Any = None) -> None:
        """The course of a running nbgrader command, or else the one in the current folder."""
        self.app = running or _configured_app()
        # The formgrader adds each reading of the config to the last, so a deleted line would stay.
        formgrader: Any = getattr(self.app.parent, "parent", None)
        if hasattr(formgrader, "load_config"):
            self.app.config = formgrader.load_config()
        self.dirs = self.app.coursedir
        self.root = Path(self.dirs.root)
        self.settings = NlpLab(parent=self.app)
        self.settings.check()
        self.labs = Labs(self.root / OWN_LABS, lambda lab: self.folder("source", lab), LABS)
        migrate(self.dirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if opened := vars(self).pop("gradebook", None):
            opened.close()

    @cached_property
    def gradebook(self) -> Gradebook:
        return Gradebook(self.dirs.db_url, self.dirs.course_id)

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded, feedback or solution."""
        return Path(
            self.dirs.format_path(getattr(self.dirs, f"{step}_directory"), student, assignment)
        )

    def released(self, assignment: str, notebook: str) -> Json:
        """A notebook as students got it: with no answer, hidden test or mark scheme."""
        path = self.folder("release", assignment) / f"{notebook}.ipynb"
        try:
            return load_notebook(path)
        except (FileNotFoundError, UserError):
            raise UserError(f"{path} is missing or damaged. {release_again(assignment)}") from None

    def handouts(self, assignment: str) -> dict[str, Json]:
        """Each of an assignment's released notebooks, by name."""
        self.require(assignment)
        notebooks = self.gradebook.find_assignment(assignment).notebooks
        return {notebook.name: self.released(assignment, notebook.name) for notebook in notebooks}

    def require(self, assignment: str) -> None:
        try:
            self.gradebook.find_assignment(assignment)
        except MissingEntry:
            names = [found.name for found in self.gradebook.assignments]
            advice = f" To release it: nbgrader generate_assignment {assignment}"
            if not self.folder("source", assignment).is_dir():
                advice = did_you_mean(assignment.lower(), names)
            known = ", ".join(names) or "none"
            raise UserError(
                f"{assignment} hasn't been released in this course (released: {known}).{advice}"
            ) from None


def course_here() -> Course | None:
    return Course() if Path(CONFIG_FILE).is_file() else None


def course_above() -> Path | None:
    return next((up for up in Path.cwd().parents if (up / CONFIG_FILE).is_file()), None)


def labs_here() -> Labs:
    """The labs of the course in the current folder, or outside a course, those that we ship."""
    return course.labs if (course := course_here()) else LABS


def release_again(assignment: str) -> str:
    return f"Run: nbgrader generate_assignment {assignment} --force"


def _configured_app() -> NbGrader:
    if not Path(CONFIG_FILE).is_file():
        where = course_above() or "a course folder, or make one with: nlplab init DIR"
        raise UserError(f"there is no {CONFIG_FILE} here. Run this in {where}")
    app = NbGrader(log_level=logging.WARNING)
    app.initialize([])
    return app
