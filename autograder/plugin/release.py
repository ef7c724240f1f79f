"""`nbgrader generate_assignment`: a lab keeps its TODO cells, and gets labkit and a zip."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor

from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.exercises.declare import Lab
from autograder.plugin.settings import NlpLab
from autograder.plugin.state import course_seed
from autograder.student_kit import student_kit
from autograder.submission.statements import split_cell

Resources = dict[str, Any]

# Stock nbgrader copies this into each submission before it runs anything, and then rejects the
# notebook, because a kernel needs a display name. So it can't run or mark a lab, and it says why.
NO_STOCK_KERNEL = {"name": "nbgrader_config.py did not load nlplab"}
# Stock nbgrader refuses to release a notebook with this line in it.
_GUARD = re.compile(r"\A<!-- BEGIN SOLUTION guard.*?-->\s*")
POINTS_TABLE = "<!-- points table -->"


def lab_of(cells: list[Any]) -> Lab | None:
    """The lab whose tests these cells hold, whatever the assignment is called."""
    ids = {cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells}
    sources = "".join("".join(cell["source"]) for cell in cells)
    for lab in LABS.values():
        if "labkit" in sources and any(e.test_id in ids for e in lab.exercises.values()):
            return lab
    return None


def prepare(notebook: NotebookNode, lab: Lab, settings: NlpLab) -> None:
    """Give a lab's source notebook the course's points, and take its guard off."""
    points, rows = settings.points_of(lab), []
    for cell in filter(utils.is_grade, notebook.cells):
        marks = cell.metadata.nbgrader
        marks.points = points.get(marks.grade_id, marks.points)
        is_test = marks.grade_id.startswith("test_")
        name = f"`{marks.grade_id.removeprefix('test_')}`" if is_test else "written answers"
        rows.append((name, marks.points))
    totals = {
        name: sum(p for other, p in rows if other == name)
        for name, _ in sorted(rows, key=lambda row: row[0] == "written answers")
    }
    table = ["| Part | Points |", "|:--|--:|"]
    table += [f"| {name} | {f'{p:g}' if p else 'optional'} |" for name, p in totals.items()]
    table += [f"| **total** | **{sum(totals.values()):g}** |"]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _GUARD.sub("", cell.source).replace(POINTS_TABLE, "\n".join(table))


class PrepareLab(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        if lab := lab_of(nb.cells):
            resources["lab"] = lab.name
            _refuse_edited_points(nb, lab)
            prepare(nb, lab, NlpLab(parent=self))
        return nb, resources


def _refuse_edited_points(notebook: NotebookNode, lab: Lab) -> None:
    declared = {exercise.test_id: exercise for exercise in lab.exercises.values()}
    for cell in filter(utils.is_grade, notebook.cells):
        marks = cell.metadata.nbgrader
        if (exercise := declared.get(marks.grade_id)) and marks.points != exercise.points:
            raise UserError(
                f"the cell {marks.grade_id} says {marks.points:g} points, but the exercise has "
                f"{exercise.points:g}. Put the cell back, and set points in nbgrader_config.py: "
                f"c.NlpLab.points = {{{exercise.task.name!r}: {marks.points:g}}}"
            )


class ClearAllButStubs(ClearSolutions):
    """Clears answers as nbgrader does, but leaves a lab's TODO cell if it holds only its stub."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        is_answer = "lab" in resources and cell.cell_type == "code" and utils.is_solution(cell)
        if is_answer and [s.is_stub for s in split_cell(cell.source)] == [True]:
            return cell, resources
        return super().preprocess_cell(cell, resources, cell_index)


class LabRelease(GenerateAssignment):
    preprocessors: list[Any]

    def start(self) -> None:
        self.settings = NlpLab(parent=self)
        stock = [p for p in self.preprocessors if p is not PrepareLab]
        self.preprocessors = [
            PrepareLab,
            *(ClearAllButStubs if p is ClearSolutions else p for p in stock),
        ]
        try:
            self.settings.check()
        except UserError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        super().start()

    def write_single_notebook(self, output: str, resources: Resources) -> None:
        if "lab" not in resources:
            super().write_single_notebook(output, resources)
            return
        lab, names, root = LABS[resources["lab"]], resources["nbgrader"], Path(self.coursedir.root)
        if not self.no_database:
            with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as gradebook:
                kernel = json.dumps(NO_STOCK_KERNEL)
                gradebook.update_or_create_notebook(
                    names["notebook"], names["assignment"], kernelspec=kernel
                )
        course_seed(root, self.coursedir.groupshared)
        resources["outputs"] = student_kit(
            lab, self.settings.points_of(lab), self.settings.corpus, root
        )
        super().write_single_notebook(output, resources)
        _write_zip(Path(self.writer.build_directory), lab.name)


def _write_zip(folder: Path, top: str) -> None:
    with zipfile.ZipFile(
        folder.parent / f"{folder.name}.zip", "w", zipfile.ZIP_DEFLATED
    ) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, Path(top, path.relative_to(folder)))
