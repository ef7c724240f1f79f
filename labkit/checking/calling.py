"""Call an answer on one case, and reduce whatever happens to plain arrays and text."""

import contextlib
import copy
import itertools
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from labkit.checking.cases import Failure, Outcome, Task

MAX_ENTRIES = 200_000  # far more than any case expects
MAX_TEXT = 400
RECURSION_LIMIT = 5000  # a few calls for each token of the longest sentence
_LIBRARIES = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]), "<frozen")


def call(task: Task, functions: Sequence[Callable[..., Any]], inputs: dict[str, Any]) -> Outcome:
    """Run the task on its own copy of the inputs."""
    own = {name: _copy(value) for name, value in inputs.items()}
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"), _same_everywhere():
            warnings.simplefilter("ignore")
            if task.driver:
                result = pkgutil.resolve_name(task.driver)(*functions, *own.values())
            else:
                result = functions[0](*own.values())
            values, unusable = _split(task, result)
    except (Exception, SystemExit) as error:
        return Outcome(failure=describe_error(error))
    changed = [name for name in inputs if _differs(own[name], inputs[name])]
    return Outcome(values, unusable, changed_inputs=changed)


@contextlib.contextmanager
def _same_everywhere() -> Iterator[None]:
    """Fix two things that would let an answer pass in a notebook and fail in the grader.

    One is how deep it may recurse. The other is what `np.empty` holds: left-over memory, which
    may even be the right numbers from the call before.
    """
    limit, makers = sys.getrecursionlimit(), {"empty": np.empty, "empty_like": np.empty_like}
    sys.setrecursionlimit(RECURSION_LIMIT)
    vars(np).update({name: _marking_unfilled(make) for name, make in makers.items()})
    try:
        yield
    finally:
        vars(np).update(makers)
        sys.setrecursionlimit(limit)


def _marking_unfilled(make: Any) -> Callable[..., np.ndarray]:
    def marked(*args: Any, **kwargs: Any) -> np.ndarray:
        array = make(*args, **kwargs)
        if array.dtype.kind in "fi" and array.size <= MAX_ENTRIES:
            array.fill(np.nan if array.dtype.kind == "f" else -1)
        return array

    return marked


def describe_error(error: BaseException) -> Failure:
    """The error, with the last line of the student's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__, limit=-100)
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    function, line = (own[-1].name, own[-1].line or "") if own else ("", "")
    message = str(error)
    if isinstance(error, SyntaxError):
        function, line, message = "", (error.text or "").strip(), error.msg
    return Failure(
        "unsolved" if isinstance(error, NotImplementedError) else "raised",
        f"{type(error).__name__}: {message}"[:MAX_TEXT].removesuffix(": "),
        function,
        line[:MAX_TEXT],
        (error.name or "") if isinstance(error, ModuleNotFoundError) else "",
    )


def _copy(value: object) -> object:
    return value.copy() if isinstance(value, np.ndarray) else copy.deepcopy(value)


def _differs(after: object, before: object) -> bool:
    if isinstance(before, dict) and isinstance(after, dict):
        return any(_differs(after.get(key), value) for key, value in before.items())
    if isinstance(before, np.ndarray):
        if not isinstance(after, np.ndarray) or after.shape != before.shape:
            return True
        # A nudge that is added and taken away again leaves a rounding error, not a change.
        return after.tobytes() != before.tobytes() and not (
            after.dtype == before.dtype and np.allclose(after, before, rtol=1e-13, atol=1e-15)
        )
    return False


def _split(task: Task, result: Any) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Each part of the result as an array, or the reason why it isn't one."""
    names = [part.name for part in task.parts]
    if result is None:
        return {}, dict.fromkeys(names, "it returned None. Is a `return` missing?")
    if isinstance(result, Iterator) and len(names) > 1:  # such as zip(*pairs): it unpacks too
        result = tuple(itertools.islice(result, 100))
    if task.keyed:
        if not isinstance(result, Mapping):
            return {}, dict.fromkeys(names, f"it should return a dict, not {_what(result)}.")
        found = {name: result[name] for name in names if name in result}
    elif len(names) == 1:
        found = {names[0]: result}
    elif _length(result) == len(names):
        found = dict(zip(names, result, strict=True))
    else:
        wanted = f"{len(names)} values ({', '.join(names)})"
        return {}, dict.fromkeys(names, f"it should return {wanted}, not {_what(result)}.")

    values, unusable = {}, {}
    for name in names:
        if name not in found:
            keys = ", ".join(repr(key) for key in itertools.islice(result, 10)) or "none"
            unusable[name] = f"the dict has no key {name!r}. Its keys: {keys}."[:MAX_TEXT]
        elif (array := _as_numbers(found[name])) is None:
            unusable[name] = f"{name} should be a number or an array of numbers, "
            unusable[name] += f"not {_what(found[name])}."
        elif array.size > MAX_ENTRIES:
            unusable[name] = f"{name} has shape {array.shape}, which is far too large."
        else:
            values[name] = array.astype(float)
    return values, unusable


def _as_numbers(value: object) -> np.ndarray | None:
    try:
        array = np.asarray(value)
        if array.dtype == object and value is not None:
            return array.astype(float)  # None, as a pointer that means nothing, becomes NaN
    except (TypeError, ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biuf" else None


def _length(value: object) -> int | None:
    if isinstance(value, np.ndarray):
        return len(value) if value.ndim else None
    return len(value) if isinstance(value, tuple | list) else None


def _what(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype.name} with shape {value.shape}"
    if isinstance(value, Iterator):
        return f"an iterator ({type(value).__name__}), which isn't a list yet"
    if isinstance(value, tuple | list):
        lengths = {_length(item) for item in value[:100]}
        if len(lengths) > 1 and None not in lengths:
            return f"a {type(value).__name__} of {len(value)} sequences of different lengths"
        kinds = sorted({type(item).__name__ for item in value[:100]})
        return f"a {type(value).__name__} of {len(value)} ({', '.join(kinds) or 'empty'})"
    return "None" if value is None else f"a value of type {type(value).__name__}"
