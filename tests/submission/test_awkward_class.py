"""A class that holds every awkward submission at once, graded in one run with default settings."""

import json
import re
import sys
from types import SimpleNamespace

import awkward
import nbformat
import notebooks as nb
import pytest
from awkward import LAB, MARKUP
from courses import CourseFolder
from nbconvert import HTMLExporter
from nbgrader.nbgraderformat import MetadataValidator

from autograder.files import HANDOUTS


class Handouts(CourseFolder):
    """Enough of a course to list the cases before there is one."""

    def blank(self, lab):
        return json.loads((HANDOUTS / lab / f"{lab}.ipynb").read_bytes())


def all_cases(course):
    cases = {name: case for group in awkward.GROUPS for name, case in group(course).items()}
    left_out = () if sys.platform == "linux" else awkward.LINUX_ONLY
    return {name: case for name, case in cases.items() if name not in left_out}


STUDENTS = [student for student in all_cases(Handouts(None)) if student not in awkward.ENDLESS]


def submitted_files(course):
    paths = (course.root / "submitted").rglob("*")
    return {path: (path.lstat().st_size, path.lstat().st_mtime_ns) for path in paths}


def grade(course, students):
    cases = {student: case for student, case in all_cases(course).items() if student in students}
    for student, case in cases.items():
        awkward.hand_in(course, student, case.files, case.earlier)
    files = submitted_files(course)
    log = course.nbgrader("autograde", LAB)
    return SimpleNamespace(
        course=course, cases=cases, files=files, log=log, table=course.table(LAB)
    )


@pytest.fixture(scope="module")
def graded(new_course):
    return grade(new_course(), STUDENTS)


def marked_notebook(graded, student):
    return nbformat.read(graded.course.root / "autograded" / student / LAB / f"{LAB}.ipynb", 4)


@pytest.mark.parametrize("student", STUDENTS)
def test_the_result_is_fair(graded, student):
    assert_fair(graded, student)


def test_an_endless_answer_costs_only_its_own_points(course):
    course.configure("c.NlpLab.cpu_seconds = 1")
    endless = grade(course, awkward.ENDLESS)
    for student in awkward.ENDLESS:
        assert_fair(endless, student)


def assert_fair(graded, student):
    case, row = graded.cases[student], graded.table[student]
    result = graded.course.result(LAB, student)
    verdicts = {mark.cell: str(mark.verdict) for mark in result.marks}
    assert graded.course.total(LAB, student) == case.total, (row["notes"], *verdicts.values())
    if case.total is None:
        assert (row["status"], row["score"]) == ("unreadable", "")
    else:
        assert row["status"] in ([case.status] if case.status else ["graded", "repaired"]), row[
            "notes"
        ]
        assert float(row["score"]) == case.total
    assert case.note in row["notes"]
    if case.flagged is not None or case.total is None:
        assert (f"Needs you: {student} (" in graded.log) == (case.flagged is not False), row[
            "notes"
        ]
    if case.doubted is not None:
        assert {mark.cell for mark in result.marks if mark.doubts} == case.doubted, row["notes"]
    for cell, words in case.said.items():
        assert words in verdicts[cell]


def test_the_submitted_files_are_untouched(graded):
    assert submitted_files(graded.course) == graded.files


def test_the_run_ends_with_the_counts(graded):
    readable = sum(case.total is not None for case in graded.cases.values())
    assert f"Graded {readable} of {len(graded.cases)} in " in graded.log


def test_every_marked_notebook_is_valid_and_has_each_graded_cell_once(graded):
    def grade_ids(notebook):
        return [
            cell["metadata"]["nbgrader"]["grade_id"]
            for cell in notebook["cells"]
            if "nbgrader" in cell["metadata"]
        ]

    for student in STUDENTS:
        notebook = marked_notebook(graded, student)
        nbformat.validate(notebook)
        assert grade_ids(notebook) == grade_ids(graded.course.blank(LAB))
    MetadataValidator().validate_nb(marked_notebook(graded, "metadata-stripped"))


@pytest.mark.parametrize(
    ("student", "answer"),
    [
        ("clean", "Because of the data."),
        ("metadata-stripped", "Because of the data."),
        ("answer-below-its-cell", "Below."),
        ("colab-script", "Because of the data."),
        ("jupyter-script", "Because of the data."),
    ],
)
def test_a_written_answer_reaches_its_cell_and_waits_for_a_person(graded, student, answer):
    cells = {
        cell.metadata.get("nbgrader", {}).get("grade_id"): cell
        for cell in marked_notebook(graded, student).cells
    }
    assert re.sub("<.*?>", "", cells["q_greedy"].source.split("\n")[0]) == answer
    with graded.course.gradebook() as gradebook:
        grade = gradebook.find_grade("q_greedy", LAB, LAB, student)
        assert (grade.auto_score, grade.needs_manual_grade) == (None, True)


def test_a_misnamed_function_is_there_for_the_ta_to_read(graded):
    assert "def viterbi_stpe" in nb.text(marked_notebook(graded, "misnamed"), "viterbi_step")


def test_the_mistake_has_one_name_in_the_comment_and_the_table(graded):
    with graded.course.gradebook() as gradebook:
        comment = gradebook.find_comment("viterbi_step", LAB, LAB, "mistaken").comment
    assert f"[{awkward.WRONG_STEP}]" in comment
    assert graded.table["mistaken"]["mistakes"] == awkward.WRONG_STEP


def test_markup_stays_text_and_saved_outputs_are_labelled_and_capped(graded):
    notebook = marked_notebook(graded, "markup")
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert "alert(" in page
    assert not any(piece in page for piece in (MARKUP[:14], "<img src=x", 'src="x.png"'))
    assert awkward.PNG in page
    assert re.findall(r"step \d+ of 99", page) == ["step 99 of 99"]
    assert "Output as submitted, not rerun; cut for size" in page
    assert len(page) < 300_000


def test_a_blank_is_shown_with_the_answer_that_may_hold_it(graded):
    student = "answers-in-one-cell-unlabelled"
    notebook = marked_notebook(graded, student)
    assert "Mostly nouns" in notebook.cells[nb.place(notebook, "q_errors") + 1].source
    assert "not yet marked: q_errors, q_greedy" in graded.table[student]["pending"]
