"""All that a course holds about one assignment."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.course import Course
from autograder.errors import UserError
from autograder.exercises.declare import Lab
from autograder.grade_table import GradeTable, grade_table
from autograder.grading.results import Result
from autograder.lab_notebook import lab_of
from autograder.plugin.released import read_released
from autograder.reports.groups import Group, find_groups
from autograder.wording import did_you_mean


@dataclass(frozen=True, repr=False)
class ClassResults:
    assignment: str
    lab: Lab | None  # None for an instructor's ordinary assignment
    table: GradeTable  # scores, with manual marks and late penalties
    results: dict[str, Result] = field(default_factory=dict)  # what grading stored, by student
    names: dict[str, str] = field(default_factory=dict)  # by student, where the gradebook has one

    @cached_property
    def graded(self) -> list[Result]:
        return [result for result in self.results.values() if result.is_graded]

    @cached_property
    def groups(self) -> list[Group]:
        """Students who went wrong in the same way, the largest group first."""
        return find_groups(self.lab, self.graded)

    def result(self, student: str) -> Result:
        if student not in self.results:
            hint = did_you_mean(student, self.results, most=3)
            raise UserError(f"{student} has no graded submission for {self.assignment}.{hint}")
        result = self.results[student]
        if not result.is_graded:
            raise UserError(f"{student}'s work wasn't graded: {'; '.join(result.attention)}.")
        return result

    def group(self, name: str) -> Group:
        groups = {group.name: group for group in self.groups}
        if name not in groups:
            hint = did_you_mean(name, groups, most=3) or " The report lists those that were made."
            raise UserError(f"nobody made a mistake called {name} in {self.assignment}.{hint}")
        return groups[name]

    def __repr__(self) -> str:
        return f"<{self.assignment}: {len(self.graded)} of {len(self.table.rows)} students graded>"


def load(assignment: str, course: str | Path = ".") -> ClassResults:
    """Read an assignment's results from the course in this folder."""
    with contextlib.chdir(course):
        opened = Course()
        with opened.gradebook as gradebook:
            table = grade_table(opened, assignment)
            labs = [
                lab_of(read_released(opened.dirs, assignment, notebook.name)["cells"])
                for notebook in gradebook.find_assignment(assignment).notebooks
            ]
            names = {
                student.id: " ".join(filter(None, [student.first_name, student.last_name]))
                for student in gradebook.students
            }
            # A result whose submission was removed from the gradebook counts for nothing.
            scored = {row.student: row.status for row in table.rows}
            results = {
                result.student: result
                for result in opened.results(assignment)
                if not result.is_graded or scored[result.student] == result.status
            }
    lab = next(filter(None, labs), None)
    return ClassResults(assignment, lab, table, results, names)
