"""`nlplab report` and the API behind it, on a class that nbgrader graded."""

import contextlib
import html
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from browser import offline_page
from bs4 import BeautifulSoup
from courses import run
from in_process import nlplab
from odd_answers import CHINESE, HOSTILE, LONG, ODD_ID

from autograder import reports
from autograder.errors import UserError
from autograder.reports.groups import find_groups
from autograder.reports.report import MOST_UNNAMED


def report_of(course, *options):
    printed = nlplab(course.root, "report", "viterbi", "-o", "out/report.html", *options)
    return printed, BeautifulSoup((course.root / "out/report.html").read_bytes(), "html.parser")


def listed(page):
    return [
        cell.split()[0] for cell in page.locator("#students tbody th:visible").all_inner_texts()
    ]


def test_students_are_grouped_by_mistake_or_finding_without_knock_on_failures(viterbi):
    assert {group.name: list(group.students) for group in viterbi.groups} == {
        "step-transitions-transposed": ["zturned2", "zturned0", "zturned1"],  # a team counts once
        "viterbi_init-unnamed-1": ["zoffset1", "zoffset2"],
        "viterbi_init-unnamed-2": ["ztelltale"],
        "backtrace-not-reversed": ["zturned1"],
        "backtrace-best-of-each-column": [CHINESE],
        "totals-broadcast-across": [LONG],
        "backtrace-unnamed-1": [ODD_ID],
        "viterbi_table-unnamed-1": ["zshape"],
    }
    offsets = [viterbi.result(student).marks[2] for student in ("zoffset1", "zoffset2")]
    assert offsets[0].signature != offsets[1].signature
    assert viterbi.group("viterbi_init-unnamed-1").topic == offsets[1].verdict.findings[0].topic


def test_a_failure_also_follows_from_a_function_that_only_this_student_calls(viterbi):
    result, verdicts = viterbi.result("zright"), viterbi.result("zturned1").marks
    failed = next(mark.verdict for mark in verdicts if mark.cell == "test_tagging")

    def groups(backtrace):
        changes = {
            f"test_{name}": {"verdict": replace(failed, task=name)}
            for name in ("tagging", "path_log_prob")
        } | {"test_backtrace": {"answer": f"def backtrace(D, back):\n    {backtrace}"}}
        marks = [replace(mark, **changes.get(mark.cell, {})) for mark in result.marks]
        return {
            group.exercise for group in find_groups(viterbi.lab, [replace(result, marks=marks)])
        }

    assert groups("return tags") == {"path_log_prob", "tagging"}
    assert groups("return max(paths, key=lambda p: path_log_prob(p))") == {"path_log_prob"}
    assert groups("return max(paths, key=path_log_prob)") == {"path_log_prob"}
    assert groups("return tags  # not path_log_prob(tags)") == {"path_log_prob", "tagging"}


def test_the_example_of_a_mistake_is_work_with_nothing_else_wrong_or_blank(viterbi):
    results = sorted(viterbi.graded, key=lambda result: result.student)
    assert find_groups(viterbi.lab, results)[0].sample.student == "zturned2"


def test_the_report_opens_offline_and_tells_of_the_class(graded, browser):
    printed, _ = report_of(graded)
    assert "Graded: 12. Named mistakes: 4. Unnamed: 4. Need you: 2." in printed
    with offline_page(browser, graded.root / "out" / "report.html") as page:
        text = page.inner_text("main")
        assert "13 of 16" in text and "2 missing" in text and "Zebedee Quux" in text
        assert f"by Zebedee {HOSTILE}" in text
        assert "zcut" in page.inner_text("#to-decide")
        assert sum(map(int, page.locator(".histogram b").all_inner_texts())) == 12
        assert "67%" in page.locator("#exercises tr", has_text="viterbi_init").inner_text()
        assert "2 of 11 marked" in page.locator("#exercises tr", has_text="q_greedy").inner_text()
        first = page.locator(".card").first
        assert "zturned1 José Müller" in first.inner_text()
        assert first.locator("img[alt^='DP table']").count() == 2
        assert "transposed" in page.locator("#students tr", has_text="zmate").inner_text()

        scores = page.locator("#students tbody td:nth-child(3)")
        for _ in range(2):
            page.click("#students th:has-text('Score')")
        shown = scores.all_inner_texts()
        assert shown == [*sorted(filter(None, shown), key=float, reverse=True), "", "", ""]
        assert shown[0] == "90"


