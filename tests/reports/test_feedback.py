"""`nbgrader generate_feedback`, for the labs and for an instructor's own assignment."""

import contextlib
import html
import re
import shutil
import sys

import nbformat
from browser import offline_page
from bs4 import BeautifulSoup
from courses import run
from in_process import nlplab
from marking_pages import MarkingPage
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.apps import NbGraderAPI
from odd_answers import HOSTILE, ODD_ID

from autograder.course.folder import Course
from autograder.course.private import course_seed
from autograder.exercises import LABS, suites


def page_path(course, student, assignment="viterbi", notebook=None):
    return course.root / "feedback" / student / assignment / f"{notebook or assignment}.html"


def text_of(*where):
    body = page_path(*where).read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def press_generate_feedback(course, assignment):
    """What the formgrader's button does, but without --force."""
    with contextlib.chdir(course.root):
        app = Course().app
        return NbGraderAPI(app.coursedir, parent=app).generate_feedback(assignment, force=False)


def test_a_page_gives_the_mistake_its_hint_and_pictures_and_the_staffs_marks(graded, browser):
    [known] = [
        known
        for known in LABS["viterbi"].exercises["viterbi_step"].mistakes
        if known.name == "step-transitions-transposed"
    ]
    with offline_page(browser, page_path(graded, "zturned2")) as page:
        step = page.inner_text("#test_viterbi_step")
        for part in ("12 of 20", "had given 0", known.name, known.hint, "So close."):
            assert part in step
        assert graded.result("viterbi", "zturned2").marks[3].answer.splitlines()[-1] in step
        assert page.locator("#test_viterbi_step img").count() == 1
        assert page.locator("#test_tagging img[alt^='DP table']").count() == 2
        assert "not yet marked" in page.inner_text("#q_sweeps")
    with offline_page(browser, page_path(graded, ODD_ID)) as page:
        assert f"ValueError: by Zebedee {HOSTILE}" in page.inner_text("#test_backtrace")


def test_questions_answers_and_comments_appear_as_written(graded, browser):
    with offline_page(browser, page_path(graded, "zturned2")) as page:
        written = page.inner_text("#q_greedy")
        assert "3.5 of 5" in written and "why not be greedy?" in written
        assert page.inner_text("#summary [href='#q_greedy']") == "Question 1: why not be greedy?"
        assert written.count(HOSTILE) == 2
        for part in ("strong", "math", "table", "img[alt='my working']"):
            assert page.locator(f"#q_greedy .written {part}").count() == 1
        assert page.locator("#q_greedy .comment :is(em, math)").count() == 2
        assert page.locator("#q_sweeps .question math").count()


def test_a_score_is_called_final_only_where_the_grade_table_does(graded, viterbi):
    rows = [row for row in viterbi.table.rows if row.score is not None]
    assert {row.is_final for row in rows} == {True, False}
    for row in rows:
        text = text_of(graded, row.student)
        ending = ", final" if row.is_final else " so far"
        assert f" {row.score:g} of 100 points{ending}" in text
        assert ("can still change" in text) != row.is_final
        assert all(why.for_student in text and str(why) not in text for why in row.pending)


def test_a_marked_score_stops_being_final_when_new_work_arrives(changed):
    changed.submit("zright", "viterbi", changed.blank("viterbi"))
    press_generate_feedback(changed, "viterbi")
    text = text_of(changed, "zright")
    assert "latest submission hasn't been graded" in text and "points, final" not in text


def test_lateness_and_slip_days_are_told(graded):
    text = text_of(graded, "zright")
    assert "due Wed 2020-01-01 12:00 UTC" in text and "counts as 2 days late" in text
    assert "It used 1 slip day, and you have 0 left" in text
    assert "You earned 100, less a late penalty of 10." in text
    assert "no slip days, and you have 1 left" in text_of(graded, "zshape")


