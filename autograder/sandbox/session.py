"""The grader's side of a student process: send it work, and distrust what comes back."""

import contextlib
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from autograder.errors import printable
from autograder.sandbox import limits
from autograder.sandbox.launch import Launcher, empty_scratch, fill_scratch
from autograder.sandbox.limits import Policy
from autograder.sandbox.messages import next_message, pack, unpack
from autograder.sandbox.watchdog import Watch, Watchdog
from labkit.checking.calling import MAX_CALLERS, MAX_TEXT
from labkit.checking.cases import Failure, Limit, Outcome, Task
from labkit.checking.text import NotText, as_text

Answerer = Callable[[bytes], bytes]  # from a call of a stand-in to its reply
_KIT_DATA = "labkit/data/"
_EMPTY = vars(Outcome())


class CannotStart(Exception):
    """No student process could be started. No student is to blame."""


class Stopped(Exception):
    """The student's process is gone. The message says why, in our words."""

    def __init__(self, message: str, limit: Limit) -> None:
        super().__init__(message)
        self.limit = limit


class Sandbox:
    """One student process at a time, in one scratch folder."""

    def __init__(self, policy: Policy, parent_folder: Path | None = None) -> None:
        self.policy = policy
        self.scratch = Path(tempfile.mkdtemp(prefix="nlplab-", dir=parent_folder)).resolve()
        self._kit_data: dict[str, bytes] = {}
        limits.kit_data(self.scratch).mkdir()
        self._launcher = Launcher(policy, self.scratch)
        self._watchdog = Watchdog(self.scratch, policy.memory_mb)
        self.running = False
        self.spent = 0.0  # by the last request

    def restart(self, files: Mapping[str, bytes]) -> None:
        """A new process, with nothing in its folder but these files."""
        self.stop()
        self._share({name: data for name, data in files.items() if name.startswith(_KIT_DATA)})
        files = {name: data for name, data in files.items() if not name.startswith(_KIT_DATA)}
        fill_scratch(self.scratch, files)
        self._watchdog.given = (sum(map(len, files.values())), 2 * len(files))
        try:
            self._requests, self._replies = self._launcher.start()
        except ConnectionError:
            raise CannotStart(self._launcher.why_not_started()) from None
        self.running = True
        if not (pid := self._replies.readline().strip()).isdigit():
            with contextlib.suppress(ConnectionError):
                self.stop()
            raise CannotStart(self._launcher.why_not_started())
        self._process = psutil.Process(int(pid))

    def _share(self, kit_data: dict[str, bytes]) -> None:
        if kit_data != self._kit_data:
            empty_scratch(folder := limits.kit_data(self.scratch))
            fill_scratch(folder, {n.removeprefix(_KIT_DATA): data for n, data in kit_data.items()})
            for path in (folder, *folder.rglob("*")):
                path.chmod(0o755)  # whatever the umask: the process may be another user's
            self._kit_data = kit_data

    def stop(self) -> int:
        """End the process, if there is one, and return its exit code."""
        if not self.running:
            return 0
        self.running = False
        try:
            return self._launcher.end()
        finally:
            for pipe in (self._requests, self._replies):
                with contextlib.suppress(OSError):
                    pipe.close()
            empty_scratch(self.scratch)

    def close(self) -> None:
        self.stop()
        self._watchdog.close()
        self._launcher.close()
        for folder in (self.scratch, limits.kit_data(self.scratch)):
            empty_scratch(folder)
            folder.rmdir()

    def reset(self, stand_ins: Sequence[str] = ()) -> None:
        """Empty the notebook's namespace. The message leaves with the next request."""
        self._requests.write(pack({"do": "reset", "stand_ins": list(stand_ins)}))

    def run(
        self, sources: Sequence[str], seconds: float, answer: Answerer | None = None
    ) -> Failure | None:
        """Run statements until one fails, and return its error."""
        with self._exchange(pack({"do": "run", "sources": list(sources)}), seconds) as watch:
            return _failure(unpack(self._receive(watch, answer))["failure"])

    def call(
        self, task: Task, request: bytes, count: int, seconds: float, answer: Answerer | None
    ) -> Iterator[Outcome]:
        """The outcomes of a `call_request` with `count` cases, until it is done or `Stopped`."""
        parts = tuple((part.name, part.kind == "text") for part in task.parts)
        with self._exchange(request, seconds) as watch:
            for _ in range(count):
                reply = self._receive(watch, answer)
                read = _small if len(reply) < 4000 else _large if len(reply) < 100_000 else _outcome
                yield read(parts, reply)

    def ask(self, request: bytes, seconds: float, answer: Answerer | None) -> dict[str, Any]:
        """The one reply to a request. Nothing in it has been checked."""
        with self._exchange(request, seconds) as watch:
            return unpack(self._receive(watch, answer))

    @contextlib.contextmanager
    def _exchange(self, request: bytes, seconds: float) -> Iterator[Watch]:
        has_ended = is_garbled = False
        with self._watchdog.watching(self._process, seconds) as watch:
            try:
                self._send(request)
                yield watch
            except (EOFError, OSError):  # a dead process's pipe gives EINVAL on Windows
                has_ended = True
            except (
                ValueError,
                TypeError,
                LookupError,
                AttributeError,
                OverflowError,
                RecursionError,
                NotText,
            ):
                is_garbled = True
            self.spent = watch.spent
        if not (watch.cause or has_ended or is_garbled):
            return
        code = self.stop()
        if watch.cause:
            raise Stopped(watch.cause, watch.limit)
        if is_garbled:
            raise Stopped("it sent back something that is too large, or isn't a result", "reply")
        raise _ending(code)

    def _send(self, message: bytes) -> None:
        self._requests.write(message)
        self._requests.flush()

    def _receive(self, watch: Watch, answer: Answerer | None) -> bytes:
        """The next reply, answering calls to stand-ins on the way."""
        while message := next_message(self._replies, limits.REPLY_BYTES):
            watch.messages += 1
            if answer is None or b' {"ask"' not in message[:20]:
                return message
            before = time.thread_time()
            self._send(answer(message))
            watch.spent += time.thread_time() - before
        raise EOFError


