"""How an exercise and a known mistake are declared."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from labkit.checking.cases import Case, Part, Task

Function = Callable[..., Any]
Draw = Callable[[np.random.Generator], Iterable[Case]]
F = TypeVar("F", bound=Function)


@dataclass(frozen=True)
class KnownMistake:
    """A wrong answer. `ways` holds each way of writing it that gives other outputs."""

    name: str
    cause: str
    hint: str
    function: Function
    ways: Sequence[Function]


@dataclass(frozen=True, eq=False)
class Exercise:
    task: Task
    points: float
    answers: Sequence[Function]
    draw: Draw
    # Names that give the right numbers without doing the exercise. Using one is flagged.
    shortcuts: Sequence[str] = ()
    mistakes: list[KnownMistake] = field(default_factory=list)

    @property
    def test_id(self) -> str:
        return f"test_{self.task.name}"


@dataclass(frozen=True, eq=False)
class Lab:
    name: str
    exercises: dict[str, Exercise] = field(default_factory=dict)

    @property
    def answers(self) -> dict[str, Function]:
        """Each function that students write, in the lab's order."""
        return {f.__name__: f for exercise in self.exercises.values() for f in exercise.answers}

    def earlier(self, exercise: Exercise) -> list[str]:
        """The functions that may be replaced by correct ones while this exercise is judged."""
        if exercise.task.driver:
            return []
        return list(itertools.takewhile(lambda name: name != exercise.task.name, self.answers))

    def exercise(
        self,
        answer: Function,
        *parts: Part,
        points: float,
        keyed: bool = False,
        shortcuts: Sequence[str] = (),
    ) -> Callable[[Draw], Draw]:
        """Declare an exercise, on the function that draws its cases."""
        task = Task(answer.__name__, parts, [answer.__name__], keyed)
        return self._adder(task, points, [answer], shortcuts)

    def end_to_end(
        self, name: str, driver: Function, answers: Sequence[Function], part: Part, points: float
    ) -> Callable[[Draw], Draw]:
        """Declare a test in which `driver`, from labkit, runs the student's own functions."""
        names = [answer.__name__ for answer in answers]
        task = Task(name, [part], names, driver=f"{driver.__module__}:{driver.__name__}")
        return self._adder(task, points, answers)

    def mistake(
        self, answer: Function, cause: str, hint: str, **vary: Sequence[Any]
    ) -> Callable[[F], F]:
        """Declare a known mistake. Its name is the function's, with dashes.

        `vary` lists values for the function's extra parameters, one way of writing it for each.
        """

        def add(function: F) -> F:
            ways = [
                partial(function, **dict(zip(vary, values, strict=True)))
                for values in itertools.product(*vary.values())
            ]
            known = KnownMistake(function.__name__.replace("_", "-"), cause, hint, function, ways)
            self.exercises[answer.__name__].mistakes.append(known)
            return function

        return add

    def _adder(
        self, task: Task, points: float, answers: Sequence[Function], shortcuts: Sequence[str] = ()
    ) -> Callable[[Draw], Draw]:
        def add(draw: Draw) -> Draw:
            self.exercises[task.name] = Exercise(task, points, answers, draw, shortcuts)
            return draw

        return add


def different_sizes(rng: np.random.Generator, count: int, low: int, high: int) -> list[int]:
    """Sizes from low to high that all differ, so that a swapped axis can't go unnoticed."""
    return [int(size) for size in rng.choice(np.arange(low, high + 1), count, replace=False)]
