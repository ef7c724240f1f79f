"""`nbgrader generate_assignment`: a lab keeps its TODO cells, and gets labkit and a zip."""

import json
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
from autograder.lab_notebook import answers_in, bundled_notebook, lab_of, points_in, prepare
from autograder.plugin.settings import NlpLab
from autograder.plugin.state import course_seed
from autograder.student_kit import student_kit
from autograder.submission.splitting import split_cell

Resources = dict[str, Any]

# Stock nbgrader copies this into each submission before it runs anything, and then rejects the
# notebook, because a kernel needs a display name. So it can't run or mark a lab, and it says why.
NO_STOCK_KERNEL = {"name": "nbgrader_config.py did not load nlplab"}


class PrepareLab(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        if lab := lab_of(nb.cells):
            prepare(nb, NlpLab(parent=self).points_by_cell)
            resources.update(lab=lab.name, points=points_in(nb))
        return nb, resources


class ClearAllButStubs(ClearSolutions):
    """Clears answers as nbgrader does, except that a lab's TODO cell stays, or comes back."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        is_answer = "lab" in resources and cell.cell_type == "code" and utils.is_solution(cell)
        if not is_answer or self.begin_solution_delimeter in cell.source:
            return super().preprocess_cell(cell, resources, cell_index)
        if [statement.is_stub for statement in split_cell(cell.source)] != [True]:
            stubs = answers_in(bundled_notebook(resources["lab"]))
            cell.source = stubs.get(cell.metadata.nbgrader.grade_id, self.code_stub["python"])
        return cell, resources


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
        resources["outputs"] = student_kit(lab, resources["points"], self.settings.corpus, root)
        super().write_single_notebook(output, resources)
        _write_zip(Path(self.writer.build_directory), lab.name)


def _write_zip(folder: Path, top: str) -> None:
    with zipfile.ZipFile(
        folder.parent / f"{folder.name}.zip", "w", zipfile.ZIP_DEFLATED
    ) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, Path(top, path.relative_to(folder)))
