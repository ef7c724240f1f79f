"""All that a course holds about one assignment."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.gradebook import people
from autograder.course.roster import load_roster
from autograder.course.scores import GradeTable, Row, grade_table
from autograder.errors import UserError, did_you_mean
from autograder.exercises.declare import Lab
from autograder.grading.results import Result
from autograder.notebooks import Json
from autograder.reports.groups import Group, find_groups


@dataclass(frozen=True, repr=False)
class ClassResults:
    assignment: str
    lab: Lab | None  # None for an instructor's ordinary assignment
    table: GradeTable  # scores, with manual marks and late penalties
    results: dict[str, Result] = field(default_factory=dict)  # what grading stored, by student
    names: dict[str, str] = field(default_factory=dict)  # by student, where the gradebook has one
    section: str | None = None  # if the table holds only one
    others: Sequence[Row] = ()  # the rows of the other sections
    handouts: Mapping[str, Json] = field(default_factory=dict)  # by notebook

    @cached_property
    def submissions(self) -> dict[str, Row]:
        """One row for each piece of work, by who handed it in. A team has one between them."""
        found: dict[str, Row] = {}
        for row in self.table.rows:
            if (sender := row.handed_in_by) and (sender == row.student or sender not in found):
                found[sender] = row
        return found

    @cached_property
    def graded(self) -> list[Result]:
        own = (self.results.get(row.student) for row in self.submissions.values())
        return [result for result in own if result and result.is_graded]

    @cached_property
    def counted(self) -> str:
        """What the counts are of."""
        handed_in = sum(bool(row.handed_in_by) for row in self.table.rows)
        return "student" if handed_in == len(self.submissions) else "submission"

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
        scored = sum(row.score is not None for row in self.table.rows)
        return f"<{self.assignment}: {scored} of {len(self.table.rows)} students graded>"


def load(
    assignment: str, course: str | Path | Course = ".", section: str | None = None
) -> ClassResults:
    """Read an assignment's results from the course in this folder, for all or for one section."""
    if not isinstance(course, Course):
        if not Path(course).is_dir():
            raise UserError(f"there is no folder {Path(course).resolve()}.")
        with contextlib.chdir(course), Course() as opened:
            return load(assignment, opened, section)
    table, roster = grade_table(course, assignment), load_roster(course.root)
    handouts = course.handouts(assignment)
    lab = course.labs.first_of(handouts.values())
    names = {
        person.id: " ".join(filter(None, [person.first_name, person.last_name]))
        for person in people(course.gradebook)
    }
    names |= {member.id: member.name for member in roster.members.values() if member.name}
    others = []
    if section is not None:
        chosen = roster.in_section(section)
        others = [row for row in table.rows if row.student not in chosen]
        table = replace(table, rows=[row for row in table.rows if row.student in chosen])
    # A teammate's work goes by each member's own id.
    results = {r.student: replace(r.result, student=r.student) for r in table.rows if r.result}
    return ClassResults(assignment, lab, table, results, names, section, others, handouts)
