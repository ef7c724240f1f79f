"""The notebook as it was released, and which of its cells each submitted cell is."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.notebooks import Cell, cells_of, line_digest, lines_of, stated
from autograder.submission.splitting import split_cell
from autograder.submission.statements import Statement


@dataclass(frozen=True, eq=False)
class Handout:
    name: str  # nbgrader's notebook id
    content: dict[str, Any]  # the released notebook's JSON
    points: dict[str, float]  # by grade id, from the gradebook
    tests: dict[str, str]  # the source of each test cell, hidden tests included
    lab: str = ""  # the lab whose exercises it holds, if any

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of(self.content)

    @cached_property
    def statements(self) -> list[Statement]:
        code = [cell for cell in self.cells if cell.kind == "code"]
        return [statement for cell in code for statement in split_cell(cell.source)]

    @cached_property
    def stubs(self) -> dict[str, Statement]:
        """The unwritten functions, by name."""
        return {min(stub.binds): stub for stub in self.statements if stub.is_stub}

    @cached_property
    def places(self) -> dict[str, int]:
        """The index of each cell that has a grade id."""
        return {cell.grade_id: index for index, cell in enumerate(self.cells) if cell.grade_id}

    def place_of(self, cell: Cell) -> int | None:
        """The index of the cell that this one came from: by grade id, by id, or by its text."""
        for clue in _clues(cell):
            if clue in self._known:
                return self._known[clue]
        return None

    def place_of_line(self, line: str) -> int | None:
        """The index of the only cell of prose that has this line."""
        places = self._lines.get(line.strip(), ())
        prose = [place for place in places if self.cells[place].kind != "code"]
        return prose[0] if len(prose) == 1 else None

    def is_in_cell(self, line: str, place: int | None) -> bool:
        return place in self._lines.get(line.strip(), ())

    def has_cell(self, source: str) -> bool:
        return ("text", source.strip()) in self._known

    def is_as_released(self, source: str, place: int) -> bool:
        """Whether every line is this cell's, in this release or an earlier one."""
        lines = lines_of(source)
        return bool(lines) and all(self.is_in_cell(x, place) or self.had_line(x) for x in lines)

    def has_line(self, line: str) -> bool:
        return line.strip() in self._lines or self.had_line(line)

    def had_line(self, line: str) -> bool:
        """Whether an earlier release had this line, and it has been reworded since."""
        return bool(self._reworded) and line_digest(line) in self._reworded

    @cached_property
    def comments(self) -> set[str]:
        return {line.partition("#")[2].strip() for line in self._lines}

    @cached_property
    def _reworded(self) -> set[str]:
        return set(stated(self.content, "reworded").split())

    @cached_property
    def _lines(self) -> dict[str, set[int]]:
        places = defaultdict(set)
        for place, cell in enumerate(self.cells):
            for line in lines_of(cell.source):
                places[line].add(place)
        return dict(places)

    @cached_property
    def _known(self) -> dict[tuple[str, str], int]:
        clues = [(clue, index) for index, cell in enumerate(self.cells) for clue in _clues(cell)]
        counts = Counter(clue for clue, _ in clues)
        return {clue: index for clue, index in clues if clue[1] and counts[clue] == 1}


def _clues(cell: Cell) -> list[tuple[str, str]]:
    return [("grade", cell.grade_id), ("id", cell.id), ("text", cell.source.strip())]
