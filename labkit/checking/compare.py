"""Which entries of an output are wrong, and whether two outputs make the same mistake."""

import numpy as np

from labkit.checking.cases import Case, Failure, Outcome, Part, Task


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
        return ~close(part, yours, _nearest_right(part, case, yours))
    assert case.pointers is not None
    is_tag = (yours >= 0) & (yours < case.pointers.shape[-1]) & (yours == np.floor(yours))
    tags = np.where(is_tag, yours, 0).astype(int)
    if part.kind == "pointers":
        best = np.take_along_axis(case.pointers, tags[..., None], axis=-1)[..., 0]
        return ~((is_tag & best) | _meaningless(case))
    assert case.ends is not None
    leads_on = case.pointers[tags[1:], np.arange(1, len(tags)), tags[:-1]]
    return ~(is_tag & np.append(leads_on, case.ends[tags[-1]]))


def _nearest_right(part: Part, case: Case, yours: np.ndarray) -> np.ndarray:
    """The expected values. Entries that `ends` marks as tied may split their total in any way."""
    expected = case.expected[part.name]
    if case.ends is None:
        return expected
    tied = np.where(case.ends, yours, 0)
    is_split = (tied >= 0).all() and close(part, tied.sum(), expected[case.ends].sum())
    return np.where(case.ends, yours, expected) if is_split else expected


def close(part: Part, yours: np.ndarray, expected: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        near = abs(yours - expected) <= part.atol + part.rtol * abs(expected)
    return np.where(np.isfinite(expected), near, yours == expected)


def same_outcome(task: Task, case: Case, yours: Outcome, known: Outcome) -> bool:
    """Whether `yours` is `known`, apart from what may differ between two ways of writing it."""
    if yours.failure or known.failure:
        if not (yours.failure and known.failure):
            return False
        return symptom(yours.failure) == symptom(known.failure)
    if yours.values.keys() != known.values.keys():
        return False
    return all(
        _same_part(part, case, yours, known) for part in task.parts if part.name in known.values
    )


def symptom(failure: Failure) -> str:
    """The kind of error, with nothing of the code that raised it."""
    error, _, message = failure.message.partition(": ")
    if failure.kind != "raised":
        return failure.kind
    if message.startswith(("math domain error", "expected a positive input")):  # by Python version
        return "log of zero"
    # A loop raises IndexError where broadcasting raises ValueError, so those count as one.
    return "bad shape" if error in ("IndexError", "ValueError", "AxisError") else error


def _same_part(part: Part, case: Case, yours: Outcome, known: Outcome) -> bool:
    mine, theirs, expected = (o[part.name] for o in (yours.values, known.values, case.expected))
    if mine.shape != theirs.shape:
        return False
    if part.kind == "values":
        # An overflow ends in inf or in NaN depending on the order of the operations.
        blown_up = ~np.isfinite(mine) & ~np.isfinite(theirs)
        if mine.shape == expected.shape:
            # A running best passes over a NaN, which `max` returns, and so may stay at -inf.
            passed_over = np.isnan(theirs) & (mine.ndim > 0)
            blown_up &= ((mine != expected) & (theirs != expected)) | passed_over
        same = close(part, mine, theirs) | blown_up
        return bool(same.all()) or (case.ends is not None and _both_right(part, case, yours, known))
    if case.ties or _both_right(part, case, yours, known):
        return True
    # A pointer that the mistake never sets is -1 there, and in yours whatever you began with.
    same = (mine == theirs) | ((theirs == -1) & ~(mine > 0))
    if part.kind == "pointers":
        for scores in known.values.values():
            if scores.shape == same.shape:
                same |= ~np.isfinite(scores)
        if same.ndim == 2 and len(same) == len(expected):
            same[:, :1] = True  # even in a table of the wrong length
        if same.shape == expected.shape:
            same |= _meaningless(case)
        if same.shape == expected.shape[::-1]:
            same |= _meaningless(case).T
    return bool(same.all())


def _both_right(part: Part, case: Case, yours: Outcome, known: Outcome) -> bool:
    return is_right(part, case, yours) and is_right(part, case, known)


def _meaningless(case: Case) -> np.ndarray:
    """The cells whose pointer may be anything: the first column, and cells of -inf."""
    assert case.pointers is not None
    return np.asarray(case.pointers.all(axis=-1))
