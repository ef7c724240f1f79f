"""Kill a student process that goes past its time, memory, threads or disk."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from autograder.sandbox import limits

TICK = 0.05
_WORKING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
OUT_OF_TIME = "it ran out of time"


@dataclass
class Watch:
    """One stretch of work and its budget. Time is CPU time plus time spent asleep."""

    process: psutil.Process
    seconds: float
    started: float = field(default_factory=time.monotonic)
    extra: float = 0  # time asleep, and time that the grader spent on its behalf
    messages: int = 0
    cause: str = ""

    # Most work is over before the first tick, so the process isn't asked about until then.
    _first_cpu: float | None = None
    _seen: tuple[float, int] = (0, -1)  # its CPU time and its messages, at the last tick

    def spent(self) -> float:
        if self._first_cpu is None:
            return min(time.monotonic() - self.started, TICK)
        return self._seen[0] - self._first_cpu + self.extra

    def tick(self) -> None:
        seen = (sum(self.process.cpu_times()[:2]), self.messages)
        if self._first_cpu is None:
            self._seen, self._first_cpu = (seen[0], -1), seen[0] - self.spent()
        # A process that waits for a core is "running", so a busy machine costs it nothing.
        if seen == self._seen and self.process.status() not in _WORKING:
            self.extra += TICK
        self._seen = seen


class Watchdog:
    def __init__(self, scratch: Path, memory_mb: int) -> None:
        self.scratch, self.memory_mb = scratch, memory_mb
        self.given = (0, 0)  # the bytes and entries that the scratch folder started with
        self._watch: Watch | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._patrol, daemon=True).start()

    @contextlib.contextmanager
    def watching(self, process: psutil.Process, seconds: float) -> Iterator[Watch]:
        self._watch = watch = Watch(process, seconds)
        try:
            yield watch
        finally:
            with self._lock:
                self._watch = None

    def close(self) -> None:
        self._closed.set()

    def _patrol(self) -> None:
        while not self._closed.wait(TICK):
            with self._lock, contextlib.suppress(psutil.Error):
                if (watch := self._watch) and (cause := self._offence(watch)):
                    watch.cause = watch.cause or cause
                    for process in (*watch.process.children(recursive=True), watch.process):
                        process.kill()

    def _offence(self, watch: Watch) -> str:
        watch.tick()
        waited = time.monotonic() - watch.started
        if watch.spent() > watch.seconds or waited > limits.WALL_FACTOR * watch.seconds:
            return f"{OUT_OF_TIME} ({watch.seconds:g} s)"
        if watch.process.memory_info().rss > self.memory_mb * limits.MB:
            return f"it used more than {self.memory_mb} MB of memory"
        if watch.process.num_threads() > limits.THREADS:
            return f"it started more than {limits.THREADS} threads"
        if self._scratch_is_full():
            return "it wrote too much to disk"
        return ""

    def _scratch_is_full(self) -> bool:
        size, entries = -self.given[0], -self.given[1]
        folders = [str(self.scratch)]
        while folders:
            try:
                for entry in os.scandir(folders.pop()):
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
                    if size > limits.SCRATCH_BYTES or entries > limits.SCRATCH_ENTRIES:
                        return True
            except FileNotFoundError:
                continue
            except OSError:  # a folder that can't be measured could hold anything
                return True
        return False
