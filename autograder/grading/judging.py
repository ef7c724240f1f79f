"""The judge's questions about a run, each asked once for outcomes that many students share.

The sandbox gives the same object for the same reply. A weak reference to it is a quick key, and
keeps no output in memory.
"""

import weakref
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from autograder.exercises import suites
from autograder.exercises.declare import Exercise
from labkit.checking.cases import Outcome
from labkit.checking.compare import all_right
from labkit.checking.judge import Verdict, is_settled, judge

T = TypeVar("T")
Question = Callable[[Exercise, int, Sequence[Outcome]], T]


def _remembering(question: Question[T]) -> Question[T]:
    @lru_cache(maxsize=1024)
    def by_reference(exercise: Exercise, seed: int, *outcomes: Any) -> T:
        return question(exercise, seed, [outcome() for outcome in outcomes])

    return lambda exercise, seed, outcomes: by_reference(
        exercise, seed, *map(weakref.ref, outcomes)
    )


@_remembering
def verdict_on(exercise: Exercise, seed: int, outcomes: Sequence[Outcome]) -> Verdict:
    """On the public cases, and then on this seed's, if they were run."""
    public = suites.cases(exercise, suites.PUBLIC_SEED)
    cases = public + suites.cases(exercise, seed)
    mistakes = suites.mistakes(exercise, suites.PUBLIC_SEED, seed)
    return judge(exercise.task, cases[: len(outcomes)], outcomes, mistakes, public=len(public))


@_remembering
def needs_no_more_cases(exercise: Exercise, seed: int, outcomes: Sequence[Outcome]) -> bool:
    cases, mistakes = suites.cases(exercise, seed), suites.mistakes(exercise, seed)
    return is_settled(exercise.task, cases, outcomes, mistakes)


@_remembering
def is_worth_repeating(exercise: Exercise, seed: int, outcomes: Sequence[Outcome]) -> bool:
    """Whether any of this seed's cases went wrong, other than by running out of time."""
    return not all(
        all_right(exercise.task, case, outcome)
        or (outcome.failure and outcome.failure.limit == "time")
        for case, outcome in zip(suites.cases(exercise, seed), outcomes, strict=True)
    )
