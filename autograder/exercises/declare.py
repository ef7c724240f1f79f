"""How a lab, an exercise, a known mistake and a written question are declared."""

import hashlib
import importlib
import inspect
import itertools
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from autograder.errors import UserError
from autograder.exercises.importing import importing
from autograder.files import files_in
from labkit.checking.calling import call
from labkit.checking.cases import Case, Outcome, Part, Task
from labkit.checking.source import names_used

Function = Callable[..., Any]
Functions = dict[str, Function]
Draw = Callable[[np.random.Generator], Iterable[Case]]
F = TypeVar("F", bound=Function)

# The parts of a lab's folder that no score depends on. Each is loaded when it is first needed.
OPTIONAL_PARTS = (
    "alternatives",
    "experiments",
    "figures",
    "laws",
    "questions",
    "quiz",
    "simulation",
)


class Line(NamedTuple):
    """One line of a rubric."""

    points: float
    text: str


def full_marks(rubric: Mapping[str, Line]) -> float:
    """What a rubric's lines add up to. A deduction is no part of that."""
    return round(sum(max(0, line.points) for line in rubric.values()), 2)


@dataclass(frozen=True)
class Question:
    """A written question. Its texts are Markdown."""

    cell: str  # the grade id of its answer cell
    answer: str  # a model answer
    rubric: Mapping[str, Line]  # by a name that stays the same when a line is reworded
    notes: str = ""  # for the person who marks it
    outputs: Sequence[str] = ()  # the ids of the cells whose saved outputs it asks about

    @property
    def guide(self) -> str:
        rows = [f"| {line.points:g} | {line.text} |" for line in self.rubric.values()]
        table = "\n".join(["| Points | For |", "|--:|:--|", *rows])
        parts = [f"**Model answer.** {self.answer}", table, self.notes]
        return "\n\n".join(part.strip() for part in parts if part)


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
    points: float | None  # the test cell's are the ones that count; `verify` compares the two
    answers: Sequence[Function]
    draw: Draw
    # Names that give the right numbers without doing the exercise. Using one is flagged.
    shortcuts: Sequence[str] = ()
    driver: Function | None = None
    mistakes: list[KnownMistake] = field(default_factory=list)

    @property
    def test_id(self) -> str:
        return f"test_{self.task.name}"

    def run(self, functions: Sequence[Function], inputs: dict[str, Any]) -> Outcome:
        """Call the staff's own functions on one case, in this process."""
        if self.driver is None:
            return call(self.task, functions, inputs)
        # Not by its name: two labs' given code can have the same one.
        return call(replace(self.task, driver=""), [partial(self.driver, *functions)], inputs)


