"""Call an answer on one case, and reduce whatever happens to plain data."""

import builtins
import contextlib
import copy
import io
import itertools
import linecache
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np

from labkit.checking.cases import Failure, Outcome, Part, Task
from labkit.checking.source import is_begun, is_own, open_loop_around, why_none
from labkit.checking.text import NotText, as_text
from labkit.checking.time_limit import OutOfTime

MAX_ENTRIES = 200_000  # far more than any case expects
MAX_TEXT = 400
RECURSION_LIMIT = 5000  # a few calls for each token of the longest sentence
PRINTED_LINES = 15
MAX_CALLERS = 3
# Two NaNs that arithmetic doesn't make, though it passes them on. They say where a NaN came from.
UNFILLED, WAS_NONE = np.array([0x7FFC << 48, 0x7FFA << 48]).view(float)


class Printed(io.StringIO):
    """Keeps the first lines that an answer prints. Once it is full, `print` costs no time."""

    def __init__(self, lines: int = PRINTED_LINES + 1) -> None:
        super().__init__()
        self.lines_left = lines

    @property
    def is_full(self) -> bool:
        return self.lines_left <= 0 or self.tell() > 10_000

    def write(self, text: str) -> int:
        if not self.is_full:
            self.lines_left -= text.count("\n")
            super().write(text)
        return len(text)


def is_marked(values: np.ndarray, mark: float) -> bool:
    """Whether any of these is UNFILLED, or WAS_NONE."""
    return bool((np.abs(np.ravel(values)).view(np.int64) == np.float64(mark).view(np.int64)).any())


def call(task: Task, functions: Sequence[Callable[..., Any]], inputs: dict[str, Any]) -> Outcome:
    """Run the task on its own copy of the inputs."""
    own = {name: copy_of(value) for name, value in inputs.items()}
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"), same_everywhere():
            warnings.simplefilter("ignore")
            if task.driver:
                result = pkgutil.resolve_name(task.driver)(*functions, *own.values())
            else:
                result = functions[0](*own.values())
            found, unusable = _parts_of(task, result)
            values, unusable = _values(task, found, unusable)
    except (Exception, SystemExit, OutOfTime) as error:
        return Outcome(failure=describe_error(error))
    changed = [name for name in inputs if _differs(own[name], inputs[name])]
    if result is None and not task.driver and (why := why_none(functions[0])):
        unusable = {name: f"{reason} {why}"[:MAX_TEXT] for name, reason in unusable.items()}
    indices = [p.name for p in task.parts if p.kind in ("choices", "chain") and p.name in values]
    not_integers = [name for name in indices if _is_not_integers(found[name])]
    return Outcome(values, unusable, None, changed, not_integers)


def _is_not_integers(value: object) -> bool:
    array = np.asarray(value)
    if array.dtype == object:
        return not all(isinstance(item, int | np.integer) for item in array.flat)
    return array.dtype.kind == "f" and array.size > 0


@contextlib.contextmanager
def same_everywhere() -> Iterator[None]:
    """Fix three things that would let an answer pass in a notebook and fail in the grader.

    One is how deep it may recurse. One is the time that its prints take. The last is what
    `np.empty` holds: left-over memory, which may even be the right numbers from the call before.
    """
    limit, makers = sys.getrecursionlimit(), {"empty": np.empty, "empty_like": np.empty_like}
    usual_print = builtins.print

    def print_until_full(*values: object, file: Any = None, **options: Any) -> None:
        stream = sys.stdout if file is None else file
        if not (isinstance(stream, Printed) and stream.is_full):
            usual_print(*values, file=file, **options)

    sys.setrecursionlimit(RECURSION_LIMIT)
    vars(np).update({name: _marking_unfilled(make) for name, make in makers.items()})
    vars(builtins).update(print=print_until_full)
    try:
        yield
    finally:
        vars(builtins).update(print=usual_print)
        vars(np).update(makers)
        sys.setrecursionlimit(limit)


def _marking_unfilled(make: Any) -> Callable[..., np.ndarray]:
    def marked(*args: Any, **kwargs: Any) -> np.ndarray:
        array = make(*args, **kwargs)
        if array.dtype.kind in "fi" and array.size <= MAX_ENTRIES:
            array.fill(UNFILLED if array.dtype.kind == "f" else -1)
        return array

    return marked