def test_extra_credit_is_said_to_count_only_once_it_does(graded, changed):
    assert "Extra credit of 3 will be added" in text_of(graded, "zturned2")
    changed.mark("viterbi", "zturned2", "q_sweeps", 1)
    press_generate_feedback(changed, "viterbi")
    assert " 75.5 of 100" in text_of(graded, "zturned2")
    text = text_of(changed, "zturned2")
    assert " 79.5 of 100" in text and "includes 3 of extra credit" in text


def test_every_finding_is_shown(graded, viterbi):
    found = [
        (r, f) for r in viterbi.graded for m in r.marks if m.verdict for f in m.verdict.findings
    ]
    assert found
    for result, finding in found:
        sentence = re.sub(r"[\s`]", "", finding.sentence)
        assert sentence in re.sub(r"[\s`]", "", text_of(graded, result.student))


def test_a_teammate_gets_the_teams_page(graded):
    assert text_of(graded, "zmate") == text_of(graded, "zturned2").replace("zturned2", "zmate")
    assert "team Zteam" in text_of(graded, "zmate")


def test_earned_rubric_lines_are_shown_only_if_the_course_says_so(changed):
    marking = MarkingPage(changed, "viterbi")
    marks = marking.save("Ann", "q_greedy", zshape={"lines": {"leader": 0.5}})
    nlplab(changed, "mark", "viterbi", "--import", marks)
    press_generate_feedback(changed, "viterbi")
    assert "What earned your mark" not in text_of(changed, "zshape")
    changed.configure("c.NlpLab.show_rubric = True")
    press_generate_feedback(changed, "viterbi")
    page = BeautifulSoup(page_path(changed, "zshape").read_bytes(), "html.parser")
    assert [cell.text for cell in page.select(".rubric td.number")] == ["0.5 of 1"]


def test_an_unreadable_submission_gets_its_cause_and_no_score(graded):
    text = text_of(graded, "zcut")
    assert "No score yet" in text and "cut short" in text and "of 100" not in text


def test_a_blank_notebook_gets_no_answer_and_no_marking_guide(graded):
    text = text_of(graded, "zblank")
    assert text.count("Not attempted") == len(LABS["viterbi"].exercises)
    assert "argmax" not in text
    guides = [question.answer for lab in LABS.values() for question in lab.questions.values()]
    assert not any(" ".join(guide.split())[:60] in text for guide in guides)


def test_an_answer_that_was_marked_from_elsewhere_isnt_called_missing(changed):
    changed.mark("viterbi", "zblank", "q_greedy", 4)
    press_generate_feedback(changed, "viterbi")
    text = text_of(changed, "zblank")
    assert (text.count("isn't in its cell"), text.count("No answer was found")) == (1, 2)


def test_a_hidden_case_stays_hidden(graded):
    text = text_of(graded, "ztelltale")
    assert "not on new inputs" in text
    hidden = suites.cases(LABS["viterbi"].exercises["viterbi_init"], course_seed(graded.root))[1:]
    assert not any(f"given {case.inputs['log_pi'][0]}" in text for case in hidden)


def test_only_pages_and_what_the_exchange_needs_are_put_in_the_feedback_folder(graded):
    names = {path.name for path in (graded.root / "feedback").rglob("*") if path.is_file()}
    assert names == {"viterbi.html", "nplm.html", "timestamp.txt"}


def test_a_new_mark_rewrites_that_page_alone_and_force_rewrites_the_chosen_one(changed):
    changed.mark("viterbi", "zshape", "q_sweeps", 2, comment="Better.")
    before = {path: path.stat().st_ino for path in changed.root.glob("feedback/*/*/*.html")}
    assert press_generate_feedback(changed, "viterbi")["success"]
    rewritten = [path for path, file in before.items() if path.stat().st_ino != file]
    assert rewritten == [page_path(changed, "zshape")]
    assert "Better." in text_of(changed, "zshape")
    printed = changed.nbgrader("generate_feedback", "viterbi", "--student", "zmate", "--force")
    assert "Wrote 1 feedback page " in printed and "up to date" not in printed


