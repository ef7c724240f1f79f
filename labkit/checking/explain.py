"""Say what is wrong with one output: its type, then its shape, then NaN, then its values."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from labkit.checking.calling import UNFILLED, WAS_NONE, is_marked
from labkit.checking.cases import Case, Failure, Outcome, Part, Task
from labkit.checking.codec import decode, encode
from labkit.checking.compare import accepted_choices, wrong_entries
from labkit.checking.text import first_difference, shown

Problem = Literal[
    "",
    "unsolved",
    "raised",
    "stopped",
    "unusable",
    "shape",
    "values",
    "text",
    "hidden",
    "shortcut",
    "caused",
]
Entry = tuple[int, ...]


class Explanation(NamedTuple):
    problem: Problem
    summary: str
    details: list[str]
    entry: Entry | None = None  # the first wrong one, if there is one to draw
    expected: str = ""  # what belongs there, or the shape, as it is shown


def explain(task: Task, part: Part, case: Case, outcome: Outcome) -> Explanation:
    where = f"Case: {case.label} ({_arguments(case)})."
    if failure := outcome.failure:
        summary, details = _explain_failure(task, failure)
        return Explanation(
            failure.kind, summary, [*details, where] if failure.kind == "raised" else details
        )
    if part.name not in outcome.values:
        reason = outcome.unusable.get(part.name, f"{part.name} is missing.")
        return Explanation("unusable", reason, [where])

    yours, expected = outcome.values[part.name], case.expected[part.name]
    if part.kind == "text":
        return _explain_text(part, yours, expected, where)
    if yours.shape != expected.shape:
        got = f"has shape {yours.shape}" if yours.ndim else "is a single number"
        summary = f"{part.name} {got}, expected {_layout(part, expected.shape)}."
        return Explanation("shape", summary, [where], None, str(expected.shape))
    return _explain_entries(part, case, yours, where)


def _explain_text(part: Part, yours: Any, expected: Any, where: str) -> Explanation:
    difference = first_difference(part, yours, expected)
    assert difference is not None
    whole = [f"Yours:    {shown(yours)}", f"Expected: {shown(expected)}"]
    adds_nothing = shown(yours) == shown(expected) or difference.expected == shown(expected)
    details = [where] if adds_nothing else [*whole, where]
    return Explanation("text", f"{difference}.", details, None, difference.expected)


def _explain_entries(part: Part, case: Case, yours: np.ndarray, where: str) -> Explanation:
    wrong = wrong_entries(part, case, yours)
    nans = wrong & np.isnan(yours)
    entry = first_entry(part, nans if nans.any() else wrong)
    got, wanted = got_and_wanted(part, case, yours, entry)
    got = "None" if is_marked(yours[entry], WAS_NONE) else got
    found = f"{place_in(part, case, entry)} is {got}, expected {wanted}"
    context = [where]
    if nans.any() and got != "None":
        context += _nan_source(part, yours[entry])
    if not yours.ndim:
        return Explanation("values", f"{found}.", context, entry, wanted)
    if nans.any():
        what = "None" if got == "None" else "NaN"
        summary = f"{part.name} holds {what} in {nans.sum()} of {yours.size} entries."
    elif yours.size > 1 and not yours.any():
        summary = f"the shape is right, but every entry of {part.name} is 0."
    elif part.kind == "chain":
        summary = f"the shape is right, but {part.name} is not a best path."
    elif wrong.all():
        summary = f"the shape is right, but every entry of {part.name} is wrong."
    else:
        verb = "is" if wrong.sum() == 1 else "are"
        summary = f"the shape is right, but {wrong.sum()} of the {yours.size} entries "
        summary += f"of {part.name} {verb} wrong."
    if (pooled := case.leeway_of(part).pooled) is not None and pooled[entry]:
        total = case.expected[part.name][pooled].sum()
        found = f"the entries that tie for best may share {total:g} in any way, "
        found += f"but yours are {yours[pooled].round(4).tolist()}"
    lead = "Going back from the end" if part.order == "backwards" else "First one"
    drawn = entry if yours.ndim <= 2 else None
    return Explanation("values", summary, [f"{lead}: {found}.", *context], drawn, wanted)


def _nan_source(part: Part, nan: np.ndarray) -> list[str]:
    if is_marked(nan, UNFILLED):
        return ["This NaN comes from an entry of np.empty that was never filled."]
    sources = "inf - inf, 0 * inf, 0 / 0, inf / inf or the log of a negative number"
    return [f"Arithmetic makes NaN from {sources}."] if part.kind == "values" else []


def _layout(part: Part, shape: tuple[int, ...]) -> str:
    if not shape:
        return "a single number"
    if len(shape) != len(part.axes) or part.axes[0] == "row":
        return str(shape)
    if len(shape) == 1:
        return f"{shape}: an entry for each {part.axes[0]}"
    return f"{shape}: a row for each {part.axes[0]} and a column for each {part.axes[1]}"


def _explain_failure(task: Task, failure: Failure) -> tuple[str, list[str]]:
    if failure.kind == "unsolved":
        if failure.function not in (task.name, ""):
            return f"it needs {failure.function}, which isn't written yet.", []
        return "not written yet. Replace `raise NotImplementedError` with your code.", []
    place = f"In {failure.function}" if failure.function.isidentifier() else "At"
    lines = [f"{place}: {failure.line}"] if failure.line else []
    lines += [f"Called from {caller}" for caller in failure.callers]
    if failure.kind == "stopped":
        if failure.limit == "time" and lines:
            lines.append("Look for a loop that never ends, or slow work in one, such as printing.")
        return f"{failure.message}.", lines
    if failure.error == "NotImplementedError":
        lines.append("Delete that line, and make sure that your code reaches a `return`.")
        return "it stops at a `raise NotImplementedError` that is still there.", lines
    return f"it raised {failure.message}", lines


def first_entry(part: Part, wrong: np.ndarray) -> Entry:
    """The wrong entry that is computed first: the others may only follow from it."""
    return in_order(part, wrong)[0]


def in_order(part: Part, mask: np.ndarray) -> list[Entry]:
    """The marked entries, in the order in which they are computed."""
    places = np.argwhere(mask) if part.order == "rows" else np.argwhere(mask.T)[:, ::-1]
    return list(map(tuple, places[:: -1 if part.order == "backwards" else 1].tolist()))


def place_in(part: Part, case: Case, entry: Entry) -> str:
    if not entry:
        return part.name
    pairs = zip(part.axes, entry, strict=False)
    names = ", ".join(case.names[axis][i] for axis, i in pairs if axis in case.names)
    return f"{part.name}[{', '.join(map(str, entry))}]{names and f' ({names})'}"


def got_and_wanted(part: Part, case: Case, yours: np.ndarray, entry: Entry) -> tuple[str, str]:
    expected = case.expected[part.name][entry]
    if part.kind == "values":
        return _distinct(float(yours[entry]), float(expected))
    right = [expected]
    if case.leeway_of(part).choices is not None:
        right = np.flatnonzero(accepted_choices(part, case, yours)[entry]).tolist() or right
    names = case.names.get(part.among, [])
    return _choice(yours[entry], names), " or ".join(_choice(k, names) for k in right)


def _choice(value: float, names: Sequence[str]) -> str:
    return f"{value:g} ({names[int(value)]})" if value in range(len(names)) else f"{value:g}"


def _distinct(yours: float, expected: float) -> tuple[str, str]:
    """Both numbers, with enough digits to tell them apart."""
    digits = next((n for n in range(4, 9) if f"{yours:.{n}g}" != f"{expected:.{n}g}"), 9)
    return f"{yours:.{digits}g}", f"{expected:.{digits}g}"


def _arguments(case: Case) -> str:
    return ", ".join(filter(None, map(_argument, case.inputs, case.inputs.values())))


def _argument(name: str, value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{name} {value.shape}"
    inner = value.values() if isinstance(value, dict) else value if type(value) is list else ()
    if callable(value) or any(isinstance(item, np.ndarray) for item in inner):
        return ""
    value = decode(encode(value))  # as the student's function gets it: 'cat', not np.str_('cat')
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return f"{name}={value:g}" if is_number else f"{name}={shown(value)}"
