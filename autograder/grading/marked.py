"""The notebook that a TA marks: the handout, holding the student's work and our verdicts.

It is built from the handout, so every graded cell is there exactly once. The formgrader shows it
unsanitised, so nothing of the student's gets in except as plain text or a PNG.
"""

import base64
import binascii
import html
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from autograder.grading.results import Mark
from autograder.submission.answers import Answer
from autograder.submission.handout import Handout
from autograder.submission.notebook import Cell, as_text
from autograder.submission.program import Program
from labkit.checking.show import verdict_html

Json = dict[str, Any]

MAX_TEXT = 10_000  # characters of one output
MAX_SOURCE = 50_000
MAX_PICTURE = 1_000_000  # characters of base64
MAX_OUTPUTS = 4_000_000  # all that one notebook keeps
MAX_OUTPUTS_IN_CELL = 20
# If the config fails to load, stock nbgrader would put this notebook's hidden tests into feedback.
# It stops first, on looking for this empty cell in the gradebook, and its error gives the name.
_NO_STOCK_FEEDBACK = {
    "cell_type": "raw",
    "source": "",
    "metadata": {
        "nbgrader": {
            **dict.fromkeys(("grade", "locked", "task"), False),
            "solution": True,
            "schema_version": 3,
            "grade_id": "nbgrader_config_did_not_load_nlplab",
        }
    },
}
_PNG = b"\x89PNG\r\n\x1a\n"
_ESCAPES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


def marked_notebook(
    handout: Handout,
    program: Program | None,
    answers: Mapping[int, Answer],
    marks: Sequence[Mark],
    notes: Sequence[str],
) -> Json:
    """`program` is None if the submission couldn't be read."""
    saved = _SavedOutputs()
    by_cell = {mark.cell: mark for mark in marks}
    edited, added = _own_cells(handout, program, answers) if program else ({}, {})
    cells = (
        [_prose("\n".join(["Notes from the autograder:", *(f"• {n}" for n in notes)]))]
        if notes
        else []
    )
    cells += [_own(cell, saved) for cell in added.get(-1, [])]
    for place, given in enumerate(handout.content["cells"]):
        cell, grade_id = dict(given), handout.cells[place].grade_id
        if place in answers and answers[place].text:
            text = answers[place].text[:MAX_SOURCE]
            cell["source"] = text if cell["cell_type"] == "code" else _as_plain(text)
            if program and cell["cell_type"] == "code":
                cell["outputs"] = saved.keep([program.cells[i] for i in answers[place].cells[:1]])
        elif grade_id in handout.tests:
            cell["source"] = handout.tests[grade_id]
            cell["outputs"] = _verdict(by_cell[grade_id])
        elif place in edited:
            cell |= {
                "source": edited[place].source[:MAX_SOURCE],
                "outputs": saved.keep([edited[place]]),
            }
        cells += [cell, *(_own(extra, saved) for extra in added.get(place, []))]
    if any(
        test != handout.cells[handout.places[name]].source for name, test in handout.tests.items()
    ):
        cells.append(_NO_STOCK_FEEDBACK)
    cells = [{"id": f"submitted-{number}", **cell} for number, cell in enumerate(cells)]
    return {**handout.content, "nbformat_minor": 5, "cells": cells}


def _own_cells(
    handout: Handout, program: Program, answers: Mapping[int, Answer]
) -> tuple[dict[int, Cell], dict[int, list[Cell]]]:
    """The student's copy of each given code cell, and the cells they added after each place."""
    shown = {index for answer in answers.values() for index in answer.cells}
    edited: dict[int, Cell] = {}
    added, last = defaultdict(list), -1
    for index, (cell, place) in enumerate(zip(program.cells, program.places, strict=True)):
        last = last if place is None else place
        if index in shown or not cell.source.strip():
            continue
        if place is None:
            added[last].append(cell)
        elif handout.cells[place].kind == "code" and not handout.marks(place).get("grade"):
            if edited.setdefault(place, cell) is not cell:
                added[last].append(cell)
        elif cell.source.strip() != handout.cells[place].source.strip():
            added[last].append(cell)
    return edited, added


def _own(cell: Cell, saved: "_SavedOutputs") -> Json:
    source = cell.source[:MAX_SOURCE]
    if cell.kind != "code":
        return _prose(source)
    outputs = saved.keep([cell])
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": outputs,
        "execution_count": None,
    }


def _prose(text: str) -> Json:
    return {"cell_type": "markdown", "metadata": {}, "source": _as_plain(text)}


def _as_plain(text: str) -> str:
    """Markdown that shows the text exactly, with no HTML, link or formula in it taking effect."""
    style = "white-space:pre-wrap;word-break:normal;font:inherit;margin:0;background:none"
    return f'<pre style="{style}">{html.escape(text, quote=False)}</pre>'


def _verdict(mark: Mark) -> list[Json]:
    if mark.verdict is None:
        return []
    score = f"{mark.score:g} of {mark.points:g} points"
    shown = {"text/plain": str(mark.verdict), "text/html": verdict_html(mark.verdict, score, None)}
    # The last value is the score, as nbgrader's own tools read a test cell.
    value = {"data": {"text/plain": f"{mark.score:g}"}, "metadata": {}, "execution_count": None}
    return [_display(shown), {"output_type": "execute_result", **value}]


def _display(data: Json) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": {}}


class _SavedOutputs:
    """Copies the text and PNG outputs that a student saved, until the notebook's room runs out."""

    def __init__(self) -> None:
        self.room = MAX_OUTPUTS

    def keep(self, cells: list[Cell]) -> list[Json]:
        outputs = [output for cell in cells for output in cell.outputs if isinstance(output, dict)]
        kept, was_cut = [], len(outputs) > MAX_OUTPUTS_IN_CELL
        for output in outputs[:MAX_OUTPUTS_IN_CELL]:
            kind, content = _content(output)
            most = min(self.room, MAX_TEXT if kind == "text/plain" else MAX_PICTURE)
            was_cut |= len(content) > most
            if content := content[:most] if kind == "text/plain" or len(content) <= most else "":
                self.room -= len(content)
                kept.append(_display({kind: content}))
        label = f"[Output as submitted, not rerun{'; cut for size' if was_cut else ''}]"
        return (
            [{"output_type": "stream", "name": "stdout", "text": label}, *kept] if outputs else []
        )


def _content(output: Json) -> tuple[str, str]:
    data = output.get("data") if isinstance(output.get("data"), dict) else {}
    assert isinstance(data, dict)
    try:
        png = base64.b64decode(as_text(data.get("image/png")).encode())
    except binascii.Error:
        png = b""
    if png.startswith(_PNG):
        return "image/png", base64.b64encode(png).decode()
    error = f"{as_text(output.get('ename'))}: {as_text(output.get('evalue'))}".strip(": ")
    text = as_text(output.get("text")) or as_text(data.get("text/plain")) or error
    return "text/plain", _ESCAPES.sub("", text[: 2 * MAX_TEXT])
