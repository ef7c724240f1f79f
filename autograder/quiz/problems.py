"""A problem for paper, and what a lab's answers and known mistakes make of it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from autograder.exercises.declare import KnownMistake, Lab


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Any  # numbers or text, one for each row and column
    by_columns: bool = False  # it is filled a column at a time, not a row

    @cached_property
    def texts(self) -> list[list[str]]:
        cells = np.array(self.values, dtype=object).reshape(len(self.rows), len(self.columns))
        return [[c if isinstance(c, str) else written(c) for c in row] for row in cells.tolist()]


@dataclass(frozen=True, eq=False)
class Problem:
    text: str  # what to work out
    givens: Sequence[Table]
    # The tables to fill in, in order. Its argument has the lab's functions, perhaps with a bug.
    solve: Callable[[Any], Sequence[Table]]


class TableEntry(NamedTuple):
    table: int
    row: int
    column: int
    place: str  # as a person would name it
    text: str


def written(number: float) -> str:
    return _written(float(number))


@lru_cache(maxsize=4096)
def _written(number: float) -> str:
    return f"{round(number, 3) + 0:g}".replace("-", "−").replace("inf", "∞")


def solution(lab: Lab, problem: Problem, mistake: KnownMistake | None = None) -> Sequence[Table]:
    with np.errstate(all="ignore"):
        return problem.solve(_functions(lab, mistake.name if mistake else ""))


def entries(tables: Sequence[Table]) -> list[TableEntry]:
    """In the order in which they are worked out."""
    return list(map(TableEntry._make, _plain_entries(tables)))


def _plain_entries(tables: Sequence[Table]) -> list[tuple[int, int, int, str, str]]:
    """As plain tuples, which are quicker to make. Most are only compared."""
    return [
        (number, row, column, place, table.texts[row][column])
        for number, table in enumerate(tables)
        for row, column, place in _places(
            table.title, tuple(table.rows), tuple(table.columns), table.by_columns
        )
    ]


@lru_cache(maxsize=64)  # every mistake fills in the same tables
def _places(
    title: str, rows: tuple[str, ...], columns: tuple[str, ...], by_columns: bool
) -> list[tuple[int, int, str]]:
    places = []
    for row, column in itertools.product(range(len(rows)), range(len(columns))):
        names = ", ".join(filter(None, (rows[row], columns[column])))
        places.append((row, column, f"{title}[{names}]" if names else title))
    return sorted(places, key=lambda place: place[1]) if by_columns else places


@lru_cache(maxsize=4)  # each mistake is held against them
def right_entries(lab: Lab, problem: Problem) -> list[TableEntry]:
    return entries(solution(lab, problem))


def wrong_entries(lab: Lab, problem: Problem, mistake: KnownMistake) -> list[TableEntry]:
    """Where a program with this mistake differs. Nothing if it doesn't get as far as the tables."""
    right = right_entries(lab, problem)
    try:
        pairs = list(zip(_plain_entries(solution(lab, problem, mistake)), right, strict=True))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return []
    return [TableEntry(*wrong) for wrong, expected in pairs if wrong != expected]


@cache
def _functions(lab: Lab, mistake: str) -> SimpleNamespace:
    return SimpleNamespace(**lab.answers_with(lab.known_mistakes.get(mistake)))
