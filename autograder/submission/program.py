"""A notebook's code as one list of statements, and the part of it that an answer needs.

Running only that part is what makes grading quick, and why a scratch cell that crashes, loops or
trains for minutes costs nothing.
"""

import bisect
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.submission.handout import Handout
from autograder.submission.notebook import Cell
from autograder.submission.statements import Statement, parse, split_cell, written_file

MAX_PIECES = 5
_STARTS_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]")


@dataclass(frozen=True, eq=False)
class Step:
    """A statement, where it stands in one notebook."""

    statement: Statement
    cell: int  # -1 for what the handout supplies
    is_given: bool  # one of the handout's own, or in one of its experiment cells


class Program:
    def __init__(self, cells: Sequence[Cell], handout: Handout) -> None:
        self.cells, self.handout = cells, handout
        self.places = [handout.place_of(cell) for cell in cells]
        self.repairs: list[str] = []
        self.sources = self._rejoined(self._code())  # by the index of the cell
        self.files = dict(filter(None, map(written_file, self.sources.values())))

        # The handout's imports and stubs come first, so that a deleted first cell does no harm
        # and a stub pasted further down overrides nothing.
        self.steps = [
            Step(statement, -1, True)
            for statement in handout.statements
            if handout.lab and (statement.is_import or statement.is_stub)
        ]
        given = {statement.source for statement in handout.statements}
        for index, source in self.sources.items():
            place = self.places[index]
            is_experiment = place is not None and handout.is_experiment(place)
            self.steps += [
                Step(statement, index, is_experiment or statement.source in given)
                for statement in split_cell(source)
                if not (statement.is_stub and statement.binds <= handout.stubs.keys())
            ]
        self._order = {step: position for position, step in enumerate(self.steps)}
        self._touching = _by_name(self.steps)

    def writes(self, name: str) -> list[Step]:
        """The student's statements that may define this name."""
        steps = {
            step
            for key in (name, "*")
            for step in self._touching[key]
            if key in step.statement.binds
        }
        return self._in_order(step for step in steps if step.cell >= 0)

    def definitions(self, name: str) -> list[Step]:
        """The student's statements that define it as a function."""
        pattern = re.compile(rf"^\s*(?:def\s+{name}\b|{name}\s*=\s*lambda\b)", re.MULTILINE)
        return [step for step in self.writes(name) if pattern.search(step.statement.source)]

    def end_of_cell(self, cell: int) -> int:
        return bisect.bisect(self.steps, cell, key=lambda step: step.cell)

    def checkpoints(self, exercise: str, functions: Sequence[str]) -> list[int]:
        """Where an answer may show that it works: at its check, and at the notebook's end."""
        written = [self.writes(name) for name in functions]
        first = max((self._order[steps[0]] for steps in written if steps), default=0)
        place = self.handout.places.get(f"test_{exercise}")
        checks = [
            i for i, s in enumerate(self.steps) if s.statement.checks == exercise and i > first
        ]
        in_test_cell = [i for i in checks if self.places[self.steps[i].cell] == place]
        edited_tests = [self.end_of_cell(i) for i, own in enumerate(self.places) if own == place]
        # With its check gone, the place where it would have stood is just below the answer.
        answers = [step.cell for name in functions for step in self.definitions(name)]
        marked = [cell for cell in answers if self.cells[cell].grade_id in functions]
        below = [self.end_of_cell(max(marked or answers))] if answers else []
        found = in_test_cell or [i for i in edited_tests if i > first] or checks or below
        return [*found[-2:], len(self.steps)]

    def needed(self, names: Iterable[str], before: int) -> tuple[Step, ...]:
        """The statements above a point that define or change these names, or what those use."""
        waiting, seen, chosen = {*names, "*"}, set(), set()
        while waiting:
            seen.add(name := waiting.pop())
            for step in self._touching[name]:
                if self._order[step] < before and step not in chosen:
                    chosen.add(step)
                    waiting |= step.statement.uses - seen
        return tuple(self._in_order(chosen))

    def all_own(self, names: Iterable[str], before: int) -> tuple[Step, ...]:
        """`needed`, and everything else that the student wrote above that point."""
        own = {s for s in self.steps[:before] if not s.is_given and not s.statement.checks}
        names = {*names}.union(*(step.statement.uses for step in own))
        return tuple(self._in_order(own.union(self.needed(names, before))))

    def _in_order(self, steps: Iterable[Step]) -> list[Step]:
        return sorted(steps, key=self._order.__getitem__)

    def _code(self) -> dict[int, str]:
        code = {i: cell.source for i, cell in enumerate(self.cells) if cell.kind == "code"}
        written = {name for source in code.values() for name in self._answers_in(source)}
        for index, cell in enumerate(self.cells):
            place = self.places[index]
            was_code = place is not None and self.handout.cells[place].kind == "code"
            if cell.kind == "code" or (place is not None and not was_code):
                continue
            # An old attempt parked in a raw cell stays parked if a code cell has a new one.
            answers = self._answers_in(cell.source) if "def " in cell.source else set()
            if answers - written or (was_code and not answers):
                code[index] = cell.source
                self.repairs.append(f"cell {index + 1} is {cell.kind}, and was run as code")
        return dict(sorted(code.items()))

    def _answers_in(self, source: str) -> set[str]:
        statements = [s for s in split_cell(source) if not s.is_stub and not s.is_broken]
        return {name for s in statements for name in s.binds if name in self.handout.stubs}

    def _rejoined(self, code: dict[int, str]) -> dict[int, str]:
        """Put a function that was split over several cells together again."""
        joined, waiting = {}, list(code)
        while waiting:
            index, *rest = waiting[:MAX_PIECES]
            joined[index], count = code[index], 0
            if rest and (_STARTS_INDENTED.match(code[rest[0]]) or _is_unfinished(code[index])):
                count = _pieces_after(code[index], [code[i] for i in rest])
            if count:
                joined[index] = "\n".join(code[i] for i in waiting[: count + 1])
                self.repairs.append(f"cells {index + 1} to {rest[count - 1] + 1} were joined")
            del waiting[: count + 1]
        return joined


def _by_name(steps: list[Step]) -> dict[str, list[Step]]:
    """For each name, the statements that define it or may change it."""
    imported = {name for step in steps if step.statement.is_import for name in step.statement.binds}
    touching = defaultdict(list)
    for step in steps:
        statement = step.statement
        # `table.update(...)` may change `table`, but `np.zeros(...)` doesn't change numpy.
        for name in statement.binds | statement.alters | (statement.calls_on - imported):
            touching[name].append(step)
    return touching


def _is_unfinished(source: str) -> bool:
    return any(statement.is_broken for statement in split_cell(source))


def _pieces_after(first: str, rest: list[str]) -> int:
    """How many of the following cells make sense only as the rest of the first."""
    best, whole = 0, first
    for count, piece in enumerate(rest, start=1):
        was_open = isinstance(parse(whole), Exception)
        if not (was_open or _STARTS_INDENTED.match(piece)):
            break
        whole += "\n" + piece
        if not isinstance(parse(whole), Exception) and (was_open or not _stands_alone(piece)):
            best = count
    return best


def _stands_alone(piece: str) -> bool:
    try:
        compile(textwrap.dedent(piece), "<cell>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # such as a `return` outside any function
    return True