@dataclass(eq=False, kw_only=True, repr=False)
class Lab:
    """A lab's hidden half. Its folder's exercises.py makes one, called LAB."""

    corpus: Literal["none", "text", "tagged"] = "none"  # what its experiments run on
    position: int = 100  # labs are listed in this order
    exercises: dict[str, Exercise] = field(default_factory=dict)
    # The loader sets these.
    name: str = ""
    folder: Path = Path()
    given: Path = Path()  # the folder of its handout and given code
    package: str = ""  # the name that its folder was imported under

    def __repr__(self) -> str:
        return f"<lab {self.name}>"

    def modules(self, part: str) -> list[ModuleType]:
        """The file `part`.py, or the folder `part` and each file in it, or else nothing."""
        if not ((self.folder / f"{part}.py").is_file() or (self.folder / part).is_dir()):
            return []
        with importing(self.folder, self.given):
            module = importlib.import_module(f"{self.package}.{part}")
            inner = pkgutil.iter_modules(getattr(module, "__path__", ()), f"{module.__name__}.")
            return [module, *(importlib.import_module(found.name) for found in inner)]

    def declared(self, part: str, name: str) -> list[Any]:
        """The value of this name in each of a part's modules that has it."""
        return [vars(module)[name] for module in self.modules(part) if name in vars(module)]

    @property
    def questions(self) -> dict[str, Question]:
        return {q.cell: q for found in self.declared("questions", "QUESTIONS") for q in found}

    @property
    def alternatives(self) -> dict[str, list[Function]]:
        """Right answers in other styles than the lab's own, by exercise."""
        found = self.declared("alternatives", "ANSWERS")
        return {name: ways for answers in found for name, ways in answers.items()}

    @property
    def digest(self) -> str:
        """It changes with anything of this lab's that can change a score."""
        digest = hashlib.sha256()
        for path, data in files_in(self.folder).items():
            if path.partition("/")[0].removesuffix(".py") not in OPTIONAL_PARTS:
                digest.update(data.replace(b"\r\n", b"\n"))
        for exercise in self.exercises.values():
            digest.update(repr(exercise.task).encode())
            for function in (
                *exercise.answers,
                exercise.draw,
                *(m.function for m in exercise.mistakes),
            ):
                # It may be declared elsewhere, such as in a course's config.
                if not str(function.__module__).startswith(self.package):
                    digest.update(inspect.getsource(function).encode())
        return digest.hexdigest()

    @property
    def answers(self) -> Functions:
        """Each function that students write, in the lab's order."""
        return {f.__name__: f for exercise in self.exercises.values() for f in exercise.answers}

    @property
    def known_mistakes(self) -> dict[str, KnownMistake]:
        return {known.name: known for each in self.exercises.values() for known in each.mistakes}

    def answers_with(self, mistake: KnownMistake | None, way: int | None = None) -> Functions:
        """The answers, calling one another as in a notebook, with this mistake in its place.

        `way` picks one of the mistake's ways of being written.
        """
        answers, namespaces = self.answers, []
        for name, answer in answers.items():
            if isinstance(answer, FunctionType):
                namespaces.append(namespace := dict(answer.__globals__))
                parts = (answer.__code__, namespace, name, answer.__defaults__, answer.__closure__)
                answers[name] = rebound = FunctionType(*parts)
                rebound.__kwdefaults__ = answer.__kwdefaults__
        for name, exercise in self.exercises.items():
            if mistake and mistake in exercise.mistakes:
                answers[name] = mistake.function if way is None else mistake.ways[way]
        for namespace in namespaces:
            namespace.update(answers)
        return answers

    def functions_behind(self, *names: str) -> set[str]:
        """These functions, and all those that the lab's answers to them call."""
        answers, found, waiting = self.answers, set(), list(names)
        while waiting:
            if (name := waiting.pop()) in answers and name not in found:
                found.add(name)
                waiting += names_used(answers[name].__code__)
        return found

    def earlier(self, exercise: Exercise) -> list[str]:
        """The functions that may be replaced by correct ones while this exercise is judged."""
        if exercise.task.driver:
            return []
        return list(itertools.takewhile(lambda name: name != exercise.task.name, self.answers))

    def exercise(
        self,
        answer: Function,
        *parts: Part,
        points: float | None = None,
        keyed: bool = False,
        shortcuts: Sequence[str] = (),
    ) -> Callable[[Draw], Draw]:
        """Declare an exercise, on the function that draws its cases."""
        task = Task(answer.__name__, parts, [answer.__name__], keyed)
        return self._adder(task, points, [answer], shortcuts)

    def end_to_end(
        self,
        name: str,
        driver: Function,
        answers: Sequence[Function],
        part: Part,
        points: float | None = None,
    ) -> Callable[[Draw], Draw]:
        """Declare a test in which `driver`, which is given code, runs the student's functions."""
        names = [answer.__name__ for answer in answers]
        task = Task(name, [part], names, driver=f"{driver.__module__}:{driver.__name__}")
        return self._adder(task, points, answers, driver=driver)

    def mistake(
        self, answer: Function, cause: str, hint: str, **vary: Sequence[Any]
    ) -> Callable[[F], F]:
        """Declare a known mistake. Its name is the function's, with dashes.

        `vary` lists values for the function's extra parameters, one way of writing it for each.
        """

        if answer.__name__ not in self.exercises:
            raise UserError(f"{answer.__name__} has a known mistake, but isn't an exercise.")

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
        self,
        task: Task,
        points: float | None,
        answers: Sequence[Function],
        shortcuts: Sequence[str] = (),
        driver: Function | None = None,
    ) -> Callable[[Draw], Draw]:
        def add(draw: Draw) -> Draw:
            self.exercises[task.name] = Exercise(task, points, answers, draw, shortcuts, driver)
            return draw

        return add


def different_sizes(rng: np.random.Generator, count: int, low: int, high: int) -> list[int]:
    """Sizes from low to high that all differ, so that a swapped axis can't go unnoticed."""
    return [int(size) for size in rng.choice(np.arange(low, high + 1), count, replace=False)]
