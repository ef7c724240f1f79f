"""One row for each student: status, score, each cell's score, mistakes and notes."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from nbgrader.api import SubmittedAssignment, SubmittedNotebook
from sqlalchemy import func

from autograder.course import Course
from autograder.grading.results import Result, load_result
from autograder.plugin.folders import find_folders
from autograder.plugin.gradebook import Entry, Key, Ledger
from autograder.plugin.late import apply_late_penalties


@dataclass(frozen=True)
class Row:
    student: str
    status: str  # graded, repaired, unreadable, missing or grader-error
    max_score: float
    score: float | None = None  # after any late penalty; None, never 0, if it wasn't graded
    cells: dict[str, float | None] = field(default_factory=dict)  # None if not yet marked
    late_penalty: float = 0
    mistakes: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def unmarked(self) -> list[str]:
        return [
            cell for cell, score in self.cells.items() if score is None and self.score is not None
        ]


@dataclass(frozen=True)
class GradeTable:
    cells: list[str]
    rows: list[Row]

    def csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(
            ["student", "status", "score", "max_score", *self.cells, "mistakes", "notes"]
        )
        for row in self.rows:
            numbers = [row.score, row.max_score, *(row.cells.get(cell) for cell in self.cells)]
            scores = ["" if number is None else f"{round(number, 2):g}" for number in numbers]
            lists = [as_text("; ".join(items)) for items in (row.mistakes, row.notes)]
            writer.writerow([as_text(row.student), row.status, *scores, *lists])
        return text.getvalue().encode()


def as_text(value: str) -> str:
    """Text that a spreadsheet won't take for a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def grade_table(course: Course, assignment: str) -> GradeTable:
    course.require(assignment)
    gradebook = course.gradebook
    apply_late_penalties(gradebook, assignment, course.app)  # manual marks may have changed them
    ledger, penalties = Ledger(gradebook, assignment), _penalties(course, assignment)
    entries, maximum = ledger.entries(), gradebook.find_assignment(assignment).max_score
    columns = _columns(ledger.graded_cells)
    submitted = _submitted(course, assignment)

    rows = []
    for student in sorted(ledger.students() | submitted):
        result = load_result(course.folder("autograded", assignment, student))
        if result and student in entries:
            own = {columns[key]: entry for key, entry in entries[student].items()}
            rows.append(_row(result, own, maximum, penalties.get(student) or 0))
        elif student in submitted:
            rows.append(
                Row(
                    student,
                    "grader-error",
                    maximum,
                    notes=["not graded yet: run nbgrader autograde"],
                )
            )
        else:
            rows.append(Row(student, "missing", maximum))
    return GradeTable(list(columns.values()), rows)


def _row(result: Result, entries: dict[str, Entry], maximum: float, penalty: float) -> Row:
    notes, status = [*result.attention, *result.repairs], result.status
    if not result.is_graded:
        if any(entry.manual is None for entry in entries.values()):
            return Row(result.student, status, maximum, notes=notes)
        status, notes = "repaired", [*notes, "every cell was marked by a person"]
    cells = {cell: entry.score for cell, entry in entries.items()}
    if unmarked := sorted(cell for cell, score in cells.items() if score is None):
        notes.append(f"not yet marked: {', '.join(unmarked)}")
    if penalty:
        notes.append(f"late: {round(penalty, 2):g} points off")
    score = max(0, sum(score or 0 for score in cells.values()) - penalty)
    return Row(
        result.student, status, maximum, round(score, 2), cells, penalty, result.mistakes, notes
    )


def _columns(keys: Iterable[Key]) -> dict[Key, str]:
    keys = list(keys)
    is_alone = len({notebook for notebook, _ in keys}) == 1
    return {key: key[1] if is_alone else "/".join(key) for key in keys}


def _penalties(course: Course, assignment: str) -> dict[str, float | None]:
    gradebook = course.gradebook
    query = (
        gradebook.db.query(
            SubmittedAssignment.student_id, func.sum(SubmittedNotebook.late_submission_penalty)
        )
        .join(SubmittedNotebook)
        .filter(SubmittedAssignment.assignment_id == gradebook.find_assignment(assignment).id)
        .group_by(SubmittedAssignment.student_id)
    )
    return dict(query.all())


def _submitted(course: Course, assignment: str) -> set[str]:
    return set(
        find_folders(course.dirs, course.dirs.submitted_directory, assignment, "*").get(
            assignment, {}
        )
    )
