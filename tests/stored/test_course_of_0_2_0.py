"""A course that nlplab 0.2.0 made, with every format that it stores, opens whole."""

import contextlib
import csv
import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from courses import CourseFolder
from in_process import nlplab
from lms_files import write_zip

from autograder import corpora, reports
from autograder.authoring.new_lab import release
from autograder.course.folder import Course
from autograder.course.pending import Reason
from autograder.exercises import LABS, suites
from autograder.reports.feedback import FeedbackPages
from labkit.checking.cases import Outcome, load_suites
from labkit.checking.codec import encode
from labkit.checking.judge import judge

# What 0.2.0 held against each score, beside its own tables. The other scores were final.
PENDING = {
    "baum_welch": {"cy": {Reason.UNMARKED, Reason.FLAGGED}, "dee": {Reason.NO_SCORE}},
    "words": {
        "cy": {Reason.RECHECK, Reason.TIME},
        "dee": {Reason.UNMARKED, Reason.TIME},
        "gus": {Reason.UNMARKED, Reason.ATTEMPT},
        "roebob_1235": {Reason.UNMARKED, Reason.TIME},
    },
}
PROSE = ("notes", "pending", "findings")  # their words may change


def unpack(folder):
    """As after a copy that keeps no dates: every file is as new as every other."""
    with tarfile.open(Path(__file__).parent / "course-0.2.0.tar.xz") as archive:
        archive.extraction_filter = lambda member, _: member  # `filter=` needs Python 3.11.4
        archive.extractall(folder)
    now = folder.stat().st_mtime
    for path in folder.rglob("*"):
        os.utime(path, (now, now))
    return CourseFolder(folder / "course")


def read(path):
    with path.open(encoding="utf-8", newline="") as table:
        rows = csv.DictReader(table)
        return [{column: row[column] for column in row if column not in PROSE} for row in rows]


def assert_as_it_was(course, lab, ignoring=()):
    nlplab(course, "export", lab, "-o", "now.csv")
    assert read(course.root / "now.csv") == read(course.root / f"{lab}.csv")
    rows = reports.load(lab, course.root).table.rows
    reasons = {row.student: {p.reason for p in row.pending} - {*ignoring} for row in rows}
    assert {student: own for student, own in reasons.items() if own} == PENDING[lab]


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path)


@pytest.mark.parametrize("lab", PENDING)
def test_it_has_the_same_scores_before_anything_is_graded_again(old, lab):
    # Any change to the grader's code leaves a score pending until it has been graded again.
    assert_as_it_was(old, lab, ignoring=[Reason.GRADING])


def test_it_regrades_to_the_same_scores_and_those_that_were_final_are_final(old):
    log = old.nbgrader("autograde", "*", "--force")
    assert "Score changed" not in log
    assert "hand out the zip again" not in log
    for lab in PENDING:
        assert_as_it_was(old, lab)


def test_its_students_checks_have_the_cases_that_the_grader_has(old):
    released = load_suites(old.root / "release/baum_welch/labkit/data/baum_welch.cases.json.gz")
    for name, exercise in LABS["baum_welch"].exercises.items():
        cases = suites.cases(exercise, suites.PUBLIC_SEED)
        outcomes = [Outcome(case.expected) for case in released[name].cases]
        assert judge(exercise.task, cases, outcomes, []).passed
        assert encode(released[name].task) == encode(exercise.task)


def test_its_feedback_has_the_comments_rubric_lines_findings_and_extensions(old):
    # Not by the command, which leaves out scores from before a change to the grader.
    with contextlib.chdir(old.root), Course() as course:
        row = reports.load("baum_welch", course).submissions["cy"]
        page = FeedbackPages(course, "baum_welch").of(row)["baum_welch"].decode()
    for words in ("Say why.", "0.5 of 1", "log_pi = log_pi * 3</code>", "with your extension"):
        assert words in page


def test_a_markers_saved_file_is_imported(old):
    assert "imported: 1." in nlplab(old, "mark", "baum_welch", "--import", "not-imported.json")
    with old.gradebook() as gradebook:
        assert gradebook.find_grade("q_likelihood", *["baum_welch"] * 2, "cy").manual_score == 2


def test_a_removed_cell_comes_back_with_its_mark_and_comment(old):
    shutil.copy(old.root / "with-remarks.ipynb", old.root / "source/words/words.ipynb")
    shutil.rmtree(old.root / "release/words")
    with contextlib.chdir(old.root), Course() as course:
        release(course, "words")
    with old.gradebook() as gradebook:
        place = ("q_remarks", "words", "words", "ada")
        assert gradebook.find_grade(*place).manual_score == 1.5
        assert gradebook.find_comment(*place).manual_comment == "Thank you."


def test_its_download_is_recognised_when_it_is_collected_again(old):
    work = (old.root / "submitted/roebob_1235/words/words.ipynb").read_bytes()
    download = write_zip(old.root / "in.zip", {"roebob_LATE_1235_502_words.ipynb": work})
    assert "1 unchanged" in nlplab(old, "collect", "words", download)


def test_its_typed_due_date_shows_a_change_of_time_zone(old):
    old.configure("c.NlpLab.timezone = 'America/Los_Angeles'")
    ada = reports.load("baum_welch", old.root).table.rows[0]
    assert "2025-10-01 23:59, was set before c.NlpLab.timezone changed" in ada.why


def test_its_packed_corpus_and_saved_model_are_read(old):
    packed = corpora.load(str(old.root / "release/baum_welch/labkit/data/corpus.json.gz"))
    assert (packed.name, packed.train[0]) == ("starter", corpora.load("starter").train[0])
    told = nlplab(old, "lm", "--load", "story.npz", "--prompt", "Once upon", "--temperature", "0")
    assert told == json.loads((old.root / "told.json").read_bytes())
