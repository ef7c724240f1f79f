"""Grade a class on every core. Workers only read and judge; the caller does all the writing."""

import contextlib
import gc
import importlib
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from types import TracebackType
from typing import Self

import loky
import psutil

from autograder.grading.grade_submission import Graded, grade_submission, grader_error
from autograder.grading.job import Job
from autograder.grading.ordinary_cells import kernel_problem
from autograder.grading.results import Result
from autograder.sandbox.canary import confinement_problem
from autograder.sandbox.limits import ONE_THREAD, Policy
from autograder.sandbox.session import Sandbox

BATCH, BATCH_SECONDS = 4, 0.25  # results from each worker, and the longest that they wait


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path
    unless: str = ""  # the digest at which it is already graded
    earlier: Result | None = None  # the exercises that it passed needn't all be run again


class Pool:
    def __init__(self, job: Job, policy: Policy, workers: int) -> None:
        self.job, self.policy, self.workers = job, policy, workers
        self.folder = Path(tempfile.mkdtemp(prefix="nlplab-"))
        self._executor = self._start(workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._executor.shutdown(kill_workers=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def confinement_problem(self) -> str:
        return self._executor.submit(_Worker.canary).result()

    def start(self, submission: Submission) -> Future[Graded | None]:
        return self._executor.submit(_Worker.grade, submission)

    def grade(self, submissions: Iterable[Submission]) -> Iterator[dict[str, Graded | None]]:
        """Results by student, in batches as they finish. None for one that hadn't changed."""
        waiting = iter(submissions)
        upcoming = next(waiting, None)
        suspects: list[Submission] = []
        running: dict[Future[Graded | None], Submission] = {}
        while upcoming or running:
            try:
                # A short queue keeps the workers fed, and memory flat however large the class.
                while upcoming and len(running) < 2 * BATCH * self.workers:
                    running[self.start(upcoming)] = upcoming
                    upcoming = next(waiting, None)
                # Recording several at once takes far less time for each.
                oldest = list(running)[: BATCH * self.workers]
                wait(oldest, timeout=BATCH_SECONDS)
                done = wait(running, return_when=FIRST_COMPLETED).done
                batch = {running[future].student: future.result() for future in done}
            except loky.BrokenProcessPool:
                suspects += running.values()
                running.clear()
                self._executor.shutdown(kill_workers=True)
                self._executor = self._start(self.workers)
                continue
            for future in done:
                del running[future]
            yield batch
        for submission in suspects:  # one at a time, so that only the one to blame fails
            yield {submission.student: self.grade_alone(submission)}

    def grade_alone(self, submission: Submission) -> Graded | None:
        """In a worker of its own, which no other submission can take down."""
        executor = self._start(1)
        try:
            return executor.submit(_Worker.grade, submission).result()
        except loky.BrokenProcessPool:
            return grader_error(self.job, submission.student, "the grader's worker process died")
        finally:
            executor.shutdown(kill_workers=True)

    def _start(self, workers: int) -> loky.ProcessPoolExecutor:
        # A fork needs no imports, but isn't safe beside a thread, such as a server's. Unlike
        # multiprocessing's, loky's other workers don't import __main__, which is all of nbgrader.
        can_fork = self.policy.fork and sys.platform == "linux" and threading.active_count() == 1
        how = {"context": multiprocessing.get_context("fork")} if can_fork else {"env": ONE_THREAD}
        cores = _free_cores(workers) if can_fork and not self.job.needs_kernel else None
        setup = (self.job, self.policy, self.folder, os.getpid(), cores)
        return loky.ProcessPoolExecutor(workers, initializer=_Worker.start, initargs=setup, **how)


def _free_cores(workers: int) -> "SimpleQueue[int] | None":
    """A core for each worker to take, if there are just as many."""
    if sys.platform != "linux" or len(cores := os.sched_getaffinity(0)) != workers:
        return None
    free: SimpleQueue[int] = multiprocessing.get_context("fork").SimpleQueue()
    for core in cores:
        free.put(core)
    return free


class _Worker:
    """The state of a worker process."""

    job: Job
    policy: Policy
    folder: Path
    sandbox: Sandbox

    @classmethod
    def start(
        cls, job: Job, policy: Policy, folder: Path, grader: int, cores: "SimpleQueue[int] | None"
    ) -> None:
        gc.freeze()  # or a collection would copy every page of a forked worker
        gc.set_threshold(20_000)  # notebooks and syntax trees are many objects, with no cycles
        if cores and sys.platform == "linux" and not cores.empty():
            # A worker and its student take turns, which is quickest on one core, uninterrupted.
            with contextlib.suppress(OSError):
                os.sched_setaffinity(0, {cores.get()})
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=_follow, args=(psutil.Process(grader), folder), daemon=True).start()
        cls.job, cls.policy, cls.folder, cls.sandbox = job, policy, folder, Sandbox(policy, folder)
        if job.needs_kernel:  # every worker at once, while the first waits for the canary
            importlib.import_module("autograder.kernel.execute")

    @classmethod
    def canary(cls) -> str:
        return confinement_problem(cls.sandbox) or kernel_problem(cls.job, cls.sandbox)

    @classmethod
    def grade(cls, submission: Submission) -> Graded | None:
        graded = grade_submission(
            cls.job,
            cls.sandbox,
            submission.student,
            submission.folder,
            submission.unless,
            submission.earlier,
        )
        if graded and graded.fault:  # the sandbox may be what broke
            with contextlib.suppress(OSError):
                cls.sandbox.close()
            cls.sandbox = Sandbox(cls.policy, cls.folder)
        return graded


def _follow(grader: psutil.Process, folder: Path) -> None:
    """End this worker if the grader is killed outright."""
    try:
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