def test_before_grading_it_says_what_to_run(course):
    outcome = press_generate_feedback(course, "nplm")
    assert not outcome["success"] and "nbgrader autograde nplm" in outcome["error"]


def cell(make, source, name, **marks):
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    return make(
        source, metadata={"nbgrader": {"schema_version": 3, "grade_id": name, **flags, **marks}}
    )


def test_an_ordinary_assignment_goes_round_the_exchange_and_keeps_its_secrets(course, tmp_path):
    answer = (
        "def double(x):\n    ### BEGIN SOLUTION\n    return x + x + 0 * 31337\n    ### END SOLUTION"
    )
    hidden = "### BEGIN HIDDEN TESTS\nassert double(31337) == 62674\n### END HIDDEN TESTS"
    scheme = "Tidy up.\n=== BEGIN MARK SCHEME ===\n31337\n=== END MARK SCHEME ==="
    notebooks = {
        "one": [
            new_markdown_cell("Double $x$. ![a plot](plot.png)"),
            cell(new_code_cell, answer, "double", solution=True),
            cell(
                new_code_cell,
                f"assert double(2) == 4\n{hidden}",
                "t",
                grade=True,
                locked=True,
                points=2,
            ),
        ],
        "two": [cell(new_markdown_cell, scheme, "tidy", task=True, locked=True, points=3)],
    }
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    (course.root / "source" / "hw").mkdir()
    for name, cells in notebooks.items():
        notebook = new_notebook(cells=cells, metadata=kernel)
        nbformat.write(notebook, course.root / "source" / "hw" / f"{name}.ipynb")
    (tmp_path / "exchange").mkdir(mode=0o777)
    course.configure(
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}",
    )
    # The formgrader's buttons call this API, and one process spares the imports of seven.
    script = """
import pathlib, shutil, sys
from nbgrader.apps import NbGraderAPI
from nbgrader.apps.baseapp import NbGrader
from nbgrader.exchange.default import ExchangeFetchFeedback, ExchangeSubmit

app = NbGrader()
app.initialize([])
assert "matplotlib" not in sys.modules, "loading the config must stay quick"
api = NbGraderAPI(app.coursedir, parent=app)

def press(button, *arguments):
    outcome = button("hw", *arguments)
    assert outcome["success"], outcome

def as_student(action):
    app.coursedir.assignment_id, app.coursedir.student_id = "hw", "*"
    action(coursedir=app.coursedir, authenticator=api.authenticator, parent=app).start()

press(api.generate_assignment)
press(api.release_assignment)
shutil.copytree("release/hw", "hw")
own = pathlib.Path("hw/one.ipynb")
own.write_text(own.read_text().replace("raise NotImplementedError()", "return x * x"))
as_student(ExchangeSubmit)
press(api.collect)
press(api.autograde, "*")
press(api.generate_feedback)
press(api.release_feedback)
as_student(ExchangeFetchFeedback)
"""
    run(course.root, sys.executable, "-c", script)
    [student] = [folder.name for folder in (course.root / "feedback").iterdir()]
    for name in notebooks:
        [fetched] = (course.root / "hw" / "feedback").glob(f"*/{name}.html")
        assert fetched.read_bytes() == page_path(course, student, "hw", name).read_bytes()
        assert b"31337" not in fetched.read_bytes() and b"<img" not in fetched.read_bytes()
    one, two = (text_of(course, student, "hw", name) for name in notebooks)
    for part in ("0 of 2 points", "return x * x", "assert double(2) == 4", "a hidden test"):
        assert part in one
    assert "Tidy up." in two and "not yet marked (3 points)" in two

    shutil.rmtree(course.root / "feedback")
    course.nbgrader("generate_feedback", "hw", "--notebook", "t*")
    assert [path.name for path in (course.root / "feedback").rglob("*.html")] == ["two.html"]
    nlplab(course.root, "report", "hw", "-o", "hw.html")
    assert "a hidden test" in (course.root / "hw.html").read_text(encoding="utf-8")