def describe_error(error: BaseException) -> Failure:
    """The error, with the lines of the student's own code that led to it."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, line) for frame, line in frames if is_own(frame.f_code.co_filename)]
    for filename in {code.co_filename for code, _ in own}:
        linecache.checkcache(filename)  # a helper file may have been edited and reloaded
    if isinstance(error, OutOfTime):
        own = [
            (code, open_loop_around(code.co_filename, line) or line) for code, line in own[-100:]
        ]
    places = {
        (code.co_name, linecache.getline(code.co_filename, line or 0).strip()[:MAX_TEXT]): None
        for code, line in reversed(own[-100:])
    }
    (function, line), *outer = places or [("", "")]
    callers = [f"{name}: {text}" for name, text in outer if text not in ("", line)][:MAX_CALLERS]
    if isinstance(error, OutOfTime):
        return Failure(
            "stopped", "it ran out of time", function, line, limit="time", callers=callers
        )
    message = str(error)
    if isinstance(error, SyntaxError):
        function, line, message = "", (error.text or "").strip(), error.msg
    is_unsolved = isinstance(error, NotImplementedError) and not (
        own and is_begun(own[-1][0].co_filename, own[-1][1])
    )
    return Failure(
        "unsolved" if is_unsolved else "raised",
        f"{type(error).__name__}: {message}"[:MAX_TEXT].removesuffix(": "),
        function,
        line[:MAX_TEXT],
        callers=callers,
        missing_module=(error.name or "") if isinstance(error, ModuleNotFoundError) else "",
        error=type(error).__name__,
        missing_name=(error.name or "") if type(error) is NameError else "",
        family=_family(error),
    )


def _family(error: BaseException) -> str:
    if str(error).startswith(("math domain error", "expected a positive input")):  # by version
        return "log of zero"
    # A loop raises IndexError where broadcasting raises ValueError, so those count as one.
    return "bad shape" if type(error).__name__ in ("IndexError", "ValueError", "AxisError") else ""


def size_of(value: Any) -> int:
    """How many numbers and characters it holds."""
    if isinstance(value, dict):
        return sum(map(size_of, value.values()))
    if isinstance(value, list | tuple | set):
        return sum(map(size_of, value))
    return len(value) if isinstance(value, str) else int(getattr(value, "size", 1))


def copy_of(value: object) -> object:
    if isinstance(value, np.ndarray) or _is_words(value):
        return value.copy()
    return copy.deepcopy(value)


def _is_words(value: object) -> TypeGuard[list[str]]:
    """Such a list is the commonest large input, and needs no walk through its items."""
    return type(value) is list and set(map(type, value)) == {str}


def _differs(after: object, before: object) -> bool:
    if _is_words(before) and _is_words(after):
        return after != before
    if isinstance(before, dict) and isinstance(after, dict):
        return any(key not in after or _differs(after[key], v) for key, v in before.items())
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        return len(after) != len(before) or any(map(_differs, after, before))
    if isinstance(before, np.ndarray):
        if not isinstance(after, np.ndarray) or after.shape != before.shape:
            return True
        # A nudge that is added and taken away again leaves a rounding error, not a change.
        return after.tobytes() != before.tobytes() and not (
            after.dtype == before.dtype == float
            and np.allclose(after, before, rtol=1e-13, atol=1e-15)
        )
    if isinstance(before, str | int | set):
        return type(after) is not type(before) or after != before
    return False


def split(task: Task, result: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """Each part of the result as an array or as text, or the reason why it is neither."""
    return _values(task, *_parts_of(task, result))


def _parts_of(task: Task, result: Any) -> tuple[dict[str, Any], dict[str, str]]:
    names = [part.name for part in task.parts]
    if result is None:
        return {}, dict.fromkeys(names, "it returned None.")
    if isinstance(result, Iterator) and len(names) > 1:  # such as zip(*pairs): it unpacks too
        result = tuple(itertools.islice(result, 100))
    if task.keyed:
        if not isinstance(result, Mapping):
            return {}, dict.fromkeys(names, f"it should return a dict, not {_what(result)}.")
        found = {name: result[name] for name in names if name in result}
        keys = ", ".join(repr(key) for key in itertools.islice(result, 10)) or "none"
        return found, {
            name: f"the dict has no key {name!r}. Its keys: {keys}."[:MAX_TEXT]
            for name in names
            if name not in found
        }
    if len(names) == 1:
        return {names[0]: result}, {}
    if _length(result) == len(names):
        return dict(zip(names, result, strict=True)), {}
    wanted = f"{len(names)} values ({', '.join(names)})"
    return {}, dict.fromkeys(names, f"it should return {wanted}, not {_what(result)}.")


def _values(
    task: Task, found: dict[str, Any], unusable: dict[str, str]
) -> tuple[dict[str, Any], dict[str, str]]:
    values = {}
    for part in task.parts:
        if part.name in found:
            try:
                values[part.name] = _value(part, found[part.name])
            except _Unusable as reason:
                unusable[part.name] = f"{part.name} {reason}."
    return values, unusable


class _Unusable(Exception):
    """The message completes a sentence that begins with the part's name."""


def _value(part: Part, value: object) -> Any:
    if part.kind == "text":
        try:
            return as_text(value)
        except NotText as error:
            verb = "is" if error.args[0] is value else "holds"
            raise _Unusable(f"{verb} {_what(error.args[0])}") from None
        except OverflowError:
            raise _Unusable("is far too large") from None
    if (array := _as_numbers(value)) is None:
        raise _Unusable(f"should be a number or an array of numbers, not {_what(value)}")
    if array.size > MAX_ENTRIES:
        raise _Unusable(f"has shape {array.shape}, which is far too large")
    return array.astype(float)


def _as_numbers(value: object) -> np.ndarray | None:
    try:
        array = np.asarray(value)
        if array.dtype == object and value is not None:
            numbers = array.astype(float)
            numbers.flat[[i for i, item in enumerate(array.flat) if item is None]] = WAS_NONE
            return numbers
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
