"""A course folder, as our own commands see it: its config, its gradebook and its results."""

import logging
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps.baseapp import NbGrader

from autograder.errors import UserError
from autograder.grading.results import Result, load_result
from autograder.plugin.settings import NlpLab

CONFIG_FILE = "nbgrader_config.py"


class Course:
    """The course in the current folder, configured exactly as nbgrader's commands find it."""

    def __init__(self) -> None:
        if not Path(CONFIG_FILE).is_file():
            raise UserError(
                f"there is no {CONFIG_FILE} here. Run this in a course folder, or make one with: "
                "nlplab init DIR"
            )
        self.app = NbGrader(log_level=logging.WARNING)
        self.app.initialize([])
        self.dirs = self.app.coursedir
        self.root = Path(self.dirs.root)
        self.settings = NlpLab(parent=self.app)
        self.settings.check()

    @cached_property
    def gradebook(self) -> Gradebook:
        return Gradebook(self.dirs.db_url, self.dirs.course_id)

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded, feedback or solution."""
        return Path(
            self.dirs.format_path(getattr(self.dirs, f"{step}_directory"), student, assignment)
        )

    def require(self, assignment: str) -> None:
        try:
            self.gradebook.find_assignment(assignment)
        except MissingEntry:
            known = ", ".join(found.name for found in self.gradebook.assignments) or "none"
            raise UserError(
                f"{assignment} hasn't been released in this course (released: {known}). "
                f"To release it: nbgrader generate_assignment {assignment}"
            ) from None

    def results(self, assignment: str) -> Iterator[Result]:
        """What grading stored for each student in the gradebook, in the order of their ids."""
        self.require(assignment)
        for student in sorted(student.id for student in self.gradebook.students):
            if result := load_result(self.folder("autograded", assignment, student)):
                yield result
