"""Why a score isn't final yet: from what grading stored, and the course as it is now."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nbgrader.utils import temp_attrs

from autograder.course.assignment import build_job
from autograder.course.attempts import load_record
from autograder.course.folder import Course
from autograder.course.gradebook import Key, Standing
from autograder.course.regrading import awaits_person, is_current, points_of, standing_doubts
from autograder.errors import UserError, printable
from autograder.grading.job import Job
from autograder.grading.results import Mark, Result
from autograder.notebooks import Unreadable
from autograder.submission.files import Files, read_files

CLOCK_STEP = 2  # seconds: the coarsest that a file system keeps
_REGRADE = "It has to be graded again."
_RESCORE = "Part of it is being scored again."
_LOOK = "The course staff still have to look at part of it."


class Reason(Enum):
    """Each value says it to the staff, and then to the student."""

    NOT_GRADED = ("not graded yet: run nbgrader autograde", "It hasn't been graded yet.")
    RESUBMITTED = (
        "the submission has changed since this score: run nbgrader autograde",
        "Your latest submission hasn't been graded yet.",
    )
    REMOVED = ("the submission's folder was removed: put it back, or run nlplab resolve", _LOOK)
    POINTS = ("the points have changed since this score: run nbgrader autograde", _REGRADE)
    GRADING = ("the grading has changed since this score: run nbgrader autograde", _REGRADE)
    UNCHECKED = ("this score can't be checked against the assignment: {detail}", _LOOK)
    NO_SCORE = ("{detail}", "It couldn't be graded, so the course staff will look at it.")
    UNMARKED = ("not yet marked: {detail}", "Some answers are not yet marked.")
    DOUBT = ("{detail}", _LOOK)
    RECHECK = ("the manual mark on {detail}", "Some answers have to be marked again.")
    FLAGGED = ("flagged for the instructor: {detail}", _LOOK)
    RUBRIC = ("the rubric has changed since {detail} was marked: run nbgrader autograde", _RESCORE)
    RUBRIC_LINE = (
        "marked with a rubric line that is gone, so restore it or mark again: {detail}",
        _RESCORE,
    )
    TIME = ("{detail}", "Any late penalty has yet to be worked out.")
    ATTEMPT = ("{detail}", "The course staff have to choose between your attempts.")
    TEAM = ("{detail}", "The course staff have to choose between your team's submissions.")


DOUBTS = (Reason.DOUBT, Reason.RECHECK, Reason.FLAGGED)  # any other reason names its own remedy


class Pending(NamedTuple):
    reason: Reason
    detail: str = ""  # for the staff alone

    def __str__(self) -> str:
        return str(self.reason.value[0]).format(detail=self.detail)

    @property
    def for_student(self) -> str:
        return self.reason.value[1]


@dataclass(frozen=True)
class Audit:
    """An assignment as it is now, to hold each stored result against."""

    course: Course
    assignment: str
    points: Mapping[Key, float]  # as the gradebook has them
    columns: Mapping[Key, str]

    def why_pending(
        self, student: str, submitted: Path | None, result: Result | None, standing: Standing
    ) -> list[Pending]:
        """All that keeps one submission's score from being final, apart from its time and team."""
        if result is None:
            found = self._without_result(student, submitted, standing)
        else:
            found = [*_of_files(submitted, result), *self._of_grading(result, standing, submitted)]
            if not self.has_score(result, standing):
                return [*found, *(Pending(Reason.NO_SCORE, why) for why in result.attention)]
            found += self._of_doubts(result, standing)
        unmarked = [
            title
            for key, title in self.columns.items()
            if self.points[key] and (entry := standing.cells.get(key)) and entry.score is None
        ]
        if unmarked and self.has_score(result, standing):
            found.append(Pending(Reason.UNMARKED, ", ".join(unmarked)))
        return found

    def has_score(self, result: Result | None, standing: Standing) -> bool:
        """Work that couldn't be graded has one once a person has marked every cell of it."""
        if result is None:  # stock nbgrader may have graded it
            return any(entry.score is not None for entry in standing.cells.values())
        stale = {m.key: m for m in result.marks if m.recheck and m.recheck.cause != "points"}
        return result.is_graded or all(
            entry.manual is not None and not (key in stale and awaits_person(stale[key], entry))
            for key, entry in standing.cells.items()
            if self.points[key]
        )

    @cached_property
    def _job(self) -> Job | UserError:
        try:
            with temp_attrs(self.course.dirs, notebook_id="*"):
                return build_job(self.course, self.assignment)
        except UserError as error:
            return error

    def _of_grading(
        self, result: Result, standing: Standing, submitted: Path | None
    ) -> Iterator[Pending]:
        if isinstance(job := self._job, UserError):
            yield Pending(Reason.UNCHECKED, str(job))
        elif submitted and not is_current(result, standing.cells, job):
            yield Pending(Reason.GRADING)
        elif not points_of(job) == self.points == {m.key: m.points for m in result.marks}:
            gone = "the points have changed, so put its folder back and run nbgrader autograde"
            yield Pending(Reason.POINTS) if submitted else Pending(Reason.UNCHECKED, gone)

    def _of_doubts(self, result: Result, standing: Standing) -> list[Pending]:
        whole = standing_doubts(result, standing) if result.is_graded else []
        found = [Pending(Reason.DOUBT, doubt) for doubt in whole]
        for mark in result.marks:
            entry = standing.cells.get(mark.key)
            if entry and awaits_person(mark, entry):
                found += [Pending(Reason.DOUBT, doubt) for doubt in mark.doubts if mark.points]
                if mark.recheck:
                    found.append(
                        Pending(Reason.RECHECK, _why_recheck(mark, self.columns[mark.key]))
                    )
        return list(dict.fromkeys(found))

    def _without_result(
        self, student: str, submitted: Path | None, standing: Standing
    ) -> list[Pending]:
        """Stock nbgrader's scores stand while its graded copy is newer than the submission."""
        if not self.has_score(None, standing):
            return [Pending(Reason.NOT_GRADED)] if submitted else []
        if submitted is None:
            return [Pending(Reason.REMOVED)]
        folder = self.course.folder("autograded", self.assignment, student)
        graded, handed_in = (
            max((path.stat().st_mtime for path in place.glob("*.ipynb")), default=0)
            for place in (folder, submitted)
        )
        # A run of ours that was killed leaves scores with no result too, and its doubts as flags.
        has_doubts = standing.is_flagged or any(
            e.needs_person and e.manual is None and e.automatic is not None
            for e in standing.cells.values()
        )
        return [Pending(Reason.NOT_GRADED)] if graded <= handed_in or has_doubts else []


