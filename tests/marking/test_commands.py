"""`nlplab mark`: what goes on a page, and what an import does to the gradebook."""

import base64
import contextlib
import csv
import io
import itertools
import json
import re

import notebooks as nb
import openpyxl
import pytest
from in_process import nlplab
from marking_pages import MarkingPage

from autograder.course.folder import Course
from autograder.course.rubric_marks import earned_lines
from autograder.errors import UserError
from autograder.rendering import written_answers

LAB, Q = "viterbi", "q_greedy"


def merge(course, *arguments):
    return nlplab(course, "mark", LAB, "--import", *arguments)


def table(course):
    nlplab(course, "export", LAB, "-o", "table.csv")
    with (course.root / "table.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def scores(course, *students):
    rows = table(course)
    return [rows[student][Q] for student in students]


def comment(course, student):
    with course.gradebook() as gradebook:
        return gradebook.find_comment(Q, LAB, LAB, student).manual_comment


def test_a_page_is_anonymous_with_like_answers_together_and_each_picture_once(graded):
    page = MarkingPage(graded, LAB, "--question", Q)
    text = page.path.read_text(encoding="utf-8")
    assert list(page.questions) == [Q]
    assert not re.search(r"(?i)adalovelace|cyrus|\bs[01]\d\b", text)
    assert "Answers: 20. Marked already: 0." in page.said
    assert "blank and have 0 already: 1" in page.said
    order = [student for student in page.answers(Q) if student.startswith("s")]
    assert len(order) == 18
    assert len(list(itertools.groupby(order, lambda student: int(student[1:]) % 2))) <= 3
    assert text.count("data:image/png") == 1

    cyrus = page.answers(Q)["cyrus"]
    assert "may be answered in file" in cyrus["remark"]
    blobs = {file["suffix"]: file["blob"] for file in cyrus["files"]}
    assert blobs.keys() == {".jpeg", ".pdf", ".xlsx"}
    packed = re.search(rf'id="blob-{blobs[".xlsx"]}">([^<]*)', text)[1]
    book = openpyxl.load_workbook(io.BytesIO(base64.b64decode(packed)))
    assert book.active["A1"].value == "my table"
    assert "Cyrus" not in repr(book.properties)
    assert base64.b64encode(b"%PDF-1.4 my answers").decode() in text


def test_parts_share_out_the_class_and_a_section_limits_it(course):
    parts = [set(MarkingPage(course, LAB, "--part", f"{n}/3").answers(Q)) for n in (1, 2, 3)]
    assert sum(map(len, parts)) == len(set.union(*parts)) == 20
    (course.root / "roster.csv").write_text("student,section\ns01,A\ns02,A\ns03,B\n")
    nlplab(course, "roster", "roster.csv")
    assert set(MarkingPage(course, LAB, "--section", "A").answers(Q)) == {"s01", "s02"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("-o m.html --question q_gredy", "Did you mean q_greedy"),
        ("-o m.html --part 5/4", "isn't a share"),
        ("-o gradebook.db", "must end in .html"),
        ("-o source/viterbi/m.html", "students get what is in"),
        ("marks.json", "--import FILE"),
        ("--import nbgrader_config.py", "isn't a file of marks"),
    ],
)
def test_bad_arguments_are_explained(graded, arguments, said):
    with pytest.raises(UserError, match=said):
        nlplab(graded, "mark", LAB, *arguments.split())


@pytest.mark.parametrize(
    "damage",
    [
        {"adjustment": float("nan")},
        {"lines": {"leader": 7}},
        {"comment": 3},
        {"lines": None, "adjustment": 6},
    ],
)
def test_one_damaged_file_stops_the_whole_import(course, damage):
    page = MarkingPage(course, LAB, "--question", Q)
    with pytest.raises(UserError, match=r"mark 1 in .*Bob.* is damaged"):
        merge(course, page.save("Ann", Q, s02=["leader"]), page.save("Bob", Q, s03=damage))
    assert scores(course, "s02", "s03") == ["", ""]


def test_an_import_can_be_repeated_in_any_order_and_takes_a_markers_latest(course):
    page = MarkingPage(course, LAB)
    first = page.save(
        "Ann", Q, s02=["leader"], s03=["leader"], s04={"lines": {"markov": 0.5}, "adjustment": 1}
    )
    second = page.save("Ann", Q, s02=["leader", "markov"], s03={"adjustment": None})
    assert re.search(r"q_greedy +Ann +3 +1\.17 of 5", merge(course, first))
    merge(course, second)
    assert "imported: 0" in merge(course, second, first) + merge(course, first)
    assert scores(course, "s02", "s03", "s04") == ["2", "", "1.5"]
    assert [bool(table(course)[s]["pending"]) for s in ("s02", "s03")] == [False, True]


def test_another_persons_mark_or_comment_is_never_silently_replaced(course):
    page = MarkingPage(course, LAB)
    course.mark(LAB, "s03", Q, 4)
    course.mark(LAB, "s04", Q, None, "From the formgrader.")
    ann = page.save("Ann", Q, s02=["leader"], s03=["leader"], s04=["leader"], s05=["leader"])
    bob = page.save("Bob", Q, s02=["leader", "markov"], s05=["leader"])
    said = merge(course, bob, ann)
    assert "s02, q_greedy: Bob's 2, against Ann's 1" in said
    assert "s03, q_greedy: Ann's 1, against the formgrader's 4" in said
    assert "s05" not in said
    assert scores(course, "s02", "s03", "s04") == ["1", "4", "1"]
    assert comment(course, "s04") == "From the formgrader."

    course.mark(LAB, "s05", Q, 3)
    assert "since, and left so:\n  s05" in merge(course, ann)
    merge(course, bob, "--replace")
    later = MarkingPage(course, LAB).save("Cy", Q, s03=["markov", "merging"])
    assert "Replaced on purpose:\n  s03, q_greedy: Cy's 2" in merge(course, later)
    assert scores(course, "s02", "s03") == ["2", "2"]


