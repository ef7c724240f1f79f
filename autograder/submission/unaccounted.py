"""What a student handed in that is neither ours, nor litter, nor the code of an answer.

A blank answer may be anywhere in it, so it earns an automatic 0 only if there is none.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.notebooks import lines_of
from autograder.submission.files import BOOKKEEPING
from autograder.submission.handout import Handout
from autograder.submission.program import Program
from autograder.submission.search import Candidate, Search, is_notebook, is_script
from autograder.submission.splitting import split_cell
from autograder.submission.statements import Statement

_NOBODYS_WORK = {*BOOKKEEPING, "blackboard-receipt.txt", "thumbs.db", "desktop.ini", "icon"}
_EMPTY_PAGE = re.compile(
    rb"(?i)(?>\s|&nbsp;|</?(?:!doctype|html|head|meta|body|div|p|br)\b[^<>]*+>)*+"
)
_COMMAND = re.compile(r"%|!pip\b")
# A run of comments or a string: the places in code where prose can be.
_REMARK = re.compile(r"#.*+(?>\s*+#.*+)*+|(\"{3}|'{3})(?s:.*?)(?:\1|\Z)|\"[^\"\n]*+\"?|'[^'\n]*+'?")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_SENTENCE_END = re.compile(r"[^\W\d][.!](?:[\s\"']|$)")
MAX_LABEL = 8  # words
_NEUTRAL = """a an the of to in on at by for from with over as and or is are it its this that each
one we i what want need add take then now here first last todo check noqa initialise compute loop
ignore divide print shape axis row column index inf nan"""
# These give a verdict or a reason, wherever else they are found.
_ARGUING = {"yes", "no", "not", "t", "because", "since", "so", "but", "why", "than"}


@dataclass(frozen=True, eq=False)
class OtherFile:
    path: PurePosixPath
    data: bytes  # empty if it was left out
    search: Search
    handouts: Sequence[Handout]  # the assignment's other notebooks

    @property
    def is_source(self) -> bool:
        return bool(self.data) and (
            is_notebook(self.path, self.data) or is_script(self.path, self.data)
        )

    @property
    def is_draft(self) -> bool:
        """A notebook or a script from before the one that is graded."""
        return self.is_source and self.path not in self.search.files.contents

    @cached_property
    def candidate(self) -> Candidate | None:
        return self.search.read(self.path) if self.is_source else None

    @cached_property
    def other_part(self) -> Handout | None:
        """The assignment's other handout, if this is the work on it."""
        for other in self.handouts:
            if self.path.name == f"{other.name}.ipynb":
                return other
        if (found := self.candidate) is None:
            return None
        likest = max([self.search.handout, *self.handouts], key=found.likeness)
        return None if likest is self.search.handout else likest

    @cached_property
    def is_other_lab(self) -> bool:
        found = self.candidate
        return bool(found and found.is_another_lab and not found.likeness(self.search.handout))


def other_files(
    search: Search, graded: Candidate, handouts: Sequence[Handout], ours: Mapping[str, bytes]
) -> list[OtherFile]:
    """The files, of any attempt, that may hold something of the student's. Copies count once."""
    written = {name: text.encode() for name, text in graded.program.files.items()}
    seen, found, ours = {search.contents[graded.path]}, {}, {**written, **ours}
    for path, data in search.contents.items():
        if data not in seen and not _is_accounted_for(path, data, ours):
            seen.add(data)
            found[path] = data
    found |= dict.fromkeys(search.files.skipped | search.set_aside.skipped, b"")
    return [OtherFile(path, data, search, handouts) for path, data in found.items()]


def _is_accounted_for(path: PurePosixPath, data: bytes, ours: Mapping[str, bytes]) -> bool:
    """Whether a file is litter, a receipt, empty, or one of ours that came back unchanged."""
    if path.name.lower().strip() in _NOBODYS_WORK or path.name.endswith("Zone.Identifier"):
        return True
    originals = [own for name, own in ours.items() if PurePosixPath(name).suffix == path.suffix]
    return bool(_EMPTY_PAGE.fullmatch(data)) or any(
        own.replace(b"\r", b"").strip() == data.replace(b"\r", b"").strip() for own in originals
    )


