"""Final or pending: one class, graded and marked, and then all that can happen to it."""

import contextlib
import csv
import json
import os
import shutil
from dataclasses import replace

import notebooks as nb
import pytest
from courses import CourseFolder
from in_process import nlplab

from autograder.course.folder import Course
from autograder.course.gradebook import Ledger
from autograder.course.pending import Reason, stats_of
from autograder.course.scores import grade_table
from autograder.errors import UserError
from autograder.files import write_whole
from labkit.diagnosis.finding import Finding

LAB = "nplm"
PLAIN = ("same", "blanks", "rewrites", "fixes", "overwritten", "removed", "typed", "zero")
MISSING_PACKAGE = "import not_installed_here"


def grade_table_of(course):
    with contextlib.chdir(course.root), Course() as opened:
        return grade_table(opened, LAB)


def rows(course):
    return {row.student: row for row in grade_table_of(course).rows}


def reasons(course):
    return {s: {p.reason for p in row.pending} for s, row in rows(course).items() if row.pending}


def questions(course):
    return [mark.cell for mark in course.result(LAB, "same").marks if not mark.verdict]


def copy_of(course, folder):
    return CourseFolder(shutil.copytree(course.root, folder / "moved"))


def unflag(course, student):
    with course.gradebook() as gradebook:
        gradebook.find_submission_notebook(LAB, LAB, student).flagged = False
        gradebook.db.commit()


@pytest.fixture(scope="module")
def marked(new_course):
    course = new_course()
    right = course.solved(LAB)
    for student in (*PLAIN, "two_files", "two_more"):
        course.submit(student, LAB, right)
    course.submit("fixes", LAB, course.solved(LAB, "temperature-multiplied"))
    for student in ("two_files", "two_more"):
        course.submit(student, LAB, course.solved(LAB, "bias-averaged"), "other.ipynb")
    course.submit("package", LAB, nb.first_line(right, "next_word_probs", MISSING_PACKAGE))
    course.submit("cut", LAB, '{"cells": [')
    course.nbgrader("autograde", LAB)
    for student in (*PLAIN, "two_files", "two_more", "package"):
        for cell in questions(course)[student == "typed" :]:
            course.mark(LAB, student, cell, 0 if student == "zero" else 5)
    return course


@pytest.fixture
def course(marked, tmp_path):
    return copy_of(marked, tmp_path)


AT_FIRST = {
    "typed": {Reason.UNMARKED},
    "cut": {Reason.NO_SCORE},
    **{student: {Reason.DOUBT} for student in ("two_files", "two_more", "package")},
}


def test_a_copy_of_the_course_with_new_late_settings_raises_no_flag(marked, course):
    course.configure("c.NlpLab.late_percent_per_day = 5", "c.NlpLab.timezone = 'Asia/Tokyo'")
    assert reasons(marked) == reasons(course) == AT_FIRST
    assert (rows(course)["same"].score, rows(course)["same"].is_final) == (100, True)


def test_a_finding_is_in_the_table_and_the_gradebooks_comment(course):
    result, finding = course.result(LAB, "fixes"), Finding("ignores", output="p", input="logits")
    wrong = next(mark for mark in result.marks if mark.verdict and not mark.verdict.passed)
    found = replace(wrong, verdict=replace(wrong.verdict, findings=[finding]))
    result = replace(result, marks=[found if mark is wrong else mark for mark in result.marks])
    write_whole(course.root / "autograded" / "fixes" / LAB / "result.json", result.pack(), 0o644)
    with course.gradebook() as gradebook:
        ledger = Ledger(gradebook, LAB)
        ledger.record(ledger.hold("fixes"), result.marks, ())
        gradebook.db.commit()
        comment = gradebook.find_comment("next_word_probs", LAB, LAB, "fixes").auto_comment
    assert finding.sentence in comment
    table = csv.DictReader(grade_table_of(course).csv().decode().splitlines())
    found = {row["student"]: row["findings"] for row in table}
    assert (found["fixes"], found["same"]) == (f"next_word_probs: {finding.sentence}", "")


def test_the_table_writes_nothing(course):
    def state():
        files = [path for path in course.root.rglob("*") if path.is_file()]
        return {path: path.stat().st_mtime_ns for path in files if path.suffix != ".pyc"}

    course.configure("c.NlpLab.points = {'backward': 1}")
    before = state()
    assert Reason.POINTS in reasons(course)["same"]
    assert state() == before


def test_each_way_of_resolving_a_doubt_clears_it(course):
    unflag(course, "two_files")
    assert "which is final" in nlplab(course, "resolve", LAB, "two_more")
    with course.gradebook() as gradebook:  # a script that sets marks, and nothing else
        gradebook.find_grade("test_next_word_probs", LAB, LAB, "package").manual_score = 4
        for grade in gradebook.find_submission_notebook(LAB, LAB, "cut").grades:
            grade.manual_score = 1
        gradebook.db.commit()
    assert reasons(course) == {"typed": {Reason.UNMARKED}}
    assert rows(course)["cut"].status == "repaired"
    assert "other.ipynb" not in str(rows(course)["two_files"].notes)


def test_resolving_marks_nothing_and_gives_no_score(course):
    assert "pending: not yet marked" in nlplab(course, "resolve", LAB, "typed")
    with pytest.raises(UserError, match="no score"):
        nlplab(course, "resolve", LAB, "cut")
    with pytest.raises(UserError, match="Did you mean typed"):
        nlplab(course, "resolve", LAB, "typd")


