"""Turn an exercise into data: inputs, reference outputs, and the outputs of known mistakes."""

import dataclasses
import zlib
from collections.abc import Iterator
from functools import cache

import numpy as np

from autograder.exercises.declare import Exercise
from labkit.checking.calling import call
from labkit.checking.cases import Case, Mistake, Suite

PUBLIC_SEED = 0


@cache
def cases(exercise: Exercise, seed: int) -> list[Case]:
    rng = np.random.default_rng([seed, zlib.crc32(exercise.task.name.encode())])
    return [_with_reference(exercise, case) for case in exercise.draw(rng)]


@cache
def mistakes(exercise: Exercise, *seeds: int) -> list[Mistake]:
    """Each way of making each known mistake, with its outcomes on the cases of these seeds."""
    drawn = [case for seed in seeds for case in cases(exercise, seed)]
    return [
        Mistake(
            known.name,
            known.cause,
            known.hint,
            [call(exercise.task, [way], c.inputs) for c in drawn],
        )
        for known in exercise.mistakes
        for way in known.ways
    ]


def lazy_mistakes(exercise: Exercise, *seeds: int) -> Iterator[Mistake]:
    """`mistakes`, worked out only if the judge gets as far as asking."""
    yield from mistakes(exercise, *seeds)


def public_suite(exercise: Exercise, points: float) -> Suite:
    return Suite(
        exercise.task, points, cases(exercise, PUBLIC_SEED), mistakes(exercise, PUBLIC_SEED)
    )


def _with_reference(exercise: Exercise, case: Case) -> Case:
    outcome = call(exercise.task, exercise.answers, case.inputs)
    if outcome.failure or outcome.unusable:
        problem = outcome.failure or outcome.unusable
        raise RuntimeError(f"the answer to {exercise.task.name} fails on {case.label!r}: {problem}")
    return dataclasses.replace(case, expected=outcome.values)
