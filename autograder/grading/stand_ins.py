"""Answer for a student's earlier function with the correct one, from outside their process."""

from collections.abc import Sequence
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np

from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Lab
from autograder.sandbox.messages import pack, question, unpack
from autograder.sandbox.session import Answerer
from labkit.checking.codec import encode
from labkit.checking.text import NotText, as_text

SMALL = 512  # entries of an argument
SMALL_TEXT = 20_000  # its items and characters, if it is text
FORESEEN, FORESEEN_BYTES = 5000, 4000  # larger ones cost more to work out than to ask for


def stand_ins(lab: Lab, names: tuple[str, ...]) -> Answerer:
    return partial(_reply, lab, names)


def likely_replies(
    lab: Lab, exercise: Exercise, names: tuple[str, ...], cases: Sequence[dict[str, Any]]
) -> dict[bytes, bytes]:
    """The replies to what our own answer asks on these inputs. Most right ones ask just that."""
    replies: dict[bytes, bytes] = {}

    def ask(name: str, *args: Any, **kwargs: Any) -> Any:
        reply = _reply(lab, names, asked := question(name, args, kwargs))
        if len(asked) + len(reply) < FORESEEN_BYTES and len(replies) < FORESEEN:
            replies[asked] = reply
        return unpack(reply)["value"]

    answers = lab.answers_with(None)  # copies, so their globals can be changed
    functions = [answers[name] for name in exercise.task.functions]
    for function in functions:
        if isinstance(function, FunctionType):
            function.__globals__.update({name: partial(ask, name) for name in names})
    for inputs in cases:
        exercise.run(functions, inputs)
    return replies


def _reply(lab: Lab, names: tuple[str, ...], asked: bytes) -> bytes:
    call = unpack(asked)
    if call["ask"] not in names:
        raise LookupError
    answer = _answer(lab.exercises[call["ask"]], call["args"], call["kwargs"])
    try:
        return pack(answer)
    except TypeError:  # the answer returns something that isn't data
        return pack({})


def _answer(exercise: Exercise, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The value or the error. With neither, the student's own function keeps the job."""
    limits = _limits(exercise)
    if len(args) > len(limits) or not kwargs.keys() <= limits.keys():
        return {}
    try:
        given = dict(zip(limits, args, strict=False)) | kwargs
        inputs = {key: _plain(value, *limits[key]) for key, value in given.items()}
        with np.errstate(all="ignore"):
            return {"value": exercise.answers[0](**inputs)}
    except (OverflowError, NotText):
        return {}
    except Exception as error:
        return {"error": str(error)[:200]}


@cache
def _limits(exercise: Exercise) -> dict[str, tuple[int, bool]]:
    """How large each argument may be, and whether it holds arrays and numbers or else text.

    This work is done unconfined, so it has to stay small.
    """
    cases = suites.cases(exercise, suites.PUBLIC_SEED)
    limits = {}
    for key in dict.fromkeys(key for case in cases for key in case.inputs):
        values = [case.inputs[key] for case in cases if key in case.inputs]
        if all(map(_is_numeric, values)):
            limits[key] = max(SMALL, *(2 * getattr(value, "size", 0) for value in values)), True
        else:
            limits[key] = max(SMALL_TEXT, *(2 * len(encode(value)) for value in values)), False
    return limits


def _is_numeric(value: Any) -> bool:
    if isinstance(value, dict):
        return any(isinstance(inner, np.ndarray) for inner in value.values())
    return isinstance(value, np.ndarray | np.number | int | float)


def _plain(value: Any, limit: int, is_numeric: bool) -> Any:
    """The argument as the answer expects it. A function, which could be any, is never let by."""
    if not is_numeric:
        as_text(value, limit)
        return value
    if isinstance(value, dict):
        return {key: _plain(inner, limit, is_numeric) for key, inner in value.items()}
    array = np.asarray(value)
    if array.dtype == object or array.size > limit or max(array.shape, default=0) > limit:
        raise OverflowError
    if array.ndim:
        return array
    if array.dtype.kind == "i" and abs(array) > limit:  # a whole number may be a size
        raise OverflowError
    return array.item()