def test_changed_files_are_pending_however_they_changed(course):
    path = course.root / "submitted" / "overwritten" / LAB / f"{LAB}.ipynb"
    dates, stats = path.stat(), stats_of(path.parent).digest
    path.write_bytes(path.read_bytes().replace(b"of the data", b"of the date"))
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert stats_of(path.parent).digest != stats
    shutil.rmtree(course.root / "submitted" / "removed")
    course.submit("new", LAB, course.blank(LAB))
    assert reasons(course) == AT_FIRST | {
        "overwritten": {Reason.RESUBMITTED},
        "removed": {Reason.REMOVED},
        "new": {Reason.NOT_GRADED},
    }
    assert rows(course)["new"].status == "not-graded"
    assert "removed has 100 of 100, which is final" in nlplab(course, "resolve", LAB, "removed")


def test_changed_grading_is_pending_and_so_is_a_lost_release(course):
    course.configure("c.NlpLab.cpu_seconds = 9")
    assert reasons(course)["same"] == {Reason.GRADING}
    shutil.rmtree(course.root / "release")
    assert "generate_assignment nplm --force" in rows(course)["same"].why


def test_a_forced_regrade_reopens_only_what_changed_and_every_list_agrees(course):
    first, *_ = cells = questions(course)
    unflag(course, "two_files")
    course.mark(LAB, "package", "test_next_word_probs", None)  # saved as it stands
    course.submit("two_files", LAB, "2026-10-01 12:00 UTC", "timestamp.txt")
    nlplab(course, "resolve", LAB, "two_more")
    course.submit("two_more", LAB, course.solved(LAB, "temperature-multiplied"), "other.ipynb")
    course.submit("blanks", LAB, course.solved(LAB, **dict.fromkeys(cells, "")))
    course.submit("rewrites", LAB, course.solved(LAB, **{first: "Something else."}))
    course.submit("fixes", LAB, course.solved(LAB))
    shutil.rmtree(course.root / "submitted" / "removed")
    path = course.root / "source" / LAB / f"{LAB}.ipynb"
    notebook = json.loads(path.read_bytes())
    question = notebook["cells"][nb.place(notebook, first) - 1]
    question["source"] = "".join(question["source"]) + " Be brief."
    path.write_text(json.dumps(notebook))
    course.nbgrader("generate_assignment", LAB, "--force")
    assert rows(course)["same"].is_final
    course.configure(
        "def type_a_mark(**_):",
        "    from nbgrader.api import Gradebook",
        "    with Gradebook('sqlite:///gradebook.db') as book:",
        f"        grade = book.find_grade('{first}', 'nplm', 'nplm', 'typed')",
        "        grade.manual_score, grade.needs_manual_grade = 5, False",
        "        book.db.commit()",
        "c.Autograde.pre_convert_hook = type_a_mark",
    )
    log = course.nbgrader("autograde", LAB, "--force")

    expected = {
        **{student: {Reason.RECHECK} for student in ("blanks", "rewrites")},
        **{"two_more": {Reason.DOUBT}, "removed": {Reason.REMOVED}, "cut": {Reason.NO_SCORE}},
    }
    assert reasons(course) == expected
    assert {s for s in rows(course) if f"Needs you: {s} (" in log} == expected.keys()
    assert "Scores: 7 final, 5 pending." in log
    course.nbgrader("export", f"--assignment={LAB}")
    exported = csv.DictReader((course.root / "grades.csv").read_text().splitlines())
    assert {row["student_id"] for row in exported if not row["score"]} == expected.keys()
    with course.gradebook() as gradebook:
        asking = gradebook.find_assignment(LAB).submissions
        assert {s.student_id for s in asking if s.needs_manual_grade} == {
            "blanks",
            "rewrites",
            "cut",
        }
    course.mark(LAB, "rewrites", first, 5)  # the formgrader's Resolve button
    assert rows(course)["rewrites"].is_final


def test_new_points_are_applied_without_running_code_and_marks_are_questioned(course, tmp_path):
    first, before = questions(course)[0], rows(course)["fixes"]
    worth = next(m.points for m in before.result.marks if m.cell == "test_next_word_probs")
    course.configure(f"c.NlpLab.points = {{'{first}': 10, 'next_word_probs': {2 * worth}}}")
    (tmp_path / "sitecustomize.py").write_text(
        "from autograder.grading import grade_submission\ndel grade_submission.grade_notebook\n"
    )
    course.nbgrader("autograde", LAB, "--student=[fz]*", env={"PYTHONPATH": str(tmp_path)})

    now = rows(course)
    assert now["fixes"].cells["test_next_word_probs"] == 2 * before.cells["test_next_word_probs"]
    assert now["fixes"].why == (
        f"the manual mark on {first} (5) may not be out of the 10 points that it is now worth"
    )
    assert now["zero"].is_final
    assert reasons(course)["same"] == {Reason.POINTS}
    shown = json.loads((course.root / "autograded" / "fixes" / LAB / f"{LAB}.ipynb").read_bytes())
    assert nb.cell(shown, first)["metadata"]["nbgrader"]["points"] == 10
    course.mark(LAB, "fixes", first, 9)
    assert rows(course)["fixes"].is_final


def test_unreadable_work_that_was_removed_is_withdrawn_unless_it_has_marks(course):
    shutil.rmtree(course.root / "submitted" / "cut")
    course.mark(LAB, "cut", questions(course)[0], 2)
    with pytest.raises(UserError, match="has marks or comments"):
        nlplab(course, "resolve", LAB, "cut")
    course.mark(LAB, "cut", questions(course)[0], None)
    nlplab(course, "resolve", LAB, "cut")
    assert (rows(course)["cut"].status, rows(course)["cut"].pending) == ("missing", [])
    assert not (course.root / "autograded" / "cut" / LAB).exists()  # feedback would trip on it
    assert list(course.root.glob(f".nlplab/withdrawn/cut-*/{LAB}/result.json"))
