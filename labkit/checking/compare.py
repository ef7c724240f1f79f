"""Which entries of an output are wrong, and whether two outputs make the same mistake."""

import numpy as np

from labkit.checking.cases import Case, Outcome, Part, Task


def is_right(part: Part, case: Case, outcome: Outcome) -> bool:
    yours = outcome.values.get(part.name)
    if yours is None or yours.shape != case.expected[part.name].shape:
        return False
    return not wrong_entries(part, case, yours).any()


def all_right(task: Task, case: Case, outcome: Outcome) -> bool:
    return all(is_right(part, case, outcome) for part in task.parts)


def wrong_entries(part: Part, case: Case, yours: np.ndarray) -> np.ndarray:
    """A mask over an output that has the expected shape."""
    if part.kind == "values":
        return ~close(part, yours, case.expected[part.name])
    assert case.pointers is not None
    is_tag = (yours >= 0) & (yours < case.pointers.shape[-1]) & (yours == np.floor(yours))
    tags = np.where(is_tag, yours, 0).astype(int)
    if part.kind == "pointers":
        best = np.take_along_axis(case.pointers, tags[..., None], axis=-1)[..., 0]
        return ~((is_tag & best) | _meaningless(case))
    assert case.ends is not None
    leads_on = case.pointers[tags[1:], np.arange(1, len(tags)), tags[:-1]]
    return ~(is_tag & np.append(leads_on, case.ends[tags[-1]]))


def close(part: Part, yours: np.ndarray, expected: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        near = abs(yours - expected) <= part.atol + part.rtol * abs(expected)
    return np.where(np.isfinite(expected), near, yours == expected)


def same_outcome(task: Task, case: Case, yours: Outcome, known: Outcome) -> bool:
    """Whether `yours` is `known`, apart from what may differ between two ways of writing it."""
    if yours.failure or known.failure:
        return bool(yours.failure and known.failure and yours.failure.kind == known.failure.kind)
    if yours.values.keys() != known.values.keys():
        return False
    return all(
        _same_part(part, case, yours, known) for part in task.parts if part.name in known.values
    )


def _same_part(part: Part, case: Case, yours: Outcome, known: Outcome) -> bool:
    mine, theirs, expected = (o[part.name] for o in (yours.values, known.values, case.expected))
    if mine.shape != theirs.shape:
        return False
    if part.kind == "values":
        # An overflow ends in inf or in NaN depending on the order of the operations.
        blown_up = ~np.isfinite(mine) & ~np.isfinite(theirs)
        if mine.shape == expected.shape:
            blown_up &= (mine != expected) & (theirs != expected)
        return bool((close(part, mine, theirs) | blown_up).all())
    if case.ties or (is_right(part, case, yours) and is_right(part, case, known)):
        return True
    same = mine == theirs
    if part.kind == "pointers":
        for scores in known.values.values():
            if scores.shape == same.shape:
                same |= ~np.isfinite(scores)
        if same.shape == expected.shape:
            same |= _meaningless(case)
        elif same.shape == expected.shape[::-1]:
            same |= _meaningless(case).T
    return bool(same.all())


def _meaningless(case: Case) -> np.ndarray:
    """The cells whose pointer may be anything: the first column, and cells of -inf."""
    assert case.pointers is not None
    return np.asarray(case.pointers.all(axis=-1))
