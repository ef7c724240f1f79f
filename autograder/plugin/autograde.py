"""`nbgrader autograde`, with its usual flags, on our grader."""

import dataclasses
import gc
import itertools
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import filelock
import loky
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.preprocessors import Execute
from sqlalchemy.exc import OperationalError

from autograder import __version__
from autograder.course.assignment import build_job, store_points, unreleased_changes
from autograder.course.confinement import sandbox_policy
from autograder.course.folder import Course, release_again
from autograder.course.gradebook import Ledger
from autograder.course.key_check import start_key_check
from autograder.course.private import grading_lock
from autograder.course.recorder import Recorder
from autograder.course.rubric_marks import rescore
from autograder.course.run_summary import Summary
from autograder.course.scores import store_penalties
from autograder.course.student_folders import find_folders, misplaced
from autograder.errors import UserError
from autograder.grading.job import Job
from autograder.grading.pool import Pool
from autograder.notebooks import stated
from autograder.plugin.guards import NO_STOCK_FEEDBACK

# The versions whose `check` has this grader's cases and rules.
SAME_CHECKS = {"0.2.0", __version__}
CANNOT_CONFINE = """\
Student code can't be confined on this machine: {problem}. Nothing was graded. You can:
  - grade on Linux 5.13 or later, with Landlock and libseccomp;
  - grade on Gradescope: nlplab gradescope LAB;
  - or let student code run with your own rights, as stock nbgrader does, by adding this line
    to nbgrader_config.py:  c.NlpLab.confined = False"""


class LabAutograde(Autograde):
    def start(self) -> None:
        if threading.active_count() == 1:  # a command, not a server
            gc.freeze()  # its imports are most of what a collection, or its exit, would go through
        try:
            self.course = Course(self)
            if not Execute(parent=self).enabled:
                raise UserError(
                    "--no-execute is refused: it would give marks for code that never ran."
                )
            with self._lock():
                found = self._find()
                errors = [s for name in found for s in self._grade_all(name, found[name])]
            if errors:
                raise UserError(
                    f"The grader itself failed on {', '.join(errors)}. They have no score yet."
                )
        except (OSError, OperationalError) as error:
            self._stop(
                f"Stopped: {getattr(error, 'orig', error)}. Put that right and run this again: it "
                "carries on."
            )
        except KeyboardInterrupt:
            self._stop("Interrupted. Run this again to carry on.")
        except UserError as error:
            self._stop(str(error))

    def _lock(self) -> AbstractContextManager[object]:
        lock = grading_lock(self.course.root)
        try:
            return lock.acquire(blocking=False)
        except filelock.Timeout:
            self.log.warning("Another run is grading this course. Waiting for it to finish.")
            return lock.acquire()

    def _stop(self, message: str) -> None:
        self.log.error("%s", message)
        raise NbGraderException(message) from None

    def _find(self) -> dict[str, dict[str, Path]]:
        """Each submission's folder, by assignment and student."""
        course = self.coursedir
        wanted = course.assignment_id.rstrip("/\\")  # as a shell completes it
        found = find_folders(course, course.submitted_directory, wanted, course.student_id)
        for path in misplaced(course, wanted, found.get(wanted, {})):
            self.log.warning(
                "Needs you: %s isn't in a folder called %s, so it isn't graded.", path, wanted
            )
        if not found:
            place = self._format_source(course.assignment_id, course.student_id)
            raise UserError(f"There are no submissions in {place}.")
        for folders in found.values():
            for student in [student for student in folders if not student.isprintable()]:
                self.log.warning("Skipping %r: give it a printable name.", folders.pop(student))
        return {assignment: folders for assignment, folders in found.items() if folders}

    def _grade_all(self, assignment: str, folders: dict[str, Path]) -> list[str]:
        """Grade one assignment, and return the students on whom the grader failed."""
        with self.course as course:
            settings, job = course.settings, build_job(course, assignment)
            job, ledger = (
                dataclasses.replace(job, guard=[NO_STOCK_FEEDBACK]),
                Ledger(course.gradebook, assignment),
            )
            self._warn_if_outdated(assignment, job)
            recorder = Recorder(self, ledger, assignment, job)
            if not self.create_student and (unknown := folders.keys() - recorder.ledger.students()):
                raise UserError(f"These aren't in the gradebook: {', '.join(sorted(unknown))}.")

            workers = min(len(folders), settings.workers or loky.cpu_count())
            with Pool(job, sandbox_policy(course, job), workers) as pool:
                if not settings.confined:
                    self.log.warning("Student code runs unconfined: c.NlpLab.confined is False.")
                elif problem := pool.confinement_problem():
                    raise UserError(CANNOT_CONFINE.format(problem=problem))
                summary = Summary(assignment, bool(job.labs), len(folders), self.log)
                wait_for_key = start_key_check(course, assignment, job, pool, self.log)
                self._run_hook(self.run_pre_convert_hook, self.pre_convert_hook, folders.values())
                # Made as they are needed, so that memory doesn't grow with the class.
                submissions = itertools.starmap(recorder.submission, folders.items())
                for number, batch in enumerate(pool.grade(submissions)):
                    if not number:  # the first were run beside the key, but nothing is recorded yet
                        wait_for_key()
                        store_points(course, assignment, job)
                    for result, is_new, change in recorder.store(batch):
                        summary.add(result, is_new, change)
            if count := rescore(course, assignment):
                self.log.info("Rescored %d marks, because a rubric's points have changed.", count)
            table = store_penalties(course, assignment)
        self._run_hook(self.run_post_convert_hook, self.post_convert_hook, folders.values())
        summary.finish(table)
        return summary.errors

    def _warn_if_outdated(self, assignment: str, job: Job) -> None:
        for source in unreleased_changes(self.course, assignment, job):
            self.log.warning(
                "%s has changes that aren't graded yet. %s", source, release_again(assignment)
            )
        for version in {stated(h.content, "version") for h in job.handouts if h.lab} - SAME_CHECKS:
            self.log.warning(
                "The students' checks are from nlplab %s, and this grader is %s, so a ✓ of theirs "
                "may not be full marks. To give them new ones, hand out the zip again. %s",
                *(version, __version__, release_again(assignment)),
            )

    def _run_hook(self, run: Callable[[], None], hook: object, folders: Iterable[Path]) -> None:
        for folder in folders if hook else ():
            self.notebooks = sorted(map(str, folder.glob("*.ipynb")))
            run()
