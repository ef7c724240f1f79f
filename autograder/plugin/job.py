"""Gather from a course all that the grader needs to know about one assignment."""

import fnmatch
import hashlib
import json
from pathlib import Path

from nbgrader import utils
from nbgrader.api import Gradebook, GradeCell, MissingEntry, Notebook
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute

from autograder.bundled import PACKAGE
from autograder.errors import UserError
from autograder.grading.job import Job
from autograder.lab_notebook import lab_of, points_in
from autograder.plugin.released import read_released, release_again, released_path
from autograder.plugin.settings import NlpLab
from autograder.plugin.state import course_seed
from autograder.submission.handout import Handout

NO_TIMEOUT = 3600  # seconds, where a course has switched nbgrader's off
# A change to any of these can change a grade, so it makes the next run regrade.
_GRADING_CODE = [
    *(f"autograder/{name}/*.py" for name in ("exercises", "grading", "sandbox", "submission")),
    *(
        "labkit/checking/*.py",
        "labkit/examples.py",
        "labkit/hmm.py",
        "labkit/nplm.py",
        "solutions/*.py",
    ),
]


def build_job(
    course: CourseDirectory, gradebook: Gradebook, settings: NlpLab, assignment: str
) -> Job:
    try:
        notebooks = gradebook.find_assignment(assignment).notebooks
    except MissingEntry:
        notebooks = []
    if not notebooks:
        raise UserError(
            f"{assignment} isn't in the gradebook. Run: nbgrader generate_assignment {assignment}"
        )
    chosen = [
        notebook for notebook in notebooks if fnmatch.fnmatch(notebook.name, course.notebook_id)
    ]
    if not chosen:
        raise UserError(f"{assignment} has no notebook called {course.notebook_id}.")
    settings.check_points([name for (name,) in gradebook.db.query(GradeCell.name)])
    handouts = [_handout(course, settings, assignment, notebook) for notebook in chosen]
    gradebook.db.commit()

    source = Path(course.format_path(course.source_directory, ".", assignment))
    given = map(Path, sorted(utils.find_all_files(str(source), [*course.ignore, "*.ipynb"])))
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in given}
    students_own = Autograde(course, parent=settings).exclude_overwriting.get(assignment, ())
    files = {name: data for name, data in files.items() if name not in students_own}
    timeout = Execute(parent=settings).timeout
    cell_seconds = timeout if timeout and timeout > 0 else NO_TIMEOUT
    seed = course_seed(Path(course.root), course.groupshared)

    limits = (settings.cpu_seconds, settings.memory_mb, cell_seconds)
    digest = hashlib.sha256(repr((seed, limits, handouts, list(files))).encode())
    code = [path for pattern in _GRADING_CODE for path in sorted(PACKAGE.parent.glob(pattern))]
    for data in [*files.values(), *map(Path.read_bytes, code)]:
        digest.update(data)
    return Job(handouts, seed, settings.cpu_seconds, cell_seconds, files, digest.hexdigest())


def _handout(
    course: CourseDirectory, settings: NlpLab, assignment: str, notebook: Notebook
) -> Handout:
    path = released_path(course, assignment, notebook.name)
    content = read_released(course, assignment, notebook.name)
    if content["metadata"].get("kernelspec", {}).get("language", "python") != "python":
        raise UserError(
            f"{path} isn't Python. Grade it in a course whose config doesn't load nlplab."
        )

    lab, set_points = lab_of(content["cells"]), {}
    source = Path(course.format_path(course.source_directory, ".", assignment), path.name)
    if lab and source.is_file():
        set_points = points_in(json.loads(source.read_bytes()))
    set_points |= settings.points_by_cell if lab else {}
    graded = {cell.name: cell for cell in [*notebook.grade_cells, *notebook.task_cells]}
    sources = {cell.name: cell.source for cell in notebook.source_cells}
    points, tests = {}, {}
    for cell in content["cells"]:
        marks = cell["metadata"].get("nbgrader", {})
        if cell["cell_type"] == "code":  # in case someone has run the released notebook
            cell.update(outputs=[], execution_count=None)
        if stored := graded.get(name := marks.get("grade_id")):
            # New points in the config or the source reach the gradebook without another release.
            stored.max_score = marks["points"] = points[name] = float(
                set_points.get(name, stored.max_score)
            )
            if cell["cell_type"] == "code" and not marks.get("solution") and not marks.get("task"):
                tests[name] = sources[name]
    if points.keys() != graded.keys():
        raise UserError(
            f"{path} and the gradebook have different graded cells. {release_again(assignment)}"
        )
    return Handout(notebook.name, content, points, tests, lab.name if lab else "")
