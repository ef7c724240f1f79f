"""Answer for a student's earlier function with the correct one, from outside their process."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Lab
from autograder.sandbox.session import Answerer
from labkit.checking.codec import decode, encode

SMALL = 512  # entries of an argument
REMEMBERED_BYTES = 1500


def stand_ins(lab: Lab, names: tuple[str, ...]) -> Answerer:
    # Everyone whose table needs a stand-in asks it the same thousands of questions.
    return lambda line: (_remembered if len(line) < REMEMBERED_BYTES else _reply)(lab, names, line)


def _reply(lab: Lab, names: tuple[str, ...], line: bytes) -> bytes:
    question = decode(line)
    if question["ask"] not in names:
        raise LookupError
    return encode(_answer(lab.exercises[question["ask"]], question["args"], question["kwargs"]))


@lru_cache(maxsize=10_000)
def _remembered(lab: Lab, names: tuple[str, ...], line: bytes) -> bytes:
    if len(reply := _reply(lab, names, line)) > 10 * REMEMBERED_BYTES:
        raise OverflowError  # no exercise's answer is that much larger than its inputs
    return reply


def _answer(exercise: Exercise, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The value or the error. With neither, the student's own function keeps the job."""
    limits = _limits(exercise)
    if len(args) > len(limits) or not kwargs.keys() <= limits.keys():
        return {}
    try:
        given = dict(zip(limits, args, strict=False)) | kwargs
        inputs = {key: _plain(value, limits[key]) for key, value in given.items()}
        with np.errstate(all="ignore"):
            return {"value": exercise.answers[0](**inputs)}
    except OverflowError:
        return {}
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        return {"error": str(error)[:200]}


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
