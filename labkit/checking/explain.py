"""Say what is wrong with one output: its type, then its shape, then NaN, then its values."""

from collections.abc import Sequence

import numpy as np

from labkit.checking.cases import Case, Failure, Outcome, Part, Task
from labkit.checking.compare import wrong_entries

Entry = tuple[int, ...]
NAN_SOURCES = (
    "NaN comes from inf - inf, 0 * inf, 0 / 0, inf / inf or the log of a negative number. "
    "Here it also marks an entry of np.empty that was never filled."
)


def explain(
    task: Task, part: Part, case: Case, outcome: Outcome
) -> tuple[str, list[str], Entry | None]:
    """A summary, further lines, and the first wrong entry if there is one to draw."""
    where = f"Case: {case.label} ({_arguments(case)})."
    if outcome.failure:
        summary, details = _explain_failure(task, outcome.failure)
        return summary, [*details, where] if outcome.failure.kind == "raised" else details, None
    if part.name not in outcome.values:
        return outcome.unusable.get(part.name, f"{part.name} is missing."), [where], None

    yours, expected = outcome.values[part.name], case.expected[part.name]
    if yours.shape != expected.shape:
        got = f"has shape {yours.shape}" if yours.ndim else "is a single number"
        return f"{part.name} {got}, expected {_layout(part, expected.shape)}.", [where], None

    wrong = wrong_entries(part, case, yours)
    nans = wrong & np.isnan(yours)
    entry = first_entry(part, nans if nans.any() else wrong)
    found = _describe(part, case, yours, entry)
    context = [where, NAN_SOURCES] if nans.any() and part.kind == "values" else [where]
    if not part.axes:
        return f"{found}.", context, entry
    if nans.any():
        what = "NaN" if part.kind == "values" else "NaN or None"
        summary = f"{part.name} holds {what} in {nans.sum()} of {yours.size} entries."
    elif part.kind == "path":
        summary = f"the shape is right, but {part.name} is not a best path."
    elif wrong.all():
        summary = f"the shape is right, but every entry of {part.name} is wrong."
    else:
        verb = "is" if wrong.sum() == 1 else "are"
        summary = f"the shape is right, but {wrong.sum()} of the {yours.size} entries "
        summary += f"of {part.name} {verb} wrong."
    lead = "Going back from the end" if part.kind == "path" else "First one"
    details = [f"{lead}: {found}.", *context]
    if part.kind == "values" and case.ends is not None and case.ends[entry]:
        total = case.expected[part.name][case.ends].sum()
        tied = f"the entries that tie for best may share {total:g} in any way"
        details[0] = f"{lead}: {tied}, but yours are {yours[case.ends].round(4).tolist()}."
    return summary, details, entry if yours.ndim <= 2 else None  # more axes can't be drawn


def _layout(part: Part, shape: tuple[int, ...]) -> str:
    if not shape:
        return "a single number"
    if len(shape) != len(part.axes) or part.axes[0] == "row":
        return str(shape)
    if len(shape) == 1:
        return f"{shape}: an entry for each {part.axes[0]}"
    return f"{shape}: a row for each {part.axes[0]} and a column for each {part.axes[1]}"


def _explain_failure(task: Task, failure: Failure) -> tuple[str, list[str]]:
    if failure.kind == "stopped":
        return f"{failure.message}.", []
    if failure.kind == "unsolved":
        if failure.function not in (task.name, ""):
            return f"it needs {failure.function}, which isn't written yet.", []
        return "not written yet. Replace `raise NotImplementedError` with your code.", []
    place = f"In {failure.function}" if failure.function.isidentifier() else "At"
    return f"it raised {failure.message}", [f"{place}: {failure.line}"] if failure.line else []


def first_entry(part: Part, wrong: np.ndarray) -> Entry:
    """The wrong entry that is computed first: the others may only follow from it."""
    if part.kind == "path":
        return (int(np.flatnonzero(wrong)[-1]),)
    if list(part.axes[-1:]) == ["token"]:
        return tuple(int(i) for i in np.argwhere(wrong.T)[0][::-1])
    return tuple(int(i) for i in np.argwhere(wrong)[0])


def _describe(part: Part, case: Case, yours: np.ndarray, entry: Entry) -> str:
    place = part.name
    if entry:
        place += f"[{', '.join(map(str, entry))}]"
        pairs = zip(part.axes, entry, strict=False)
        names = [case.names[axis][i] for axis, i in pairs if axis in case.names]
        place += f" ({', '.join(names)})" if names else ""
    if part.kind == "values":
        got, wanted = _distinct(float(yours[entry]), float(case.expected[part.name][entry]))
        return f"{place} is {got}, expected {wanted}"
    tags = case.names["tag"]
    wanted = " or ".join(
        _tag(int(k), tags) for k in np.flatnonzero(_best(part, case, yours, entry))
    )
    return f"{place} is {_tag(yours[entry], tags)}, expected {wanted}"


def _best(part: Part, case: Case, yours: np.ndarray, entry: Entry) -> np.ndarray:
    assert case.pointers is not None
    if part.kind == "pointers":
        return case.pointers[entry]
    following = entry[0] + 1
    if following < len(yours):
        return case.pointers[int(yours[following]), following]
    return np.asarray(case.ends)


def _tag(value: float, tags: Sequence[str]) -> str:
    return f"{value:g} ({tags[int(value)]})" if value in range(len(tags)) else f"{value:g}"


def _distinct(yours: float, expected: float) -> tuple[str, str]:
    """Both numbers, with enough digits to tell them apart."""
    digits = next((n for n in range(4, 9) if f"{yours:.{n}g}" != f"{expected:.{n}g}"), 9)
    return f"{yours:.{digits}g}", f"{expected:.{digits}g}"


def _arguments(case: Case) -> str:
    return ", ".join(
        f"{name} {value.shape}" if isinstance(value, np.ndarray) else f"{name}={value:g}"
        for name, value in case.inputs.items()
        if isinstance(value, np.ndarray | int | float)
    )
