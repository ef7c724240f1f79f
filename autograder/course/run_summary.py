"""What a grading run says as it goes, and at its end."""

import logging
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Sequence

from tqdm import tqdm

from autograder.course.pending import DOUBTS, Reason
from autograder.course.scores import GradeTable, Row
from autograder.course.times import show_time
from autograder.errors import count_of
from autograder.grading.results import Result

SECONDS_BETWEEN_LINES = 5
MOST_NAMED = 10
# These hold for many students at once, and nobody has to decide anything.
_ROUTINE = (
    Reason.NOT_GRADED,
    Reason.RESUBMITTED,
    Reason.POINTS,
    Reason.GRADING,
    Reason.RUBRIC,
    Reason.UNMARKED,
)


class Summary:
    def __init__(self, assignment: str, is_lab: bool, count: int, log: logging.Logger) -> None:
        self.assignment, self.is_lab, self.count, self.log = assignment, is_lab, count, log
        self.started = self._reported = time.monotonic()
        self.done = self.unchanged = self.repaired = 0
        self.totals: list[float] = []
        self.maximum = 0.0
        self.errors: list[str] = []
        self.changes: dict[str, str] = {}
        log.info("Grading %s: %s", assignment, count_of(count, "submission"))
        is_shown = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
        self._bar = tqdm(total=count, unit=" submissions", leave=False, disable=not is_shown)

    def add(self, result: Result, is_new: bool, change: str) -> None:
        self.done += 1
        self.unchanged += not is_new
        self.repaired += result.status == "repaired"
        if result.is_graded:
            score, points = result.automatic
            self.totals.append(score)
            self.maximum = max(self.maximum, points)
        if result.status == "grader-error":
            self.errors.append(result.student)
        if change:
            self.changes[result.student] = change
        self._bar.update()
        if self._bar.disable and time.monotonic() - self._reported > SECONDS_BETWEEN_LINES:
            self._reported = time.monotonic()
            self.log.info("%d of %d", self.done, self.count)

    def finish(self, table: GradeTable) -> None:
        """`table` is the whole class's, as it stands after this run."""
        self._bar.close()
        counts = {"repaired": self.repaired, "unchanged since the last run": self.unchanged}
        extra = ", ".join(f"{number} {what}" for what, number in counts.items() if number)
        line = (
            f"Graded {len(self.totals)} of {self.count} in {time.monotonic() - self.started:.1f} s"
        )
        line += f" ({extra})." if extra else "."
        if self.totals:
            line += (
                f" Mean {statistics.fmean(self.totals):.1f} of {self.maximum:g} automatic points."
            )
        self.log.info("%s", line)
        for student, change in sorted(self.changes.items()):
            self.log.info("Score changed: %s, %s", student, change)
        rows = [row for row in table.rows if row.status != "missing"]
        self._say_who_is_late(table, rows)
        self._say_who_is_pending(rows)
        if self.is_lab:
            self.log.info("Next: nlplab report %s -o report.html", self.assignment)

    def _say_who_is_late(self, table: GradeTable, rows: Sequence[Row]) -> None:
        if table.has_late_policy and not table.due:
            self.log.warning(
                "%s has no due date, so the late policy takes no points.", self.assignment
            )
        if table.due and rows:
            self.log.info("Due: %s", show_time(table.due, rows[0].lateness.zone))
        unknown = defaultdict(list)
        for row in rows:
            late = row.lateness
            if late.unknown:
                unknown[late.unknown].append(row.student)
            elif late.handed_in and (late.days or row.late_penalty):
                when = show_time(late.handed_in, late.zone)
                self.log.info("Late: %s, %s (%s)", row.student, when, row.late_note)
        for why, students in unknown.items():  # a whole class can share one
            if table.has_late_policy:
                self.log.warning("Needs you: %s (%s)", some_of(students), why)
            elif table.due:
                self.log.info("Perhaps late: %s (%s)", some_of(students), why)
        if table.unmatched_extensions:
            self.log.warning(
                "These have an extension, but are no student's id yet: %s",
                some_of(table.unmatched_extensions),
            )

    def _say_who_is_pending(self, rows: Sequence[Row]) -> None:
        final = sum(row.is_final for row in rows)
        self.log.info("Scores: %d final, %d pending.", final, len(rows) - final)
        for line in routine_pending(rows):
            self.log.info("%s", line)
        for row in rows:
            if reasons := needs_deciding(row, Reason.TIME):
                self.log.warning("Needs you: %s (%s)", row.student, reasons)
        if any(p.reason in DOUBTS for row in rows for p in row.pending):
            self.log.info(
                "Look at each in the formgrader. To let one stand: nlplab resolve %s STUDENT",
                self.assignment,
            )


def needs_deciding(row: Row, *said: Reason) -> str:
    return "; ".join(str(p) for p in row.pending if p.reason not in (*_ROUTINE, *said))


def routine_pending(rows: Sequence[Row]) -> list[str]:
    """A line for each reason that marking or grading will clear, with whom it holds for."""
    students = defaultdict(list)
    for row in rows:
        for pending in row.pending:
            if pending.reason in _ROUTINE:
                students[str(pending._replace(detail="written work"))].append(row.student)
    return [f"Pending for {len(own)}, {why} ({some_of(own)})" for why, own in students.items()]


def some_of(students: Sequence[str]) -> str:
    more = len(students) - MOST_NAMED
    return ", ".join(students[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
