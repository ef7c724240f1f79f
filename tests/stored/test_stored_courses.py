"""A course that nlplab 0.1.0 made, collected, graded and marked opens whole."""

import csv
import json
import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest
from courses import CourseFolder
from in_process import nlplab
from lms_files import write_zip
from nbclient import NotebookClient

from autograder import __version__, reports
from autograder.errors import UserError
from autograder.notebooks import stated

LABS = ("viterbi", "nplm")
# Their words may change. Every other column of the table must stay as it was.
PROSE = ("notes", "pending", "findings")


def unpack(folder):
    with tarfile.open(Path(__file__).parent / "course-0.1.0.tar.xz") as archive:
        archive.extraction_filter = lambda member, _: member  # `filter=` needs Python 3.11.4
        archive.extractall(folder)
    return CourseFolder(folder / "course")


def read(path):
    with path.open(encoding="utf-8", newline="") as table:
        return {row["student"]: row for row in csv.DictReader(table)}


def assert_as_it_was(course, lab):
    nlplab(course, "export", lab, "-o", "now.csv")
    then, now = (read(course.root / name) for name in (f"{lab}.csv", "now.csv"))
    assert now.keys() == then.keys()
    for student, row in then.items():
        kept = [column for column in row if column not in PROSE]
        assert [now[student][column] for column in kept] == [row[column] for column in kept]
    return now


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path)


@pytest.fixture(scope="module")
def regraded(tmp_path_factory):
    course = unpack(tmp_path_factory.mktemp("old"))
    return course, course.nbgrader("autograde", "*")


def test_it_reports_before_anything_is_graded_again(old):
    for lab in LABS:
        assert_as_it_was(old, lab)
        nlplab(old, "report", lab, "-o", "report.html")
        nlplab(old, "plot", lab, "-o", "plot.png")
    graded = reports.load("viterbi", old.root)
    assert {group.name: group.students for group in graded.groups} == {
        "step-emission-missing": ["bao"],
        "viterbi_init-unnamed-1": ["cy"],
    }
    old.nbgrader("generate_feedback", "viterbi")
    assert "About q_sweeps." in (old.root / "feedback/ada/viterbi/viterbi.html").read_text("utf-8")


def test_its_download_is_recognised_when_it_is_collected_again(old):
    work = (old.root / "submitted/roebob_1235/nplm/nplm.ipynb").read_bytes()
    download = write_zip(old.root / "in.zip", {"roebob_1235_502_nplm.ipynb": work})
    assert "1 unchanged" in nlplab(old, "collect", "nplm", download)


def test_it_is_migrated_once(old):
    source = old.root / "source" / "nplm" / "nplm.ipynb"
    before = json.loads(source.read_bytes())
    nlplab(old, "export", "nplm", "-o", "now.csv")
    after = json.loads(source.read_bytes())
    assert (stated(before, "lab"), stated(after, "lab"), after["cells"]) == (
        "",
        "nplm",
        before["cells"],
    )
    source.write_text(json.dumps(before))
    nlplab(old, "export", "nplm", "-o", "now.csv")
    assert json.loads(source.read_bytes()) == before

    record = old.root / ".nlplab" / "course.json"
    assert json.loads(record.read_bytes())["version"] == __version__
    assert nlplab(old, "--version") == f"nlplab {__version__}\n"
    record.write_text('{"format": 99, "version": "9.0"}')
    with pytest.raises(UserError, match=r"is for nlplab 9\.0"):
        nlplab(old, "export", "nplm", "-o", "now.csv")


def test_it_regrades_to_the_same_scores_and_says_that_the_checks_are_older(regraded):
    course, log = regraded
    assert "Score changed" not in log
    assert log.count("checks are from nlplab 0.1.0") == len(LABS)
    assert_as_it_was(course, "nplm")
    rows = assert_as_it_was(course, "viterbi")
    # Neither its due date nor Blackboard's times are known to have stated a zone.
    assert all("set c.NlpLab.timezone" in rows[student]["pending"] for student in ("ada", "cy"))


def test_its_times_are_checked_once_the_zone_is_set(regraded, tmp_path):
    course = CourseFolder(shutil.copytree(regraded[0].root, tmp_path / "course"))
    course.configure("c.NlpLab.timezone = 'UTC'")
    rows = assert_as_it_was(course, "viterbi")
    assert (rows["ada"]["pending"], rows["cy"]["pending"]) == ("", "")
    course.configure("c.NlpLab.timezone = 'America/New_York'")
    nlplab(course, "export", "viterbi", "-o", "now.csv")
    assert "may be in UTC: set it again" in read(course.root / "now.csv")["ada"]["pending"]


def test_it_releases_again_and_its_own_handouts_run_beside_the_new_labkit(regraded, tmp_path):
    course = CourseFolder(shutil.copytree(regraded[0].root, tmp_path / "course"))
    # A hundredth of the training, since this asks only whether every cell runs.
    source = course.root / "source" / "nplm" / "nplm.ipynb"
    source.write_bytes(
        source.read_bytes().replace(b": 4500", b": 45").replace(b"steps=300", b"steps=3")
    )
    course.nbgrader("generate_assignment", "*", "--force")
    assert "checks are from" not in course.nbgrader("autograde", "*")
    for lab in LABS:
        assert_as_it_was(course, lab)
        text = json.dumps(course.solved(lab))
        folder = {"metadata": {"path": course.root / "release" / lab}}
        ran = NotebookClient(nbformat.reads(text, 4), resources=folder).execute()
        assert all(cell.execution_count for cell in ran.cells if cell.cell_type == "code")


def test_its_saved_model_tells_the_same_story(old):
    told = old.nlplab("lm", "--load", "story.npz", "--prompt", "Once upon", "--temperature", "0")
    assert told == json.loads((old.root / "told.json").read_bytes())
