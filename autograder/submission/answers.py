"""Find what a student wrote for each answer cell, wherever it has got to."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.notebooks import Cell, lines_of
from autograder.submission.program import Program
from autograder.submission.splitting import split_cell
from autograder.submission.unaccounted import OtherFile, new_lines, remarks

_MAY_BE_A_FUNCTION = re.compile(r"\b(?:def|lambda|return)\b|!\[|<img")  # or a picture of one


@dataclass(frozen=True)
class Answer:
    text: str  # empty if the handout's placeholder was left as it was
    cells: tuple[int, ...] = ()  # the submitted cells that it came from
    repair: str = ""
    doubt: str = ""  # why a person should look for it
    # Where else it may be. For code that is graded automatically, only if it is unwritten.
    other_cells: tuple[int, ...] = ()
    other_files: Mapping[str, bytes] = field(default_factory=dict)
    is_blank: bool = False


def find_answers(program: Program, files: Sequence[OtherFile] = ()) -> dict[int, Answer]:
    """The answer for each of the handout's answer cells, by its place."""
    graded = _Reading(program)
    readings: dict[OtherFile, _Reading] = {}

    def may_hold(file: OtherFile, place: int) -> bool:
        is_blank = graded.answers[place].is_blank
        if file.is_draft and not is_blank:
            return False
        if part := file.other_part:  # only its text outside its own answers can be this one's
            is_asked = is_blank and program.handout.cells[place].points is not None
            if is_asked and file.candidate and file not in readings:
                readings[file] = _Reading(Program(file.candidate.notebook.cells, part))
            return is_asked and file in readings and bool(readings[file].loose)
        if file.is_other_lab:
            return False
        if file.candidate is None:
            return True
        if file not in readings:
            readings[file] = _Reading(file.candidate.program, graded.lines)
        return readings[file].may_hold(place)

    answers = dict(graded.answers)
    for place, answer in answers.items():
        given = program.handout.cells[place]
        if answer.is_blank or given.points is not None:
            cells = graded.other_cells(place)
            found = {str(file.path): file.data for file in files if may_hold(file, place)}
            answer = dataclasses.replace(answer, other_cells=cells, other_files=found)
            answers[place] = _doubted(answer, given.grade_id)
    return answers


def _doubted(answer: Answer, name: str) -> Answer:
    where = [*answer.other_files, *(f"cell {index + 1}" for index in answer.other_cells)]
    if not (answer.is_blank and where) or answer.doubt:
        return answer
    listed = ", ".join(where[:3]) + (f" or {len(where) - 3} more" if where[3:] else "")
    return dataclasses.replace(answer, doubt=f"{name} is blank, but may be answered in {listed}")


class _Reading:
    """One notebook's answers, and the text in it that belongs to none of them."""

    def __init__(self, program: Program, known: frozenset[str] = frozenset()) -> None:
        """`known` are the graded notebook's lines, if this is another."""
        self.program, self.known = program, known
        handout = program.handout
        places = [place for place in handout.places.values() if handout.cells[place].is_answer]
        self.answers = {place: _answer(program, place) for place in places}

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset(line for cell in self.program.cells for line in lines_of(cell.source))

    def may_hold(self, place: int) -> bool:
        answer, handout = self.answers[place], self.program.handout
        if handout.cells[place].grade_id in handout.stubs and not answer.is_blank:
            return True
        is_new = any(line not in self.known for line in lines_of(answer.text))
        return is_new or bool(self.other_cells(place))

    def other_cells(self, place: int) -> tuple[int, ...]:
        """The cells that may hold this answer, though they aren't its own. The nearest is first."""
        program, answer = self.program, self.answers[place]
        own = program.cells_at(place) or answer.cells
        if program.handout.cells[place].points is None:
            below = {index for start in own for index in _new_cells_after(program, start, True)}
            found = {
                index
                for index, text in self.loose.items()
                if index in own or index in below or _MAY_BE_A_FUNCTION.search(text)
            }
        else:
            shared = [*self._written, *self._remarked] if answer.is_blank else []
            found = {*self.loose, *shared}.difference(answer.cells)
        start = min(own, default=0)
        return tuple(sorted(found, key=lambda index: (index < start, index)))

    @cached_property
    def loose(self) -> dict[int, str]:
        """By cell, the new text that is in no answer."""
        program, claimed = self.program, set[int]()
        for place, answer in self.answers.items():
            if program.handout.cells[place].grade_id not in program.handout.stubs:
                # Text below an answer's own cell is only taken to belong to it.
                claimed.update(program.cells_at(place) or answer.cells[:1])
        texts = {i: self._unknown(lines) for i, lines in new_lines(program).items()}
        return {index: text for index, text in texts.items() if text and index not in claimed}

    @cached_property
    def _remarked(self) -> list[int]:
        """The cells of code whose comments or strings may be a written answer."""
        return [index for index in remarks(self.program) if self._typed.get(index)]

    @cached_property
    def _written(self) -> list[int]:
        """The cells of the written answers. Only a reader can tell which questions one answers."""
        given = self.program.handout.cells
        return [
            index
            for place, answer in self.answers.items()
            if given[place].kind != "code" or given[place].points is not None
            for index in answer.cells
            if not answer.is_blank and self._typed.get(index)
        ]

    @cached_property
    def _typed(self) -> dict[int, str]:
        return {index: self._unknown(lines) for index, lines in self.program.typed.items()}

    def _unknown(self, lines: list[str]) -> str:
        return "\n".join(line for line in lines if line not in self.known)


