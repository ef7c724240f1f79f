"""`nlplab roster`: one person across sheets, labs and downloads, however often it runs."""

import csv

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import nlplab
from lms_files import write_workbook, write_zip

from autograder.course.attempts import Person
from autograder.course.roster import ROSTER_FILE, load_roster
from autograder.errors import UserError
from autograder.lms.matching import Clues, Directory

HEADER = "student,name,email,section,team\n"
ANN, BO, CY = "ann,Ann Ames,aa@x.edu,A,Red\n", "bo,Bo Ek,be@x.edu,A,Red\n", "cy,Cy Li,cl@x.edu,B,\n"
CLASS = HEADER + ANN + BO + CY
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,viterbi (7)\n    Points Possible,,,,,100\n"
    '"Ames, Ann",101,s1,ann,A and B,\n"Li, Cy",103,s3,cy,B,\n"Student, Test",9,,t,A,\n'
)


def roster(course, text, *options):
    (course.root / "roster.csv").write_text(text, encoding="utf-8")
    return nlplab(course, "roster", "roster.csv", *options)


def collect(course, lab, *names, work="x"):
    files = dict.fromkeys(names, work)
    return nlplab(course, "collect", lab, write_zip(course.root / "in.zip", files))


def moodle(who):
    return f"{who}_assignsubmission_file/v.ipynb"


def members(course):
    return load_roster(course.root).members


def folders(course, lab):
    return {path.parent.name for path in course.root.glob(f"submitted/*/{lab}")}


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (CLASS, ("ann", "Ann Ames", "aa@x.edu", "A", "Red")),
        ("Name\nAnn Ames\n", ("ann-ames", "Ann Ames", "", "", "")),
        ("E-mail;Team\naa@x.edu;n/a\n", ("aa", "", "aa@x.edu", "", "")),
        ("Student,Section\nann,A\nann,B\n", ("ann", "", "", "A, B", "")),
        (CANVAS, ("amesann_101", "Ann Ames", "", "A, B", "")),
        (
            "Last Name,First Name,Username,Quiz [Total Pts: 5 Score] |1\nAmes,Ann,ann,",
            ("ann", "Ann Ames", "", "", ""),
        ),
        (
            "OrgDefinedId,Last Name,First Name,Quiz Points Grade\n#N01,Ames,Ann,\n",
            ("N01", "Ann Ames", "", "", ""),
        ),
        (
            "Identifier,Full name,Email,Group,Grade\nParticipant 4,Ann Ames,aa@x.edu,Red,\n",
            ("aa", "Ann Ames", "aa@x.edu", "", "Red"),
        ),
    ],
)
def test_each_kind_of_sheet_and_again(course, sheet, expected):
    roster(course, sheet)
    first, stored = next(iter(members(course).values())), (course.root / ROSTER_FILE).read_bytes()
    assert (first.id, first.name, first.email, first.section, first.team) == expected
    roster(course, sheet)
    assert (course.root / ROSTER_FILE).read_bytes() == stored
    with course.gradebook() as gradebook:
        assert (gradebook.find_student(first.id).email or "") == first.email


def test_a_workbook_with_numbers_and_merged_teams(course):
    rows = [["Class list"], [], ["student", "section", "team"], [20231, 1.0, "Red"], [20232, 1]]
    book = openpyxl.load_workbook(path := write_workbook(course.root / "r.xlsx", {"A": rows}))
    book.active.merge_cells("C4:C5")
    book.save(path)
    nlplab(course, "roster", path)
    assert load_roster(course.root).sharing("viterbi")["20232"] == ["20231", "20232"]
    assert load_roster(course.root).in_section("1") == {"20231", "20232"}
    with pytest.raises(UserError, match="The sections are: 1"):
        load_roster(course.root).in_section("2")


