"""Put results into the autograded folder and the gradebook, so that a killed run can carry on.

The result file is written last. Until it is there and agrees with the gradebook, a submission
counts as not yet graded.
"""

import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from nbgrader.converters import BaseConverter

from autograder.course import regrading
from autograder.course.attempts import TIMESTAMP_FILE
from autograder.course.changed_work import SEEN_FILE, look_at
from autograder.course.folder import Course
from autograder.course.gradebook import Ledger, Standing
from autograder.course.pending import CLOCK_STEP, stats_of
from autograder.course.rubric_marks import flagged
from autograder.course.times import BadTime, read_timestamp
from autograder.files import write_whole
from autograder.grading.formgrader_notebook import with_new_points
from autograder.grading.grade_submission import Graded
from autograder.grading.job import Job
from autograder.grading.pool import Submission
from autograder.grading.results import RESULT_FILE, Result, load_result
from autograder.rendering.stored import dump_graded
from autograder.submission.files import BOOKKEEPING


class Recorder:
    def __init__(self, converter: BaseConverter, ledger: Ledger, assignment: str, job: Job) -> None:
        self.converter, self.ledger, self.assignment, self.job = converter, ledger, assignment, job
        self.entries = ledger.entries()
        self._started: dict[str, float] = {}  # by student: before their files were read
        self.course = Course(converter)
        self.zone, self.flags = (
            self.course.settings.zone,
            flagged(self.course, assignment, self.entries),
        )

    def submission(self, student: str, submitted: Path) -> Submission:
        """With what is stored about it, so that only what has changed is done again."""
        self._started[student] = time.time()
        if self.converter.force:
            return Submission(student, submitted)
        folder = self._folder(student)
        old, entries = load_result(folder), self.entries.get(student, {})
        is_whole = all((folder / f"{handout.name}.ipynb").exists() for handout in self.job.handouts)
        if not (old and is_whole and regrading.is_current(old, entries, self.job)):
            passed = [mark for mark in old.marks if mark.passed_on] if old else []
            return Submission(student, submitted, earlier=old and replace(old, marks=passed))
        can_stand = old.status != "grader-error" and regrading.rescored(old, self.job)
        return Submission(student, submitted, old.submission_digest if can_stand else "")

    def store(self, batch: Mapping[str, Graded | None]) -> Iterator[tuple[Result, bool, str]]:
        """Each student's result, whether it is new, and how it changed their score."""
        stored, points = [], regrading.points_of(self.job)
        for student, graded in batch.items():
            old = load_result(self._folder(student))
            if graded:
                stored.append(self._record(graded, old))
            elif old and all(points.get(m.key, m.points) == m.points for m in old.marks):
                yield old, False, ""
            elif old and (new := regrading.rescored(old, self.job)):
                stored.append(self._rescore(new, old))
        self.ledger.db.commit()
        for result in stored:
            self._write(result.student, RESULT_FILE, result.pack())
            if self.converter.coursedir.groupshared:
                self.converter.set_permissions(self.assignment, result.student)
            before = self.entries.get(result.student, {})
            yield result, True, regrading.change_of_score(result, before)

    def _record(self, graded: Graded, old: Result | None) -> Result:
        result, student = self._with_stats(graded.result), graded.result.student
        if graded.fault:
            self.converter.log.error("A fault in the grader, on %s:\n%s", student, graded.fault)
        was_changed = bool(old and old.submission_digest != result.submission_digest)
        seen = look_at(self._folder(student, "submitted"), self._folder(student), was_changed)
        files = {SEEN_FILE: seen.pack(), **graded.files}
        try:
            timestamp = read_timestamp(files.get(TIMESTAMP_FILE, b""), self.zone)
        except BadTime:  # the grade table reports it, and nbgrader would trip on a copy
            timestamp, _ = None, files.pop(TIMESTAMP_FILE)
        for name, data in files.items():
            self._write(student, name, data)
        for name in set(BOOKKEEPING) - files.keys():
            (self._folder(student) / name).unlink(missing_ok=True)
        standing = self.ledger.hold(student)
        if timestamp != standing.timestamp:
            self.ledger.set_time(student, timestamp)
        return self._enter(result, old, standing)

    def _rescore(self, new: Result, old: Result) -> Result:
        for handout in self.job.handouts:
            name = f"{handout.name}.ipynb"
            notebook = json.loads((self._folder(new.student) / name).read_bytes())
            with_new_points(notebook, [mark for mark in new.marks if mark.notebook == handout.name])
            self._write(new.student, name, dump_graded(notebook))
        return self._enter(new, old, self.ledger.hold(new.student))

    def _enter(self, new: Result, old: Result | None, standing: Standing) -> Result:
        result, to_review, is_flagged = regrading.reconcile(new, old, standing)
        to_review |= {
            key
            for key, entry in standing.cells.items()
            if entry.needs_person and (new.student, key) in self.flags
        }
        self.ledger.record(standing, new.marks, to_review)
        if is_flagged != standing.is_flagged:
            self.ledger.set_flag(standing, is_flagged)
        return result

    def _with_stats(self, result: Result) -> Result:
        stats = stats_of(self._folder(result.student, "submitted"))
        is_settled = stats.last_change < self._started[result.student] - CLOCK_STEP
        return replace(result, stats_digest=stats.digest if is_settled else "")

    def _write(self, student: str, name: str, data: bytes) -> None:
        write_whole(
            self._folder(student) / name, data, mode=int(str(self.converter.permissions), 8)
        )

    def _folder(self, student: str, step: str = "autograded") -> Path:
        return self.course.folder(step, self.assignment, student)
