"""One row for each student: status, score, each cell's score, mistakes and notes."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader

from autograder.grading.results import RESULT_FILE, Result, load_result
from autograder.lms.record import Record, load_record
from autograder.plugin.folders import find_folders
from autograder.plugin.gradebook import Entry, Key, Ledger
from autograder.plugin.late import apply_late_penalties
from autograder.submission.files import read_files
from autograder.submission.notebook import Unreadable

if TYPE_CHECKING:  # it loads the plug-ins, and one of them loads this
    from autograder.course import Course

NOT_GRADED = "not graded yet: run nbgrader autograde"
OUTDATED = "the submission has changed since this score: run nbgrader autograde"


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
    record: Record | None = None  # if it was collected from an LMS

    @property
    def why(self) -> str:
        """Why there is no score."""
        return self.notes[0] if self.notes else self.status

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


def grade_table(course: "Course", assignment: str) -> GradeTable:
    course.require(assignment)
    table = gradebook_table(course.app, course.gradebook, assignment)
    missing = {row.student for row in table.rows if row.status == "missing"}
    # Moodle numbers students anew for each lab, so another lab's ids aren't missing from this one.
    others = find_folders(course.dirs, course.dirs.submitted_directory, "*", "*") if missing else {}
    elsewhere = {
        student
        for folders in others.values()
        for student in missing & folders.keys()
        if (record := load_record(folders[student])) and record.attempt.person.one_lab_only
    }
    return replace(table, rows=[row for row in table.rows if row.student not in elsewhere])


def gradebook_table(app: NbGrader, gradebook: Gradebook, assignment: str) -> GradeTable:
    penalties = apply_late_penalties(gradebook, assignment, app)  # marks may have changed them
    ledger = Ledger(gradebook, assignment)
    entries, maximum = ledger.entries(), gradebook.find_assignment(assignment).max_score
    columns, dirs = _columns(ledger.graded_cells), app.coursedir
    submitted = find_folders(dirs, dirs.submitted_directory, assignment, "*").get(assignment, {})

    rows = []
    for student in sorted(ledger.students() | submitted.keys()):
        graded = Path(dirs.format_path(dirs.autograded_directory, student, assignment))
        own = {columns[key]: entry for key, entry in entries.get(student, {}).items()}
        result, penalty = load_result(graded), sum(penalties[student].values())
        if result and own:
            row = _row(result, own, maximum, penalty)
            if student in submitted and _has_changed(submitted[student], graded, result):
                row = replace(row, notes=[OUTDATED, *row.notes])
        elif any(e.automatic is not None for e in own.values()):  # such as stock nbgrader's
            row = _row(Result(student, "graded"), own, maximum, penalty)
        elif student in submitted:
            row = Row(student, "grader-error", maximum, notes=[NOT_GRADED])
        else:
            row = Row(student, "missing", maximum)
        if student in submitted and (record := load_record(submitted[student])):
            late = ["the LMS marked it late"] * record.attempt.late
            row = replace(row, record=record, notes=[*row.notes, *late])
        rows.append(row)
    return GradeTable(list(columns.values()), rows)


def _has_changed(submitted: Path, graded: Path, result: Result) -> bool:
    # Reading a whole class's files again would be slow, and a new attempt is a new folder.
    if submitted.stat().st_mtime < (graded / RESULT_FILE).stat().st_mtime or not result.is_graded:
        return False
    try:
        return read_files(submitted).digest != result.submission_digest
    except Unreadable:
        return True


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