def _ending(code: int) -> Stopped:
    if code >= 0:
        return Stopped("it made Python exit", "exit")
    return Stopped(f"it crashed Python ({signal.strsignal(-code) or f'signal {-code}'})", "crash")


def _outcome(parts: tuple[tuple[str, bool], ...], reply: bytes) -> Outcome:
    """`parts` has each one's name, and whether it is text. A reply leaves out empty fields."""
    names, data = [name for name, _ in parts], {**_EMPTY, **unpack(reply)}
    values = {
        name: (as_text if is_text else _floats)(data["values"][name])
        for name, is_text in parts
        if name in data["values"]
    }
    unusable = {name: _text(data["unusable"][name]) for name in names if name in data["unusable"]}
    changed = [_text(name) for name in data["changed_inputs"][:10]]
    if failure := _failure(data["failure"]):
        return Outcome(failure=failure)
    if not (values or unusable):
        raise ValueError("not an outcome")
    not_integers, nudged = ([n for n in values if n in data[k]] for k in ("not_integers", "nudged"))
    rounds = data["rounds"] is True
    return Outcome(values, unusable, None, changed, not_integers, nudged=nudged, rounds=rounds)


# Right answers mostly send the very same bytes. The larger they are, the fewer are kept.
_small, _large = lru_cache(2048)(_outcome), lru_cache(96)(_outcome)


def _floats(value: object) -> np.ndarray:
    if not (isinstance(value, np.ndarray) and value.dtype == float):
        raise TypeError
    return value


def _failure(data: dict[str, Any] | None) -> Failure | None:
    if data is None:
        return None
    keys = ("message", "function", "line", "missing_module", "error", "missing_name", "family")
    texts: dict[str, Any] = {key: _text(data[key]) for key in keys}
    texts["callers"] = [_text(caller) for caller in data["callers"][:MAX_CALLERS]]
    return Failure("unsolved" if data["kind"] == "unsolved" else "raised", **texts)


def _text(value: str) -> str:
    if not isinstance(value, str):
        raise TypeError
    return printable(value[:MAX_TEXT])