def new_lines(program: Program) -> dict[int, list[str]]:
    """By cell, the lines that aren't the handout's or part of the code that is graded."""
    answers, routine = _lines(_answer_code(program)), _lines(_routine_code(program))

    def is_code(line: str) -> bool:
        code, _, comment = map(str.strip, line.partition("#"))
        is_routine = line in routine or (code in routine and comment in program.handout.comments)
        return is_routine or line in answers or code in answers or bool(_COMMAND.match(line))

    found = {}
    for index, lines in program.typed.items():
        found[index] = [line for line in lines if not (index in program.sources and is_code(line))]
    return {index: lines for index, lines in found.items() if lines}


def remarks(program: Program) -> set[int]:
    """The cells of answers' code with a new comment or string that may answer a question.

    Only a label can't: a few words, all from that cell's code or from its own exercise.
    """
    handout, found = program.handout, set[int]()
    graded = {line for line in _lines(_answer_code(program)) if not handout.has_line(line)}
    for index, source in program.sources.items():
        place = program.places[index]
        is_answer = place is not None and handout.cells[place].is_answer
        if not is_answer and graded.isdisjoint(lines_of(source)):
            continue
        statements = split_cell(source)
        defined = [name for own in statements for name in own.binds & handout.stubs.keys()]
        place = handout.places.get(min(defined)) if defined else place
        code = [_REMARK.sub(" ", own.source) for own in statements if not own.is_broken]
        known = _stems(" ".join([_NEUTRAL, *code])) | _words_of_exercise(handout, place)
        texts = [match[0] for match in _REMARK.finditer(source)]
        texts += [line for own in statements if own.is_broken for line in lines_of(own.source)]
        for text in texts:
            new = " ".join(line for line in lines_of(text) if not _is_given(line, handout))
            if not _is_label(new, known):
                found.add(index)
    return found


def _is_given(line: str, handout: Handout) -> bool:
    bare = line.strip("#\"' ")
    forms = (line, bare, f'"""{bare}')
    return any(map(handout.has_line, forms)) or bare in handout.comments


def _is_label(text: str, known: set[str]) -> bool:
    words = _WORD.findall(text.lower())
    is_short = len(words) <= MAX_LABEL and not _SENTENCE_END.search(text)
    return is_short and _ARGUING.isdisjoint(words) and _stems(text) <= known


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in _WORD.findall(text.lower())}


@lru_cache(maxsize=64)
def _words_of_exercise(handout: Handout, place: int | None) -> set[str]:
    """Those of its unwritten code, and those around it that no written question uses."""
    if place is None:
        return set()
    cells = handout.cells
    around = " ".join(cell.source for cell in cells[max(0, place - 1) : place + 2])
    asked = [q.source for q, own in pairwise(cells) if own.is_answer and own.points is not None]
    return _stems(cells[place].source) | (_stems(around) - _stems(" ".join(asked)))


def _answer_code(program: Program) -> Iterator[Statement]:
    """What the tests need."""
    handout = program.handout
    tested = {use for test in handout.tests.values() for s in split_cell(test) for use in s.uses}
    for step in program.needed({*handout.stubs, *tested}, len(program.steps)):
        yield step.statement
    for text in program.files.values():
        yield from (s for s in split_cell(text) if s.is_import or s.binds & handout.stubs.keys())


def _routine_code(program: Program) -> Iterator[Statement]:
    """Imports, checks, and an experiment's own settings with other values."""
    for step in program.steps:
        statement = step.statement
        if statement.is_import or statement.checks:
            yield statement
        elif (
            statement.binds and step.cell >= 0 and (place := program.places[step.cell]) is not None
        ):
            given = split_cell(program.handout.cells[place].source)
            if step.is_given and any(own.binds == statement.binds for own in given):
                yield statement


def _lines(statements: Iterable[Statement]) -> set[str]:
    return {line for statement in statements for line in lines_of(statement.source)}
