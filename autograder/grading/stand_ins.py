"""Answer for a student's earlier function with the correct one, from outside their process."""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Lab
from autograder.sandbox.session import Answerer

SMALL = 512


def stand_ins(lab: Lab, names: Collection[str]) -> Answerer:
    def answer(name: str, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        if name not in names:
            raise LookupError(name)
        exercise = lab.exercises[name]
        limits = _limits(exercise)
        if len(args) > len(limits) or not kwargs.keys() <= limits.keys():
            return {}  # the student's own function has other parameters, so it keeps the job
        try:
            given = dict(zip(limits, args, strict=False)) | kwargs
            inputs = {key: _plain(value, limits[key]) for key, value in given.items()}
            with np.errstate(all="ignore"):
                return {"value": exercise.answers[0](**inputs)}
        except OverflowError:
            return {}
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            return {"error": str(error)[:200]}

    return answer


@cache
def _limits(exercise: Exercise) -> dict[str, int]:
    """How large each argument may be: this work is done unconfined, so it has to stay small."""
    cases = suites.cases(exercise, suites.PUBLIC_SEED)
    return {
        key: max(SMALL, *(2 * getattr(case.inputs[key], "size", 0) for case in cases))
        for key in cases[0].inputs
    }


def _plain(value: Any, limit: int) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner, limit) for key, inner in value.items()}
    array = np.asarray(value)
    if array.dtype == object or array.size > limit or max(array.shape, default=0) > limit:
        raise OverflowError
    if array.ndim:
        return array
    if array.dtype.kind == "i" and abs(array) > limit:  # a whole number may be a size
        raise OverflowError
    return array.item()