def _answer(program: Program, place: int) -> Answer:
    handout = program.handout
    given, own = handout.cells[place], program.cells_at(place)
    name = given.grade_id
    filled = [index for index in own if not _is_placeholder(program, index, given)]
    if name in handout.stubs:
        return _function(program, name, own, filled)
    lost = f"the answer to {name} can't be found"
    if given.kind == "code":
        text = _joined(program, filled)
        return Answer(text, tuple(own), doubt="" if own else lost, is_blank=not text)

    # Prose that is new, between the question and whatever of the handout comes next, is an answer.
    question = _question(program, place)
    new = {index for start in [*own, *question] for index in _new_cells_after(program, start)}
    after = sorted(index for index in new if _is_prose(program, index))
    strays = [index for index in after if not _is_placeholder(program, index, given)]
    pieces = [_added_to_question(program, place, index) for index in question]
    text = "\n\n".join(filter(None, [*pieces, _joined(program, sorted([*filled, *strays]))]))
    repair = f"{name} was found outside its cell" if text and not filled else ""
    if len(filled) > 1:
        repair = f"{name} is in {len(filled)} cells"
    doubt = "" if text or own or after else lost
    return Answer(text, (*own, *after), repair, doubt, is_blank=not text)


def _is_placeholder(program: Program, index: int, given: Cell) -> bool:
    lines = lines_of(program.cells[index].source)
    return lines == lines_of(given.source) or all(map(program.handout.had_line, lines))


def _function(program: Program, name: str, own: list[int], filled: list[int]) -> Answer:
    definitions = program.definitions(name)
    defining = sorted({step.cell for step in definitions})
    texts = [program.sources.get(i, program.cells[i].source) for i in sorted({*filled, *defining})]
    texts += [step.statement.source for step in definitions if step.is_from_file]
    repair = doubt = ""
    if len(own) > 1:
        repair = f"the cell for {name} appears {len(own)} times"
    elif defining and defining != own and any(cell.grade_id for cell in program.cells):
        repair = f"{name} was found by its name, in cell {', '.join(str(i + 1) for i in defining)}"
    if not program.writes(name) and any(
        s.cell in own and "def " in s.statement.source for s in program.steps
    ):
        doubt = f"the cell for {name} holds a function of another name"
    text = "\n\n".join(dict.fromkeys(texts))
    is_blank = all(step.statement.is_unfinished for step in definitions)
    return Answer(text, (*own, *defining), repair, doubt, is_blank=is_blank)


def _is_prose(program: Program, index: int) -> bool:
    """Text, or a code cell with nothing to run: comments, a string, or words that aren't Python."""
    cell = program.cells[index]
    if cell.kind != "code":
        return index not in program.sources and bool(cell.source.strip())
    return bool(cell.source.strip()) and all(
        statement.is_text or (statement.is_broken and not statement.binds)
        for statement in split_cell(cell.source)
    )


def _joined(program: Program, cells: list[int]) -> str:
    return "\n\n".join(dict.fromkeys(program.cells[index].source for index in cells))


def _question(program: Program, place: int) -> list[int]:
    """The submitted cells that hold the question above this answer."""
    asked = program.handout.cells[place - 1]
    if not place or asked.kind != "markdown" or asked.is_answer:
        return []
    start = asked.source.strip()
    # Other cells of the handout may start in the same way, as "Question 10" does "Question 1".
    alike = {p for p, given in enumerate(program.handout.cells) if given.source.startswith(start)}
    return [
        index
        for index, (cell, own) in enumerate(zip(program.cells, program.places, strict=True))
        if own == place - 1 or (start and own not in alike and cell.source.startswith(start))
    ]


def _added_to_question(program: Program, place: int, index: int) -> str:
    """The lines that were typed into the question's own cell, or merged into it."""
    handout = program.handout
    given = {*handout.cells[place - 1].source.split("\n"), handout.cells[place].source}
    given = set(map(str.strip, given))
    lines = program.cells[index].source.split("\n")
    added = [line for line in lines if line.strip() not in given and not handout.had_line(line)]
    return "\n".join(added).strip()


def _new_cells_after(program: Program, start: int, past_prose: bool = False) -> list[int]:
    """Those down to the handout's next cell or, with `past_prose`, to its next cell of code."""
    found = []
    for index in range(start + 1, len(program.cells)):
        if (place := program.places[index]) is None:
            found.append(index)
        elif not past_prose or program.handout.cells[place].kind == "code":
            break
    return found
