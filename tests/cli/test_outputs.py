"""No command writes where students will get it."""

import pytest
from in_process import nlplab
from typer.main import get_command

from autograder.cli import app
from autograder.errors import UserError

LAB = "viterbi"
# Every command with -o, so that a new one is tried too.
WRITERS = [
    name
    for name, command in get_command(app).commands.items()
    if any("-o" in option.opts for option in command.params)
]
PLOT = ("plot", LAB, "--reference", "-o")


@pytest.fixture(scope="module")
def shared(new_course, tmp_path_factory):
    course, elsewhere = new_course(), tmp_path_factory.mktemp("elsewhere")
    course.configure(f"c.Exchange.root = {str(elsewhere / 'exchange')!r}")
    (course.root / "feedback" / "ada" / LAB).mkdir(parents=True)
    (course.root / "shortcut").symlink_to(course.root / "release" / LAB)
    (course.root / "release" / "nplm").rename(elsewhere / "nplm")
    (course.root / "release" / "nplm").symlink_to(elsewhere / "nplm")
    return course.root, elsewhere


def assert_refused(where, *arguments):
    with pytest.raises(UserError, match="students get what is in"):
        nlplab(where, *arguments)
    assert not (where / arguments[-1]).exists()


@pytest.mark.parametrize("command", WRITERS)
def test_no_command_writes_into_the_release(shared, command):
    needs = ["--variants", 1] * (command == "quiz")
    name = "x.png" if command == "plot" else "x.html"
    assert_refused(shared[0], command, LAB, *needs, "-o", f"release/{LAB}/{name}")


@pytest.mark.parametrize(
    "folder",
    [
        "release",
        "source/viterbi/new",
        "solution/../source/viterbi",
        "feedback/ada/viterbi",
        "shortcut",
        "release/nplm",
        "{}/nplm",
        "{}/exchange/outbound",
    ],
)
def test_each_way_to_the_students_is_closed(shared, folder):
    root, elsewhere = shared
    assert_refused(root, *PLOT, f"{folder.format(elsewhere)}/x.png")


def test_they_are_closed_from_any_other_folder_too(shared):
    root, elsewhere = shared
    assert_refused(root / "release" / LAB, *PLOT, "x.png")
    assert_refused(elsewhere, "key", LAB, "-o", root / "source" / LAB / "key.ipynb")
    with pytest.raises(UserError, match="students get what is in"):
        nlplab(root / "release" / LAB, "key", LAB)


@pytest.mark.parametrize(
    "name", ["release.csv", "released/g.csv", "feedback/g.csv", "a/source/g.csv"]
)
def test_a_name_that_is_only_like_theirs_is_fine(shared, name):
    nlplab(shared[0], "export", LAB, "-o", name)
    assert (shared[0] / name).read_bytes().startswith(b"student,")


def test_the_config_names_the_folders_and_a_command_reads_it_once(course):
    course.configure(
        "c.CourseDirectory.feedback_directory = 'returned'", "open('reads', 'a').write('.')"
    )
    (course.root / "returned" / "ada" / LAB).mkdir(parents=True)
    assert_refused(course.root, "report", LAB, "-o", f"returned/ada/{LAB}/r.html")
    once = (course.root / "reads").read_text()
    nlplab(course, "report", LAB, "-o", "r.html")
    assert (course.root / "reads").read_text() == once * 2


def test_a_wrong_folder_or_name_is_pointed_to_the_right_one(shared):
    root, _ = shared
    with pytest.raises(UserError, match=r"Run this in .*nlp course$"):
        nlplab(root / "feedback", "attempt", LAB, "ada")
    with pytest.raises(UserError, match=r"Did you mean viterbi\?$"):
        nlplab(root, "attempt", "VITERBI", "ada")
