"""A notebook's code as one list of statements, and the part of it that an answer needs.

Running only that part is what makes grading quick, and why a scratch cell that crashes, loops or
trains for minutes costs nothing.
"""

import bisect
import builtins
import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath

from autograder.notebooks import MAX_CODE, Cell, Unreadable, lines_of, read_notebook
from autograder.submission.code_cells import code_of
from autograder.submission.handout import Handout
from autograder.submission.magics import written_files
from autograder.submission.splitting import MAX_PARSED, split_cell
from autograder.submission.statements import ANY_NAME, Statement, names_in

MAX_CHECKS = 5
MAX_RUNS = 5  # of other notebooks, by `%run`


@dataclass(frozen=True, eq=False)
class Step:
    """A statement, where it stands in one notebook."""

    statement: Statement
    cell: int  # -1 for what the handout supplies
    is_given: bool  # one of the handout's own, or in one of its experiment cells
    is_from_file: bool = False  # it is in another notebook, which this cell runs


class Program:
    def __init__(
        self, cells: Sequence[Cell], handout: Handout, beside: Mapping[str, bytes] | None = None
    ) -> None:
        """`beside` holds the files in the notebook's folder, by their paths from there."""
        self.cells, self.handout, self.beside = cells, handout, beside or {}
        self._runs_left = MAX_RUNS
        self.places = [handout.place_of(cell) for cell in cells]
        self.sources, self.repairs = code_of(cells, handout, self.beside)
        self.files = written_files(self.sources.values())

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
            is_experiment = place is not None and handout.cells[place].is_experiment
            self.steps += [
                Step(statement, index, is_experiment or statement.source in given, is_from_file)
                for statement, is_from_file in self._statements(source)
                if not (statement.is_stub and statement.binds <= handout.stubs.keys())
            ]
        self._order = {step: position for position, step in enumerate(self.steps)}
        self._touching = _by_name(self.steps)

    def _statements(
        self, source: str, is_from_file: bool = False
    ) -> Iterator[tuple[Statement, bool]]:
        """A cell's statements, with those of any notebook that it runs in their place."""
        for statement in split_cell(source):
            cells = self._notebook(statement.runs) if statement.runs else []
            if ANY_NAME in statement.binds and not statement.is_import:
                statement = dataclasses.replace(statement, uses=statement.uses | self._in_scripts)
            if not (cells and statement.source.startswith("get_ipython")):
                yield statement, is_from_file
            for cell in cells:
                yield from self._statements(cell.source, True) if cell.kind == "code" else ()

    @cached_property
    def _in_scripts(self) -> frozenset[str]:
        """The notebook's names that a file may use when it is run in the notebook's namespace."""
        scripts = [data for name, data in self.beside.items() if name.endswith(".py")]
        text = b"\n".join(scripts)[:MAX_CODE].decode(errors="replace")
        return names_in("\n".join([text, *self.files.values()]))

    def _notebook(self, path: str) -> list[Cell]:
        """Found by its name, since the path is that of the student's own computer."""
        name = PureWindowsPath(path).name
        found = [key for key in [path, *self.beside] if key.rpartition("/")[2] == name]
        data = next((self.beside[key] for key in found if key in self.beside), b"")
        self._runs_left -= 1
        try:
            return read_notebook(data).cells if self._runs_left >= 0 else []
        except Unreadable:
            return []

    @cached_property
    def typed(self) -> dict[int, list[str]]:
        """For each cell that isn't as it was released, the lines that aren't the handout's."""
        return {
            index: [line for line in lines_of(cell.source) if not self.handout.has_line(line)]
            for index, cell in enumerate(self.cells)
            if not self.handout.has_cell(cell.source)
        }

    @property
    def too_long(self) -> list[int]:
        """The cells that had to be read in pieces, some of which made no sense by themselves."""
        broken = {step.cell for step in self.steps if step.statement.is_broken}
        return [i for i, source in self.sources.items() if i in broken and len(source) > MAX_PARSED]

    def writes(self, name: str) -> list[Step]:
        """The student's statements that may define this name."""
        steps = {
            step
            for key in (name, ANY_NAME)
            for step in self._touching[key]
            if key in step.statement.binds
        }
        return self._in_order(step for step in steps if step.cell >= 0)

    def definitions(self, name: str) -> list[Step]:
        """The student's statements that define it as a function."""
        pattern = re.compile(rf"^[ \t]*+(?:def +{name}\b|{name} *= *lambda\b)", re.MULTILINE)
        return [step for step in self.writes(name) if pattern.search(step.statement.source)]

    def cells_at(self, place: int) -> list[int]:
        """The submitted cells that came from the handout's cell at this place."""
        return [index for index, own in enumerate(self.places) if own == place]

    def end_of_cell(self, cell: int) -> int:
        return bisect.bisect(self.steps, cell, key=lambda step: step.cell)

    def checkpoints(self, exercise: str, functions: Sequence[str]) -> list[int]:
        """Where an answer may show that it works: at its check, and at the notebook's end."""
        written = [self.writes(name) for name in functions]
        first = max((self._order[steps[0]] for steps in written if steps), default=0)
        place = self.handout.places[f"test_{exercise}"]
        checks = [
            i for i, s in enumerate(self.steps) if s.statement.checks == exercise and i > first
        ]
        in_test_cell = [i for i in checks if self.places[self.steps[i].cell] == place]
        edited_tests = [self.end_of_cell(index) for index in self.cells_at(place)]
        # With its check gone, the place where it would have stood is just below the answer.
        answers = [step.cell for name in functions for step in self.definitions(name)]
        marked = [cell for cell in answers if self.cells[cell].grade_id in functions]
        below = [self.end_of_cell(max(marked or answers))] if answers else []
        found = in_test_cell or [i for i in edited_tests if i > first] or checks or below
        return [*found[:MAX_CHECKS], len(self.steps)]

    def needed(self, names: Iterable[str], before: int) -> tuple[Step, ...]:
        """The statements above a point that define or change these names, or what those use."""
        waiting, seen, chosen = {*names, ANY_NAME}, set(), set()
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


def _by_name(steps: list[Step]) -> dict[str, list[Step]]:
    """For each name, the statements that define it or may change it."""
    imported = {name for step in steps if step.statement.is_import for name in step.statement.binds}
    unbound = vars(builtins).keys() - {name for step in steps for name in step.statement.binds}
    constant, touching = imported | unbound, defaultdict(list)
    for step in steps:
        statement = step.statement
        # `table.update(...)` may change `table`, but `np.zeros(...)` doesn't change numpy.
        for name in statement.binds | statement.alters | (statement.calls_on - constant):
            touching[name].append(step)
        if statement.sets_up and not step.is_given:
            touching[ANY_NAME].append(step)
    return touching