def test_every_download_finds_the_same_person(course):
    roster(course, CLASS)
    collect(course, "viterbi", moodle("Ann Ames_5"), moodle("Cy Li_6"))
    collect(course, "nplm", moodle("Ann Ames_6"))
    collect(course, "nplm", "licy_103_900_v.ipynb")
    collect(course, "nplm", "be@x.edu.ipynb")
    collect(course, "viterbi", "1-50 - Bo Ek - Sept 8, 2025 904 PM/v.ipynb")
    assert folders(course, "viterbi") == folders(course, "nplm") == {"ann", "bo", "cy"}
    assert "isn't on the roster (1): li-cy_7" in collect(course, "viterbi", moodle("Li Cy_7"))


def test_work_that_came_first_joins_the_roster(course):
    collect(course, "viterbi", moodle("Ann Ames_5"), moodle("Red_6"))
    collect(course, "nplm", moodle("Ann Ames_9"))
    roster(course, CLASS)
    found = load_roster(course.root)
    assert found.get("ann") is found.get("ann-ames_5") is found.get("ann-ames_9")
    assert (len(found.members), found.team_ids) == (3, {"red_6": "Red"})
    collect(course, "nplm", "ann.ipynb", work="emailed")
    assert folders(course, "nplm") == {"ann-ames_9"}


def test_namesakes_stay_apart_until_a_worksheet_tells_them(course):
    roster(course, "student,name,email\nw1,Wei Li,w1@x.edu\nw2,Wei Li,w2@x.edu\n")
    assert "wei-li_5 (w1 or w2)" in collect(
        course, "viterbi", *map(moodle, ("Wei Li_5", "Wei Li_6"))
    )
    roster(
        course,
        "Identifier,Full name,Email address,Grade\n"
        "Participant 5,Wei Li,w2@x.edu,\nParticipant 6,Wei Li,w1@x.edu,\n",
    )
    assert [m.ids for m in members(course).values()] == [["w1", "wei-li_6"], ["w2", "wei-li_5"]]


def test_a_namesake_replaces_nobodys_work(course):
    roster(course, CLASS)
    collect(course, "viterbi", moodle("Cy Li_5"))
    collect(course, "viterbi", moodle("Cy Li_6"), work="other")
    assert (course.root / "submitted/cy/viterbi/v.ipynb").read_text() == "x"
    assert members(course)["cy"].ids == ["cy"]


def test_teams_with_alike_names_stay_apart(course):
    roster(course, "student,team\na,1.10\nb,11.0\nc,C++\nd,C#\ne,c#\n")
    collect(course, "viterbi", moodle("C#_3"), moodle("1.10_4"))
    sharing = load_roster(course.root).sharing("viterbi")
    assert [len(sharing[student]) for student in "abcde"] == [2, 1, 1, 3, 3]


def test_a_student_column_settles_a_tie_and_a_stated_id_places_a_stranger(course):
    roster(course, "name\nBo Ek\n")
    with pytest.raises(UserError, match="it could be bo-ek"):
        roster(course, "student,name\nb1,Bo Ek\nb2,Bo Ek\n")
    collect(course, "viterbi", moodle("Bosse Ek_4"))
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("bosse-ek_4", lms_user_id="bo-ek")
    roster(course, "student,name\nbo-ek,Bo Ek\nb2,Bo Ek\n")
    assert [member.ids for member in members(course).values()] == [["bo-ek", "bosse-ek_4"], ["b2"]]


def test_two_sheets_add_up_and_only_the_lms_drops(course):
    roster(course, CANVAS)
    roster(course, "student,team\nann,Red\n")
    assert [(m.team, m.dropped) for m in members(course).values()] == [("Red", False), ("", False)]
    said = roster(course, CANVAS.replace('"Li, Cy",103,s3,cy', '"Li, Cy",104,s4,cy2'))
    assert "Added (1): licy_104" in said
    assert [m.id for m in members(course).values() if m.dropped] == ["licy_103"]
    assert members(course)["amesann_101"].team == "Red"


