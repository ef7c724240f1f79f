"""What grading notes about a notebook for `nlplab similar`, which then needn't read it again."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import deflate

from autograder.notebooks import Cell, as_text, lines_of
from autograder.submission.program import Program

MAX_CELLS, MAX_SOURCE, MAX_PRINTED = 30, 1000, 200_000
# Jupyter's and Colab's ids. Other tools number the cells, the same way for everyone.
_RANDOM_ID = re.compile(
    r"(?!0000)[0-9a-f]{8}(-[0-9a-f-]{27})?|(?=.*[a-z])(?=.*[A-Z])(?!(?i:cell))[\w-]{12}"
)


@dataclass(frozen=True)
class Traces:
    digest: str  # of the file's bytes
    # Each cell that the student added: its kind, its text, and any random id with its place.
    added: Sequence[Sequence[str]] = field(default_factory=list)
    printed: Sequence[str] = field(default_factory=list)  # answers' lines that are in an output


def traces_of(data: bytes, program: Program, answers: Iterable[str]) -> Traces:
    lines = [line for answer in answers for line in lines_of(answer) if " " in line]
    printed = _printed(program.cells) if lines else ""
    code = "\n".join(cell.source for cell in program.cells if cell.kind == "code")
    pasted = [line for line in lines if " ".join(line.strip("#>`").split()) in printed]
    return Traces(
        _digest(data, program) if data else "",
        list(_added(program))[:MAX_CELLS],
        [line for line in pasted if line not in code],  # a student may print their own answer
    )


def _digest(data: bytes, program: Program) -> str:
    """A checksum will do for the pictures, which are most of the file."""
    text = "".join(cell.source for cell in program.cells)
    return hashlib.sha256(f"{deflate.crc32(data)} {len(data)} {text}".encode()).hexdigest()[:16]


def _added(program: Program) -> Iterator[list[str]]:
    above = -1
    for cell, place in zip(program.cells, program.places, strict=True):
        if place is not None:
            above = place
        elif not (lines := lines_of(cell.source)) or not all(map(program.handout.has_line, lines)):
            # In a large class, two ids of eight digits can agree by chance. Their places won't too.
            random_id = f"{cell.id} {above}" if _RANDOM_ID.fullmatch(cell.id) else ""
            yield [cell.kind, cell.source[:MAX_SOURCE], random_id]


def _printed(cells: Sequence[Cell]) -> str:
    """The text of the saved outputs, with single spaces."""
    texts = [
        output.get("text")
        or (isinstance(data := output.get("data"), dict) and data.get("text/plain"))
        for cell in cells
        for output in cell.outputs
    ]
    return " ".join(" ".join(map(as_text, texts))[:MAX_PRINTED].split())