def test_a_flag_and_a_changed_answer_outlast_a_regrade(course):
    page = MarkingPage(course, LAB)
    merge(course, page.save("Ann", Q, s02={"flag": "Copied?", "adjustment": 3}, s05=["leader"]))
    late = page.save("Ann", Q, s03=["leader"], s04=["leader"], adalovelace=["leader"])
    for student, cell in (("s03", Q), ("s04", "q_errors"), ("s05", Q), ("adalovelace", "")):
        notebook = json.loads((course.root / f"submitted/{student}/{LAB}/{LAB}.ipynb").read_bytes())
        if cell:
            nb.cell(notebook, cell)["source"] = "A new answer."
        else:
            nb.cell(notebook, Q)["attachments"]["image.png"]["image/jpeg"] += "AAAA"
        course.submit(student, LAB, notebook)
    course.submit("s02", LAB, "2027-01-01 10:00:00 UTC", "timestamp.txt")
    assert merge(course, late).count("has handed in again") == 3

    course.nbgrader("autograde", LAB)
    assert merge(course, late).count("the answer has changed") == 2
    assert scores(course, "s03", "s04", "adalovelace") == ["", "1", ""]
    assert (
        "flagged for the instructor: q_greedy, by Ann (Copied?)" in table(course)["s02"]["pending"]
    )

    page = MarkingPage(course, LAB)
    assert page.answers(Q)["s05"]["given"]["adjustment"] is None
    merge(course, page.save("Prof", Q, s02={"adjustment": 3}, s05=["leader"]))
    for cell in ("q_sweeps", "q_errors"):  # the new answer might have held these
        course.mark(LAB, "s05", cell, 0)
    assert [table(course)[student]["pending"] for student in ("s02", "s05")] == ["", ""]


def test_new_points_for_a_line_or_a_question_rescore_those_who_earned_them(course):
    nlplab(course, "new", LAB, "--from", LAB)
    marks = {"s02": ["leader", "markov"], "s03": ["markov"], "s04": ["leader"], "s05": ["merging"]}
    merge(course, MarkingPage(course, LAB).save("Ann", Q, **marks))
    course.mark(LAB, "s04", Q, 2)
    questions = course.root / "exercises" / LAB / "questions.py"
    text = re.sub(r'("leader": Line\(\s*)1', r"\g<1>2", questions.read_text(encoding="utf-8"))
    questions.write_text(text.replace('"merging"', '"meeting"'), encoding="utf-8")
    rows = course.table(LAB)
    assert [("rubric" in rows[student]["pending"], rows[student][Q]) for student in marks] == [
        (True, "2"),
        (False, "1"),
        (False, "2"),
        (True, "1"),
    ]

    course.configure("c.NlpLab.points = {'q_greedy': 10}", "c.NlpLab.show_rubric = True")
    course.nbgrader("autograde", LAB)
    rows = course.table(LAB)
    assert [(bool(rows[student]["pending"]), rows[student][Q]) for student in marks] == [
        (False, "6"),
        (False, "2"),
        (True, "2"),
        (True, "1"),
    ]


def test_students_see_their_lines_only_if_the_course_says_so(course):
    def lines():
        with contextlib.chdir(course.root), Course() as opened:
            return {
                key[0]: [x.earned for x in own] for key, own in earned_lines(opened, LAB).items()
            }

    page = MarkingPage(course, LAB)
    merge(course, page.save("Ann", Q, s02={"lines": {"leader": 1, "markov": 0.5}}, s03=["leader"]))
    assert lines() == {}
    course.configure("c.NlpLab.show_rubric = True")
    course.mark(LAB, "s03", Q, 4)
    assert lines() == {"s02": [1, 0.5]}


def test_an_answer_that_an_earlier_release_stored_is_rendered(tmp_path):
    marks = {"nbgrader": {"grade_id": Q, "solution": True}}
    source = '<pre style="margin:0">*a* &lt;unk&gt; ![](attachment:x.png)</pre>'
    outputs = [
        {"text": "[Output as submitted, not rerun]"},
        {"data": {"image/png": "iVBORw0KGgo="}},
    ]
    cells = [{"cell_type": "markdown", "metadata": marks, "source": source}]
    cells += [{"cell_type": "code", "source": "", "outputs": outputs}]
    (tmp_path / "old.ipynb").write_text(json.dumps({"cells": cells}))
    shown = written_answers(tmp_path / "old.ipynb")[Q]
    assert shown.startswith(
        '<p><em>a</em> &lt;unk&gt;</p><img src="data:image/png;base64,iVBORw0KGgo="'
    )


def test_several_students_are_resolved_at_once(course):
    flag = {"flag": "Is this theirs?"}
    merge(course, MarkingPage(course, LAB).save("Ann", Q, s02=flag, s03=flag, s04=flag))
    assert nlplab(course, "resolve", LAB, "s02", "s04").count("Resolved: flagged") == 2
    assert [who for who, row in table(course).items() if "flagged" in row["pending"]] == ["s03"]