def test_a_team_shares_a_score_that_later_changes_leave_alone(course):
    def table():
        nlplab(course, "export", "viterbi", "-o", "t.csv")
        rows = csv.DictReader((course.root / "t.csv").read_text().splitlines())
        return {row["student"]: row["score"] for row in rows if row["score"]}

    roster(course, CLASS)
    collect(course, "viterbi", "red_101_900_v.ipynb", work=course.solved("viterbi"))
    course.nbgrader("autograde", "viterbi")
    assert table() == {"ann": "85", "bo": "85"}
    (course.root / "s.csv").write_text(CANVAS)
    nlplab(course, "export", "viterbi", "--into", "s.csv", "-o", "o.csv", "--provisional")
    assert (course.root / "o.csv").read_text() == CANVAS.replace("A and B,", "A and B,85")
    collect(course, "nplm", "amesann_101_950_n.ipynb")
    assert folders(course, "nplm") == {"ann"}

    changed = HEADER + ANN + CY.replace("B,", "B,red")
    assert "Keeps its teams" in roster(course, changed)
    assert (table(), members(course)["bo"].dropped) == ({"ann": "85", "bo": "85"}, True)
    roster(course, changed, "--teams-for", "viterbi")
    assert table() == {"ann": "85", "cy": "85"}


def test_teams_formed_later_leave_a_lab_that_was_done_alone(course):
    roster(course, CLASS.replace("Red", ""))
    collect(course, "viterbi", "ann.ipynb", "bo.ipynb")
    roster(course, CLASS)
    found = load_roster(course.root)
    assert (found.teams("viterbi"), found.teams("nplm")) == ({}, {"ann": "Red", "bo": "Red"})
    roster(course, CLASS, "--no-teams-for", "nplm")
    assert load_roster(course.root).teams("nplm") == {}


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (CLASS + ANN.replace("Red", "Blue"), "row 5: it can't be told from Ann Ames"),
        (CLASS + "di,Di Ng,aa@x.edu,A,\n", "row 5: it can't be told"),
        ("name\nWei Li\nWei Li\n", "row 3: it can't be told"),
        ("student\n2.02E+11\n", "lost its digits"),
        ("student,team,Team name\nann,A,B\n", "both give the team"),
        ("student,name\nann,Bo Ek\nbo,Ann Ames\n", "this id was Ann Ames's"),
        (HEADER, "no students"),
        ("section,team\nA,Red\n", "column for students"),
        (HEADER + "ann,Ames, Ann,aa@x.edu,A,Red\n", "more cells"),
    ],
)
def test_a_bad_sheet_changes_nothing(course, sheet, cause):
    roster(course, CLASS)
    stored = (course.root / ROSTER_FILE).read_bytes()
    with pytest.raises(UserError, match=cause):
        roster(course, sheet)
    assert (course.root / ROSTER_FILE).read_bytes() == stored


@settings(max_examples=150)
@given(st.lists(st.tuples(*[st.sampled_from(["Wei", "Li", "Al"])] * 2, *[st.booleans()] * 2)))
def test_a_number_finds_its_own_line_and_a_name_never_finds_one_of_two(class_):
    lines, wanted = {}, {}
    for number, (first, last, has_line_number, has_number) in enumerate(class_):
        for side, is_numbered in ((lines, has_line_number), (wanted, has_number)):
            side[number] = Clues()
            side[number].add_name(f"{first} {last}")
            if is_numbered:
                side[number].add_person(Person(str(number), numbered_by="Canvas"))
    sure = Directory(lines).match(wanted).sure
    assert all(student == line for student, line in sure.items())
    names = [own[:2] for own in class_]
    assert {n for n, name in enumerate(names) if names.count(name) == 1} <= sure.keys()


def test_a_command_takes_a_student_by_whatever_the_roster_knows(course):
    roster(course, CANVAS + '"Li, Cy",104,s4,cli,B,\n')
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("viterbi", duedate="2026-10-01 23:59 UTC")

    def extend(who):
        return nlplab(course, "extend", "viterbi", who, "--days", "1")

    for who in ("amesann_101", "ann", "S1", "Ann Ames", "ames, ann"):
        assert "due for amesann_101 on" in extend(who)
    assert "due for licy_104 on" in extend("cli")
    with pytest.raises(UserError, match="could be licy_103 or licy_104"):
        extend("Cy Li")
    with pytest.raises(UserError, match="no student 'Ames'"):
        extend("Ames")
