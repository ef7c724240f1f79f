"""The one reader of notebooks, and of nbgrader's and our own metadata in them.

It asks as little as possible: a list of cells with text in them. nbformat would reject much that
students really hand in, and takes a second to import.
"""

import codecs
import copy
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.errors import UserError

Json = dict[str, Any]

MAX_CELLS = 2000
MAX_CODE = 500_000


class Unreadable(Exception):
    """There is nothing here that can be graded. The message gives the cause."""


@dataclass(frozen=True, eq=False)
class Cell:
    kind: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""
    grade_id: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list)  # or the pictures pasted into it
    # The rest is read only from the staff's notebooks: a student's metadata decides nothing.
    is_answer: bool = False
    is_task: bool = False
    is_locked: bool = False
    is_experiment: bool = False
    points: float | None = None  # None if it isn't graded

    @property
    def is_test(self) -> bool:
        is_by_hand = self.is_answer or self.is_task
        return self.kind == "code" and self.points is not None and not is_by_hand


@dataclass(frozen=True, eq=False)
class Notebook:
    cells: list[Cell]
    repairs: list[str]
    content: Json


def load_notebook(path: Path) -> Json:
    """One of the staff's notebooks."""
    try:
        return read_notebook(path.read_bytes()).content
    except Unreadable as cause:
        raise UserError(f"{path} can't be read: {cause}.") from None


def dump_notebook(content: Json) -> bytes:
    return f"{json.dumps(content, indent=1, ensure_ascii=False)}\n".encode()


def read_notebook(data: bytes) -> Notebook:
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text or text.isspace():
        raise Unreadable("the file is empty")
    try:
        content = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise Unreadable(_diagnosis(text)) from None
    if not isinstance(content, dict) or not isinstance(content.get("cells"), list):
        raise Unreadable("it is not a notebook")
    check_size(len(content["cells"]), 0)
    cells = [read_cell(cell) for cell in content["cells"] if isinstance(cell, dict)]
    check_size(0, sum(len(c.source) for c in cells if c.kind == "code" or "def " in c.source))
    marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return Notebook(cells, ["the file starts with a byte-order mark"] if marked else [], content)


def check_size(cells: int, code: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(f"it is past the limit of {MAX_CELLS:,} cells")
    if code > MAX_CODE:
        raise Unreadable(f"it is past the limit of {MAX_CODE:,} characters of code")


def read_cell(cell: dict[str, Any]) -> Cell:
    kind = cell.get("cell_type")
    outputs = cell.get("outputs")
    if isinstance(pasted := cell.get("attachments"), dict) and pasted:
        outputs = [{"data": picture, "name": name} for name, picture in pasted.items()]
    # Colab keeps a cell's id in its metadata.
    cell_id = cell.get("id") or _inside(cell, "metadata", "id")
    return Cell(
        kind if kind in ("markdown", "raw") else "code",
        as_text(cell.get("source")).replace("\r\n", "\n").replace("\r", "\n"),
        as_text(cell_id),
        _grade_id(cell),
        [output for output in outputs if isinstance(output, dict)]
        if isinstance(outputs, list)
        else [],
    )


def cells_of(content: Json) -> list[Cell]:
    """The cells of one of the staff's notebooks, with their parts in the grading."""
    cells = []
    for cell in content["cells"]:
        marks = _inside(cell, "metadata", "nbgrader")
        marks = marks if isinstance(marks, dict) else {}
        is_graded = marks.get("grade") or marks.get("task")
        cells.append(
            replace(
                read_cell(cell),
                is_answer=bool(marks.get("solution")),
                is_task=bool(marks.get("task")),
                is_locked=bool(marks.get("locked")),
                is_experiment="experiment" in cell.get("metadata", {}).get("tags", ()),
                points=marks.get("points", 0) if is_graded else None,
            )
        )
    return cells


def is_prose_answer(cell: Json) -> bool:
    """Far quicker to tell than the cell is to read."""
    is_answer = _inside(cell, "metadata", "nbgrader", "solution")
    return bool(is_answer) and cell.get("cell_type") != "code"


def points_in(content: Json) -> dict[str, float]:
    return {cell.grade_id: cell.points for cell in cells_of(content) if cell.points is not None}


def answers_in(content: Json) -> dict[str, str]:
    """The text of each answer cell, by grade id. In a handout, these are the stubs."""
    return {cell.grade_id: cell.source for cell in cells_of(content) if cell.is_answer}


def filled(content: Json, texts: Mapping[str, str]) -> Json:
    """A copy with these texts, by grade id, in its cells."""
    content = copy.deepcopy(content)
    for cell in content["cells"]:
        cell["source"] = texts.get(_grade_id(cell), cell["source"])
    return content


def set_points(content: Json, points: Mapping[str, float]) -> None:
    for cell in content["cells"]:
        if (name := _grade_id(cell)) in points:
            cell["metadata"]["nbgrader"]["points"] = points[name]


def stated(content: Json, fact: str) -> str:
    """What a notebook's metadata says of it: its `lab`, or the `version` that released it."""
    return as_text(_inside(content, "metadata", "nlplab", fact))


def state(content: Json, **facts: str) -> None:
    metadata = content.setdefault("metadata", {})
    metadata["nlplab"] = {**metadata.get("nlplab", {}), **facts}


def lines_of(text: str) -> list[str]:
    """The lines that hold anything, without the spaces around them."""
    return list(filter(None, map(str.strip, text.split("\n"))))


def remember_wording(content: Json, earlier: Json) -> None:
    """State which lines of an earlier release are gone: in a student's copy, they aren't theirs."""
    now, before = (
        {line for cell in cells_of(each) for line in lines_of(cell.source)}
        for each in (content, earlier)
    )
    if gone := {*stated(earlier, "reworded").split(), *map(line_digest, before - now)}:
        state(content, reworded=" ".join(sorted(gone)))


def line_digest(line: str) -> str:
    """Stands for the line, which may have been withdrawn because it gave an answer away."""
    return hashlib.sha256(line.strip().encode()).hexdigest()[:12]


def _grade_id(cell: Json) -> str:
    return as_text(_inside(cell, "metadata", "nbgrader", "grade_id"))


def as_text(value: object) -> str:
    """A notebook's text field, which is a string or a list of lines. Anything else is nothing."""
    text = raw_text(value)
    # JSON can hold half a surrogate pair.
    return text if text.isascii() else text.encode(errors="replace").decode()


def raw_text(value: object) -> str:
    """`as_text`, for a large field of which only a part is kept. That part needs `as_text`."""
    if isinstance(value, list):
        value = "".join([piece for piece in value if isinstance(piece, str)])
    return value if isinstance(value, str) else ""


def _inside(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _diagnosis(text: str) -> str:
    if text.startswith("%PDF"):
        return "it is a PDF, not a notebook"
    if text.lstrip().startswith("<"):
        return "it is a web page, not a notebook"
    if not text.lstrip().startswith("{"):
        return "it is not a notebook"
    if "\n<<<<<<< " in text:
        return "it holds an unresolved merge conflict"
    return "the file is damaged" if '"nbformat"' in text[-200:] else "the file is cut short"