def test_the_filter_finds_names_as_people_type_them_and_who_is_pending(graded, viterbi, browser):
    report_of(graded)
    with offline_page(browser, graded.root / "out" / "report.html") as page:
        for typed, students in {
            "jose": ["zturned1"],
            "MULLER": ["zturned1"],
            "ipek yilmaz": ["zturned2"],
            "Smith, Anna": ["zmate"],
            "soren weiss": ["zoffset1"],
            "init-unnamed-1": ["zoffset1", "zoffset2"],
            "nobody": [],
        }.items():
            page.fill("#filter", typed)
            assert listed(page) == students
        assert page.inner_text("#count") == "No student matches."
        for _ in range(2):  # the second time, the address doesn't change
            page.fill("#filter", "nobody")
            page.click("#to-decide a:text('zcut')")
            assert "zcut" in page.inner_text("tr:target:visible")
        page.select_option("#show", "pending")
        assert listed(page) == [r.student.split()[0] for r in viterbi.table.rows if r.pending]
        page.select_option("#show", "final")
        assert listed(page) == [r.student for r in viterbi.table.rows if r.is_final]


def test_needs_you_clears_when_a_ta_resolves(changed):
    _, page = report_of(changed)
    assert "zturned0" in page.find(id="to-decide").text and "nlplab resolve" in page.text
    nlplab(changed, "resolve", "viterbi", "zturned0")
    printed, page = report_of(changed)
    assert "Need you: 1." in printed and "may be answered" not in page.text
    assert "nlplab resolve" not in page.text  # it can't clear an unreadable file


def test_a_section_has_its_own_students_and_the_work_of_their_teams(graded):
    printed, page = report_of(graded, "--section", "b")
    students = [cell.text.split()[0] for cell in page.select("#students tbody th")]
    assert students == ["zabsent", "zmate", "zoffset1"] and "Graded: 2." in printed
    assert "zmate" in page.find(id="step-transitions-transposed").text
    with pytest.raises(UserError, match="The sections are: A, B"):
        report_of(graded, "--section", "C")


def test_shared_work_is_found_across_sections_and_shown_only_to_the_staff(graded):
    for options in ([], ["--section", "B"]):
        shared = report_of(graded, *options)[1].find(id="similar").text
        assert "zoffset1" in shared and "zshape" in shared and "quixotic" in shared
    for options in (["--section", "A"], ["--anonymous"]):
        assert "quixotic" not in str(report_of(graded, *options)[1])


def test_an_anonymous_report_keeps_the_lessons_and_nothing_of_any_student(graded, viterbi):
    page = str(report_of(graded, "--anonymous")[1])
    quoted = [f.code for g in viterbi.groups for f in g.verdict.findings if f.code]
    assert quoted
    people = [*(row.student for row in viterbi.table.rows), *filter(None, viterbi.names.values())]
    for private in [*people, *quoted, "Zebedee", "Zteam", "onerror", "def ", "raise Value"]:
        assert private not in html.unescape(page)
    topic = viterbi.group("viterbi_init-unnamed-1").topic
    for lesson in ("step-transitions-transposed", "it raised ValueError.", "DP table", topic):
        assert lesson in page


