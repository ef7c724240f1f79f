"""A lab's notebook as JSON: which lab it is, its points, and the text of its answer cells."""

import copy
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.bundled import HANDOUTS
from autograder.exercises import LABS
from autograder.exercises.declare import Lab

Notebook = dict[str, Any]

# Stock nbgrader refuses to release a notebook with this line in it.
_GUARD = re.compile(r"\A<!-- BEGIN SOLUTION guard.*?-->\s*")
_POINTS_TABLE = "<!-- points table -->"


def bundled_notebook(lab: str) -> Notebook:
    return json.loads((HANDOUTS / lab / f"{lab}.ipynb").read_bytes())


def lab_of(cells: list[Any]) -> Lab | None:
    """The lab whose tests these cells hold, whatever the assignment is called."""
    if not any("labkit" in "".join(cell["source"]) for cell in cells):
        return None
    graded = points_in({"cells": cells})
    for lab in LABS.values():
        if any(exercise.test_id in graded for exercise in lab.exercises.values()):
            return lab
    return None


def points_in(notebook: Notebook) -> dict[str, float]:
    return {
        m["grade_id"]: m["points"] for m, _ in _marked(notebook) if m.get("grade") or m.get("task")
    }


def answers_in(notebook: Notebook) -> dict[str, str]:
    """The text of each answer cell, by grade id. In a handout, these are the stubs."""
    return {
        m["grade_id"]: "".join(cell["source"]) for m, cell in _marked(notebook) if m.get("solution")
    }


def filled(notebook: Notebook, texts: Mapping[str, str]) -> Notebook:
    """A copy with these texts, by grade id, in its cells."""
    notebook = copy.deepcopy(notebook)
    for marks, cell in _marked(notebook):
        cell["source"] = texts.get(marks["grade_id"], cell["source"])
    return notebook


def prepare(notebook: Notebook, points: Mapping[str, float]) -> None:
    """Give a lab's source notebook these points and a table of them all, and take its guard off."""
    for marks, _ in _marked(notebook):
        if marks["grade_id"] in points:
            marks["points"] = points[marks["grade_id"]]
    table = _table(points_in(notebook))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = _GUARD.sub("", "".join(cell["source"])).replace(_POINTS_TABLE, table)


def _table(points: Mapping[str, float]) -> str:
    rows = {f"`{n.removeprefix('test_')}`": p for n, p in points.items() if not n.startswith("q_")}
    rows["written answers"] = sum(p for name, p in points.items() if name.startswith("q_"))
    lines = [f"| {name} | {f'{p:g}' if p else 'optional'} |" for name, p in rows.items()]
    return "\n".join(
        ["| Part | Points |", "|:--|--:|", *lines, f"| **total** | **{sum(rows.values()):g}** |"]
    )


def _marked(notebook: Notebook) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for cell in notebook["cells"]:
        if "grade_id" in (marks := cell["metadata"].get("nbgrader", {})):
            yield marks, cell
