"""Read a notebook, asking as little of it as possible: a list of cells with text in them.

nbformat would reject much that students really hand in, and takes a second to import.
"""

import codecs
import json
from dataclasses import dataclass, field
from typing import Any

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


@dataclass(frozen=True, eq=False)
class Notebook:
    cells: list[Cell]
    repairs: list[str]


def read_notebook(data: bytes) -> Notebook:
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text.strip():
        raise Unreadable("the file is empty")
    try:
        content = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise Unreadable(_diagnosis(text)) from None
    if not isinstance(content, dict) or not isinstance(content.get("cells"), list):
        raise Unreadable("it is not a notebook")
    if len(content["cells"]) > MAX_CELLS:
        raise Unreadable(f"it is past the limit of {MAX_CELLS:,} cells")
    cells = [read_cell(cell) for cell in content["cells"] if isinstance(cell, dict)]
    if (
        sum(len(cell.source) for cell in cells if cell.kind == "code" or "def " in cell.source)
        > MAX_CODE
    ):
        raise Unreadable(f"it is past the limit of {MAX_CODE:,} characters of code")
    marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return Notebook(cells, ["the file starts with a byte-order mark"] if marked else [])


def read_cell(cell: dict[str, Any]) -> Cell:
    kind = cell.get("cell_type")
    outputs = cell.get("outputs")
    if isinstance(pasted := cell.get("attachments"), dict) and pasted:
        outputs = [{"data": picture} for picture in pasted.values()]
    # Colab keeps a cell's id in its metadata.
    cell_id = cell.get("id") or _inside(cell, "metadata", "id")
    return Cell(
        kind if kind in ("markdown", "raw") else "code",
        as_text(cell.get("source")).replace("\r\n", "\n").replace("\r", "\n"),
        as_text(cell_id),
        as_text(_inside(cell, "metadata", "nbgrader", "grade_id")),
        [output for output in outputs if isinstance(output, dict)]
        if isinstance(outputs, list)
        else [],
    )


def as_text(value: object) -> str:
    """A notebook's text field, which is a string or a list of lines. Anything else is nothing."""
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair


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