def of_rivals(lab: str, student: str, rivals: Sequence[Path]) -> Pending:
    command = f"nlplab attempt {lab} {student}"
    if damage := [record.damage for record in map(load_record, rivals) if record and record.damage]:
        why = f"an attempt couldn't be collected ({printable(damage[-1], '?')})"
        return Pending(Reason.ATTEMPT, f"{why}: download it again, or choose with {command}")
    return Pending(
        Reason.ATTEMPT, f"nothing says which attempt is the latest: choose with {command}"
    )


def _why_recheck(mark: Mark, title: str) -> str:
    manual, recheck = mark.manual or 0, mark.recheck
    if recheck and recheck.cause == "score":
        why = f"hides a new automatic score of {mark.score:g}"
    elif recheck and recheck.cause == "points":
        relation = "is more than" if manual > mark.points else "may not be out of"
        why = f"{relation} the {mark.points:g} points that it is now worth"
    else:
        why = "is for an answer that has changed since"
    return f"{title} ({manual:g}) {why}"


def _of_files(submitted: Path | None, result: Result) -> Iterator[Pending]:
    if submitted is None:
        if not result.is_kept:
            yield Pending(Reason.REMOVED)
        return
    is_untouched = result.stats_digest and stats_of(submitted).digest == result.stats_digest
    if not is_untouched and files_in_submission(submitted).digest != result.submission_digest:
        yield Pending(Reason.RESUBMITTED)


def files_in_submission(folder: Path) -> Files:
    """As the grader sees them: none, if they are past a limit or can't be opened."""
    try:
        return read_files(folder)
    except (Unreadable, OSError):
        return Files()


class Stats(NamedTuple):
    digest: str
    last_change: float


def stats_of(folder: Path) -> Stats:
    """The sizes and dates of a folder's files. Nothing can be rewritten and leave them the same."""
    found = []
    try:
        for parent, _, names in os.walk(folder):
            for path in (parent, *(f"{parent}/{name}" for name in names)):
                stat = os.lstat(path)
                found.append((max(stat.st_ctime, stat.st_mtime), stat.st_size, stat.st_ino))
    except OSError:
        found = []
    digest = hashlib.sha256(repr(sorted(found)).encode()).hexdigest()[:32]
    return Stats(digest, max(found)[0] if found else float("inf"))
