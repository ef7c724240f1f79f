"""What the outputs alone show: how they relate to the right ones, and where they are wrong."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.cases import Case, Part
from labkit.checking.compare import wrong_entries
from labkit.checking.text import first_difference
from labkit.diagnosis.attempt import FailedAttempt
from labkit.diagnosis.finding import Finding
from labkit.diagnosis.variations import leaves, lengths, name_of

# What a wrong output may be, in words that follow "Your output is".
ARRAY_RELATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "the right one with the opposite sign": np.negative,
    "the right one transposed": np.transpose,
    "the right one in reverse order": lambda x: x[..., ::-1],
    "the right one with its rows in reverse order": lambda x: x[::-1],
    "exp of the right one": np.exp,
    "the log of the right one": np.log,
    "the right one cut to whole numbers": np.trunc,
    "the right one without its signs": np.abs,
    "the right one without its last entry": lambda x: x[..., :-1],
    "the right one without its first entry": lambda x: x[..., 1:],
    "the right one moved along by one place": lambda x: np.roll(x, 1, axis=-1),
    "the right one moved back by one place": lambda x: np.roll(x, -1, axis=-1),
    "the sum of the right one's entries": np.sum,
    "the largest of the right one's entries": np.max,
    "the position of the right one's largest entry": np.argmax,
}
# Each tidies away one way in which text can differ.
TEXT_RELATIONS: dict[str, Callable[[Any], Any]] = {
    "upper and lower case": lambda x: _each_string(x, str.lower),
    "spaces": lambda x: _each_string(x, lambda s: "".join(s.split())),
    "empty strings": lambda x: [item for item in x if item != ""] if type(x) is list else x,
    "order": lambda x: sorted(x, key=repr) if isinstance(x, list | tuple) else x,
    "repeats": lambda x: sorted({*map(repr, x)}) if isinstance(x, list | tuple) else x,
    "where it is split": lambda x: "".join(map(str, x)) if isinstance(x, list | tuple) else x,
    "punctuation": lambda x: _letters(x),
    "the values, for its keys are right": lambda x: frozenset(x) if isinstance(x, dict) else x,
}
# What may set the failing cases apart, in words that follow an input's name.
FEATURES: dict[str, Callable[[Any], Any]] = {
    "is 0": lambda x: isinstance(x, int | float) and x == 0,
    "is empty": lambda x: lengths(x)[:1] == (0,),
    "holds -inf": lambda x: isinstance(x, np.ndarray) and np.isneginf(x).any(),
    "has one entry": lambda x: lengths(x) == (1,),
    "has one row": lambda x: len(lengths(x)) > 1 and lengths(x)[0] == 1,
    "has one column": lambda x: lengths(x)[1:] == (1,),
    "has one axis": lambda x: len(lengths(x)) == 1,
    "has more than one axis": lambda x: len(lengths(x)) > 1,
    "has more than two axes": lambda x: len(lengths(x)) > 2,
    "isn't square": lambda x: len({*lengths(x)}) > 1,
    "is very long": lambda x: max(lengths(x), default=0) >= 200,
    "holds numbers in the hundreds or more": lambda x: _magnitude(x) >= 300,
    "is close to 0": lambda x: isinstance(x, float) and abs(x) < 0.01,
    "is tiny but not 0": lambda x: isinstance(x, float) and 0 < abs(x) < 0.01,
    "isn't 1": lambda x: isinstance(x, int | float) and x != 1,
    "holds a 0": lambda x: isinstance(x, np.ndarray) and (x == 0).any(),
    "holds an item more than once": lambda x: _repeats(x),
    "has a capital letter": lambda x: isinstance(x, str) and x != x.lower(),
    "has a character outside ASCII": lambda x: isinstance(x, str) and not x.isascii(),
    "has a digit": lambda x: isinstance(x, str) and any(map(str.isdigit, x)),
}
_UNITS = ("row", "column", "slice", "entry")
_SIZES = ("length", "number of rows", "number of columns", "value")
# All that a finding from here can be about.
WORDS = {*ARRAY_RELATIONS, *TEXT_RELATIONS, *FEATURES, *_UNITS, *_SIZES} | {
    f"{end} {unit}" for end in ("first", "last") for unit in _UNITS
}


class Pair(NamedTuple):
    case: Case
    yours: Any
    expected: Any


def _pairs(attempt: FailedAttempt, part: Part) -> list[Pair]:
    """The cases to reason from: the ordinary ones, unless it is right on those."""
    wrong = [i for i in attempt.failing if part in attempt.wrong[i]]
    chosen = [i for i in wrong if not attempt.cases[i].edge] or wrong
    if not all(part.name in attempt.outcomes[i].values for i in chosen):
        return []
    cases = [(attempt.cases[i], attempt.outcomes[i].values[part.name]) for i in chosen]
    return [Pair(case, yours, case.expected[part.name]) for case, yours in cases]


def _named_inputs(case: Case) -> dict[str, Any]:
    return {name_of(path): value for path, value in leaves(case.inputs)}


def _about_parts(
    attempt: FailedAttempt, look: Callable[[Part, list[Pair]], Iterator[Finding]]
) -> Iterator[Finding]:
    """Only the first wrong part is looked at, since the others may follow from it."""
    ordinary = [i for i in attempt.failing if not attempt.cases[i].edge]
    for part in attempt.wrong_parts(ordinary or attempt.failing)[:1]:
        if pairs := _pairs(attempt, part):
            # What holds of only some cases is said of a named one.
            is_general = not pairs[0].case.edge and len(pairs) == sum(
                not case.edge for case in attempt.cases
            )
            for finding in look(part, pairs):
                case = "" if is_general else pairs[0].case.label
                yield replace(finding, output=part.name, case=case)


def relations(attempt: FailedAttempt) -> Iterator[Finding]:
    return _about_parts(attempt, _relations)


def places(attempt: FailedAttempt) -> Iterator[Finding]:
    return _about_parts(attempt, _places)


def _same(yours: np.ndarray, other: Any) -> bool:
    return yours.shape == np.shape(other) and np.allclose(yours, other, rtol=1e-5, atol=1e-12)


def _relations(part: Part, pairs: list[Pair]) -> Iterator[Finding]:
    if part.kind == "text":
        for words, tidy in TEXT_RELATIONS.items():
            if all(not first_difference(part, tidy(p.yours), tidy(p.expected)) for p in pairs):
                yield Finding("differs_only", about=words)
        return
    flat = np.concatenate([pair.yours.ravel() for pair in pairs])
    if flat.size > 2 and np.unique(flat).size == 1 and not np.isnan(flat[0]):
        yield Finding("constant", numbers=[float(flat[0])])
    if not np.isfinite(flat).any() or (flat.size < 2 and not (flat % 1).any()):
        return
    if all(
        p.yours.shape != p.expected.shape and _same(p.yours.ravel(), p.expected.ravel())
        for p in pairs
    ):
        yield Finding("shape_only")
    for words, relate in ARRAY_RELATIONS.items():
        has_axes = all(pair.expected.ndim for pair in pairs)
        if (has_axes or isinstance(relate, np.ufunc)) and all(
            pair.expected.size and _same(pair.yours, relate(pair.expected)) for pair in pairs
        ):
            yield Finding("related", about=words)
    if part.kind == "values" and all(p.yours.shape == p.expected.shape for p in pairs):
        yield from _constants("factor", pairs, np.divide, np.multiply)
        yield from _constants("offset", pairs, np.subtract, np.add)


def _constants(kind: str, pairs: list[Pair], undo: Any, apply: Any) -> Iterator[Finding]:
    """Whether one number, or one for each row or column, turns the right output into yours."""
    found = []
    for _, yours, expected in pairs:
        usable = np.isfinite(expected) & (expected != 0)
        number = undo(yours[usable], expected[usable])[:1].sum()
        if (
            usable.any()
            and np.isfinite(number)
            and number
            and _same(yours, apply(expected, number))
        ):
            found.append(float(number))
    if len(found) == len(pairs):
        is_chance = len(pairs) == 1 and np.unique(pairs[0].expected).size < 3
        if len(pairs) > 1 and np.allclose(found, found[0], rtol=1e-4):
            yield Finding(kind, numbers=found[:1])
        elif not is_chance and kind == "factor" and (size := _matching_size(pairs, found)):
            yield Finding("factor_size", input=size[0], about=size[1], numbers=[size[2]])
        elif all(np.unique(pair.expected).size > 2 for pair in pairs):
            yield Finding(f"{kind}_varies")
    elif all(pair.expected.ndim == 2 and min(pair.expected.shape) > 1 for pair in pairs):
        for unit, first in (("row", np.s_[:, :1]), ("column", np.s_[:1])):
            gaps = [undo(y[first], e[first]) for _, y, e in pairs]
            # Infinity, or a factor of 0, makes any numbers agree.
            if all(
                np.isfinite(gap).all()
                and (kind == "offset" or gap.all())
                and _same(y, apply(e, gap))
                for gap, (_, y, e) in zip(gaps, pairs, strict=True)
            ):
                yield Finding(f"{kind}_each", about=unit)


def _matching_size(pairs: list[Pair], factors: list[float]) -> tuple[str, str, int] | None:
    """An input whose value or size is the factor on each case, and 1 or -1 for times or over."""

    def sizes(case: Case) -> Iterator[tuple[tuple[str, str], float]]:
        for name, value in _named_inputs(case).items():
            shape = lengths(value)
            units = _SIZES[:1] if len(shape) == 1 else _SIZES[1:3]
            yield from (((name, unit), n) for unit, n in zip(units, shape, strict=False))
            if isinstance(value, int | float):
                yield (name, "value"), value

    tables = [dict(sizes(pair.case)) for pair in pairs]
    for key in sorted(tables[0], key=lambda key: key[1] != "length"):
        numbers = np.array([table.get(key, np.nan) for table in tables], dtype=float)
        for power in (1, -1):
            if np.allclose(factors, numbers**power, rtol=1e-4):
                return (*key, power)
    return None


def _places(part: Part, pairs: list[Pair]) -> Iterator[Finding]:
    if part.kind == "text":
        yield from _lengths([(lengths(p.yours), lengths(p.expected)) for p in pairs])
        return
    if any(pair.yours.shape != pair.expected.shape for pair in pairs):
        yield from _lengths([(p.yours.shape, p.expected.shape) for p in pairs])
        return
    masks = [wrong_entries(part, pair.case, pair.yours) for pair in pairs]
    yours = np.concatenate([pair.yours[mask] for pair, mask in zip(pairs, masks, strict=True)])
    expected = np.concatenate([p.expected[mask] for p, mask in zip(pairs, masks, strict=True)])
    if np.isneginf(expected).all() and np.isfinite(yours).all():
        yield Finding("finite", numbers=[float(yours[0])])
    if np.isneginf(expected).all() and np.isnan(yours).all():
        yield Finding("nan_for_infinity")
    if len({mask.ndim for mask in masks}) > 1 or not masks[0].ndim:
        return
    for axis in range(masks[0].ndim):
        lines: list[Any] = [
            np.moveaxis(mask, axis, 0).reshape(mask.shape[axis], -1).any(1) for mask in masks
        ]
        unit = _UNITS[min(axis, 2)] if masks[0].ndim > 1 else "entry"
        # Choices are often right by luck, so it takes several cases to make a pattern.
        if min(map(len, lines)) < 3 or (part.kind != "values" and len(lines) < 3):
            continue
        for end, index, rest in (("first", 0, np.s_[1:]), ("last", -1, np.s_[:-1])):
            if not any(line[rest].any() for line in lines):
                yield Finding("only_end", about=f"{end} {unit}")
            elif part.kind == "values" and all(
                not line[index] and line[rest].all() for line in lines
            ):
                yield Finding("all_but_end", about=f"{end} {unit}")
        if axis == 0 and (name := _repeated_in(pairs, lines)):
            yield Finding("only_repeats", input=name, about=unit)
    is_partly_right = part.kind == "values" and not all(mask.all() for mask in masks)
    if is_partly_right and yours.size > 2 and not yours.any():
        yield Finding("unfilled")


def _lengths(shapes: list[tuple[Any, Any]]) -> Iterator[Finding]:
    if any(len(yours) != len(expected) or not yours for yours, expected in shapes):
        return
    gaps = {tuple(np.subtract(yours, expected).tolist()) for yours, expected in shapes}
    if len(gaps) == 1 and sum(map(abs, gap := gaps.pop())) == 1:
        axis = int(np.flatnonzero(gap)[0])
        unit = _UNITS[min(axis, 2)] if len(gap) > 1 else "entry"
        yield Finding("one_off", about=unit, numbers=[gap[axis]])


def _repeated_in(pairs: list[Pair], lines: list[np.ndarray]) -> str:
    """An input of ids such that only the rows of ids that it repeats are wrong."""
    tables = [_named_inputs(pair.case) for pair in pairs]
    for name, value in tables[0].items():
        if isinstance(value, np.ndarray) and value.dtype.kind == "i" and len(pairs) > 1:
            counts = [Counter(np.ravel(table.get(name, [])).tolist()) for table in tables]
            rows = [
                (count, np.flatnonzero(line)) for count, line in zip(counts, lines, strict=True)
            ]
            has_single = any(1 in count.values() for count in counts)
            if has_single and all(count[i] > 1 for count, wrong in rows for i in wrong.tolist()):
                return name
    return ""


def outputs(attempt: FailedAttempt) -> Iterator[Finding]:
    """The one output that is wrong, or the end of a chain at which the trouble starts."""
    wrong = attempt.wrong_parts(attempt.failing)
    if len(wrong) == 1 < len(attempt.task.parts) and len(attempt.outcomes) == len(attempt.cases):
        yield Finding("only_output", wrong[0].name)
    part = wrong[0]
    returned = [(attempt.cases[i], attempt.outcomes[i].values) for i in attempt.failing]
    pairs = [Pair(case, got.get(part.name), case.expected[part.name]) for case, got in returned]
    if part.kind == "chain" and all(np.shape(p.yours) == p.expected.shape for p in pairs):
        end, index = ("last", -1) if part.order == "backwards" else ("first", 0)
        starts = [p.case.label for p in pairs if wrong_entries(part, p.case, p.yours)[index]]
        if starts:
            yield Finding("chain_start", part.name, case=starts[0], about=f"{end} entry")
        elif len(pairs) > 2:
            yield Finding("chain_step", part.name, about=f"{end} entry")


def kinds_of_case(attempt: FailedAttempt) -> Iterator[Finding]:
    """What the failing cases have that no passing one has."""
    failing, passing = attempt.failing, attempt.passing
    if not passing or len(attempt.outcomes) < len(attempt.cases):
        return
    inputs = list(map(_named_inputs, attempt.cases))
    # Where only odd cases pass, it is they that have something special.
    is_usual = any(not attempt.cases[i].edge for i in passing)
    kind, some, others = (
        ("only_when", failing, passing) if is_usual else ("only_right", passing, failing)
    )
    for words, has in FEATURES.items():
        for name in inputs[failing[0]]:
            if all(has(inputs[i].get(name)) for i in some) and not any(
                has(inputs[i].get(name)) for i in others
            ):
                yield Finding(kind, input=name, about=words)
    labels = list(dict.fromkeys(attempt.cases[i].label for i in failing))
    if len(labels) == 1 and all(attempt.cases[i].label != labels[0] for i in passing):
        yield Finding("only_case", case=labels[0])
    elif len(labels) == 2 and attempt.is_edge_only:
        yield Finding("only_cases", case=labels[0], about=labels[1])


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list | tuple):
        return [_each_string(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _letters(value: Any) -> Any:
    kept = _each_string(value, lambda text: "".join(c for c in text if c.isalnum() or c == " "))
    return [item for item in kept if item != ""] if isinstance(kept, list) else kept


def _magnitude(value: Any) -> float:
    is_floats = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return float(abs(value[np.isfinite(value)]).max(initial=0)) if is_floats else 0


def _repeats(value: Any) -> bool:
    is_ids = isinstance(value, np.ndarray) and value.dtype.kind == "i"
    items = value.ravel().tolist() if is_ids else value if isinstance(value, list) else []
    return len({*map(repr, items)}) < len(items)