@pytest.mark.parametrize("change", [lambda a: a[..., :-1], lambda a: a * np.nan, lambda a: a[0]])
def test_arrays_stored_for_other_cases_are_left_undrawn(changed, tmp_path, change):
    course = changed
    for student in ("zoffset1", "zturned2"):
        result = course.result("viterbi", student)
        for mark in result.marks:
            for arrays in (mark.wrong, mark.example):
                arrays.update({k: np.array(change(a)) for k, a in arrays.items() if a.ndim})
            if student == "zoffset1" and mark.verdict and mark.verdict.case is not None:
                object.__setattr__(mark.verdict, "case", 99)
        path = course.root / "autograded" / student / "viterbi" / "result.json"
        path.unlink()
        path.write_bytes(result.pack())
    reports.write_report(reports.load("viterbi", course.root), tmp_path / "report.html")
    assert "cases have changed since grading" in (tmp_path / "report.html").read_text("utf-8")


def larger(graded, size, model):
    """A class in which each student is wrong as this one is, but with outputs of their own."""
    [row] = [row for row in graded.table.rows if row.student == model]
    results, rows = {}, []
    for name in map("student{}".format, range(size)):
        marks = [
            replace(
                mark, signature=name, verdict=mark.verdict and replace(mark.verdict, findings=())
            )
            for mark in row.result.marks
        ]
        results[name] = replace(row.result, student=name, marks=marks)
        rows.append(replace(row, student=name, handed_in_by=name))
    return replace(graded, results=results, table=replace(graded.table, rows=rows))


def test_a_class_that_is_wrong_in_a_thousand_ways_fits_a_small_page(viterbi, tmp_path):
    reports.write_report(larger(viterbi, 1000, "zoffset2"), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert f"{1000 - MOST_UNNAMED} more groups" in page
    assert '<a href="#s999">student999</a>' in page and '<tr id="s999"' in page
    assert len(page) < 2_000_000


def test_300_students_keep_their_headings_and_print_on_a_few_pages(viterbi, browser, tmp_path):
    reports.write_report(larger(viterbi, 300, "zturned1"), tmp_path / "r.html")
    with offline_page(browser, tmp_path / "r.html") as page:
        page.locator("#s299").scroll_into_view_if_needed()
        assert page.locator("#students thead").bounding_box()["y"] >= 0
        page.pdf(path=tmp_path / "r.pdf", format="A4")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 703, "height": 1000})  # A4, less its margins
        notes = page.locator("#students th:has-text('Notes')")
        box = notes.bounding_box()
        assert box["width"] > 100 and box["x"] + box["width"] <= 703
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext isn't installed")
    printed = subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"], encoding="utf-8")
    *sheets, _ = printed.split("\f")
    assert len(sheets) <= 12 and "student299" in sheets[-1] and "Mistakes" in sheets[-1]


def test_a_report_before_grading_says_what_to_do(course):
    assert "nbgrader autograde nplm" in nlplab(course.root, "report", "nplm", "-o", "report.html")
    assert "Nobody has a score yet" in (course.root / "report.html").read_text(encoding="utf-8")
    with pytest.raises(UserError, match=r"must end in \.html"):
        nlplab(course.root, "report", "nplm", "-o", "gradebook.db")


def test_the_notebook_for_tas_runs(graded, tmp_path):
    notebook = json.loads((Path(__file__).parents[2] / "docs" / "ta-notebook.ipynb").read_bytes())
    setting, *cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    names = {}
    exec(setting, names)
    names["COURSE"] = graded.root
    with contextlib.chdir(tmp_path):
        for cell in cells:
            exec(cell, names)
    assert {path.suffix for path in tmp_path.iterdir()} == {".html", ".pdf"}


def test_a_mistyped_id_in_a_notebook_is_one_line(graded):
    script = """
from IPython.core.interactiveshell import InteractiveShell
InteractiveShell.instance().run_cell(
    "from autograder import reports; reports.plot(reports.load('viterbi'), student='zshapo')"
)"""
    [line] = run(graded.root, sys.executable, "-c", script).stdout.splitlines()
    assert "Did you mean zshape" in line
