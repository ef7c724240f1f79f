"""`nlplab collect`: who gets which files, whatever the download holds, however often it runs."""

import json
import stat
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import nlplab
from lms_files import write_zip

from autograder.course.attempts import Person, load_record
from autograder.errors import UserError
from autograder.lms import download
from autograder.lms.student_ids import assign_ids


def collect(course, files, *options, lab="viterbi"):
    return nlplab(course, "collect", lab, write_zip(course.root / "in.zip", files), *options)


def placed(course, lab="viterbi"):
    """The text of each student's files, as the grader would find them."""
    return {
        folder.parent.name: {
            path.relative_to(folder).as_posix(): path.read_text()
            for path in folder.rglob("[!.]*")
            if path.is_file()
        }
        for folder in course.root.glob(f"submitted/*/{lab}")
    }


def kept(course):
    return sorted(path.read_text() for path in course.root.glob(".nlplab/attempts/**/*.ipynb"))


def test_another_labs_download_displaces_nothing(course):
    def download(first, *labs):
        work = [{"cells": [], "metadata": {"nlplab": {"lab": lab}}} for lab in labs]
        return {f"s{n}_10{n}_{first + n}_lab.ipynb": own for n, own in enumerate(work)}

    assert "1 new" in collect(course, download(10, "nplm"))  # one student's slip is theirs
    assert "3 new" in collect(course, download(20, "nplm", "nplm", "viterbi", "viterbi"))
    before, later = placed(course), download(30, "viterbi", "nplm", "nplm")
    with pytest.raises(UserError, match="holds work on the lab 'nplm', not viterbi"):
        collect(course, later)
    assert placed(course) == before
    assert "3 resubmitted" in collect(course, download(40, "a", "a", "a"), "--force")


def test_another_labs_download_is_noticed_inside_students_zips(course, tmp_path):
    own = write_zip(tmp_path / "own.zip", {"nplm/nplm.ipynb": course.blank("nplm")}).read_bytes()
    download = {f"s{n}_10{n}_{n}_nplm.zip": own for n in range(2)}
    with pytest.raises(UserError, match="holds work on the lab 'nplm', not viterbi"):
        collect(course, download)
    assert "2 new" in collect(course, download, lab="nplm")


def test_canvas_names(course):
    said = collect(
        course,
        {
            "núñezjosé_LATE_101_9001_viterbi-1.ipynb": "a",
            "núñezjosé_LATE_101_9002_helper.py": "b",
            "o_brien2_102_9003_2025_10_lab.ipynb": "c",
            "team_2_103_9004_viterbi.ipynb": "d",
            "liwei_104_text.html": "e",
            "liwei_105_link.html": "f",
            "LATE_anon_x7Kq2_9005_viterbi.ipynb": "g",
            "__MACOSX/._liwei_104_text.html": "",
            "notes.txt": "",
        },
    )
    assert placed(course) == {
        "núñezjosé_101": {"viterbi-1.ipynb": "a", "helper.py": "b"},
        "o_brien2_102": {"2025_10_lab.ipynb": "c"},
        "team_2_103": {"viterbi.ipynb": "d"},
        "liwei_104": {"text.html": "e"},
        "liwei_105": {"link.html": "f"},
        "anon_x7Kq2": {"viterbi.ipynb": "g"},
    }
    assert "Marked late by Canvas (2): anon_x7Kq2, núñezjosé_101" in said
    assert "Not placed (1): notes.txt" in said


@pytest.mark.parametrize("ending", ["/", "_/", "_"])
def test_moodle_names_inside_a_folder(course, ending):
    names = [f"NLP-Lab 1-77/Wei Li_{n}_assignsubmission_file{ending}v.ipynb" for n in (5, 6)]
    collect(course, dict(zip(names, "ab", strict=True)))
    assert placed(course) == {"wei-li_5": {"v.ipynb": "a"}, "wei-li_6": {"v.ipynb": "b"}}
    with course.gradebook() as gradebook:
        student = gradebook.find_student("wei-li_5")
        assert (student.first_name, student.last_name) == ("Wei", "Li")


def test_blackboard_takes_the_latest_attempt_and_reads_usernames_from_receipts(course):
    course.configure("c.NlpLab.timezone = 'America/New_York'")
    collect(
        course,
        {
            "Lab_1_s_ada_attempt_2025-10-02-09-00-00_v.ipynb": "second",
            "Lab_1_s_ada_attempt_2025-10-01-23-00-00_v.ipynb": "first",
            "Lab_1_s_ada_attempt_2025-10-01-23-00-00.txt": "Name: Ada King (s_ada)\r\nAssignment:",
            "Lab_1_s_bo_attempt_2025-12-01-09-00-00_my_attempt_2.ipynb": "bo",
        },
    )
    assert placed(course) == {
        "s_ada": {"v.ipynb": "second", "timestamp.txt": "2025-10-02 13:00:00.000000 UTC"},
        "s_bo": {"my_attempt_2.ipynb": "bo", "timestamp.txt": "2025-12-01 14:00:00.000000 UTC"},
    }
    assert kept(course) == ["first"]


def test_brightspace_dates(course):
    said = collect(
        course,
        {
            "11-900 - Mary-Ann Lee - Sept 30, 2025 1159 PM/v.ipynb": "first",
            "11-900 - Mary-Ann Lee - Oct 1, 2025 1204 AM/v.ipynb": "second",
            "12-900 - Mary-Ann Lee - May 18, 2025 904 p.m. - v - Copy.ipynb": "namesake",
            "13-900 - Luc Roy - 3 févr. 2025 1200/v.ipynb": "which",
            "13-900 - Luc Roy - 1 août 2025 1200/v.ipynb": "is later?",
            "index.html": "",
        },
    )
    assert placed(course) == {
        "luc-roy_13": {"v.ipynb": "which"},
        "mary-ann-lee_11": {"v.ipynb": "second", "timestamp.txt": "2025-10-01 00:04:00"},
        "mary-ann-lee_12": {
            "v - Copy.ipynb": "namesake",
            "timestamp.txt": "2025-05-18 21:04:00",
        },
    }
    assert "nlplab attempt viterbi STUDENT (1): luc-roy_13" in said
    assert "state no zone" in said


def test_brightspace_downloads_of_one_student_each_are_not_one_students(course):
    for day, who in enumerate(["900-11 - Al Oak", "900-12 - Bo Elm"], 1):
        collect(course, {f"{who} - Oct {day}, 2025 904 PM/v.ipynb": who[9:]})
    found = {student[:6]: files["v.ipynb"] for student, files in placed(course).items()}
    assert found == {"al-oak": "Al Oak", "bo-elm": "Bo Elm"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            ["all/ada/src/v.ipynb", "all/bo_viterbi.ipynb", "all/cy.zip", "all/cy.py"],
            {"ada": ["src/v.ipynb"], "bo": ["bo_viterbi.ipynb"], "cy": ["cy.py", "cy.zip"]},
        ),
        (["ada/viterbi.ipynb", "ada/old.ipynb"], {"ada": ["old.ipynb", "viterbi.ipynb"]}),
        (["ada/viterbi/viterbi.ipynb"], {"ada": ["viterbi/viterbi.ipynb"]}),
        (
            ["ada/hw_1_2_final.ipynb", "ada/viterbi.ipynb"],
            {"ada": ["hw_1_2_final.ipynb", "viterbi.ipynb"]},
        ),
        (["Ada/a.ipynb", "ada/b.ipynb"], {"Ada": ["a.ipynb"], "ada-2": ["b.ipynb"]}),
    ],
)
def test_plain_downloads(course, files, expected):
    collect(course, dict.fromkeys(files, "x"))
    assert {student: sorted(own) for student, own in placed(course).items()} == expected


def test_a_folder_is_collected_without_following_links(course, tmp_path):
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada" / "v.ipynb").write_text("a")
    (tmp_path / "ada" / "seed").symlink_to(course.root / ".nlplab" / "seed")
    (tmp_path / "bo").symlink_to(course.root)
    assert "Refused (2)" in nlplab(course, "collect", "viterbi", tmp_path)
    assert placed(course) == {"ada": {"v.ipynb": "a"}}


def test_names_that_only_look_like_canvas_are_not_merged(course):
    files = {"ada_2025_10_lab.ipynb": "a", "bo_2025_10_lab.ipynb": "b"}
    with pytest.raises(UserError, match="nothing was collected"):
        collect(course, files)
    collect(course, files, "--lms", "plain")
    assert len(placed(course)) == 2


def test_a_student_keeps_their_id_when_their_name_changes(course):
    collect(course, {"kingada_101_9001_v.ipynb": "a"})
    collect(
        course, {"lovelaceada_101_9500_n.ipynb": "b", "kingada_102_9501_n.ipynb": "c"}, lab="nplm"
    )
    assert placed(course, "nplm") == {
        "kingada_101": {"n.ipynb": "b"},
        "kingada_102": {"n.ipynb": "c"},
    }


@pytest.mark.parametrize(
    "name",
    [
        "ada_1_{}_v.ipynb",
        "Ada_1_assignsubmission_file/v.ipynb",
        "Lab_ada_attempt_2025-10-0{}-09-00-00_v.ipynb",
        "ada/v.ipynb",
    ],
)
def test_collecting_again_loses_nothing(course, name):
    def current():
        (files,) = placed(course).values()
        return files["v.ipynb"]

    first, second = {name.format(1): "first"}, {name.format(2): "second"}
    collect(course, first)
    next(course.root.glob("submitted/*/viterbi/v.ipynb")).write_text("first, repaired")
    assert "1 unchanged" in collect(course, first)
    assert "1 resubmitted" in collect(course, second)
    assert "A later attempt is here already" in collect(course, first)
    assert (current(), kept(course)) == ("second", ["first, repaired"])
    collect(course, first, "--force")
    assert (current(), kept(course)) == ("first", ["first, repaired", "second"])


@pytest.mark.parametrize(
    "name", ["ada_1_{}_v.ipynb", "Lab_ada_1_attempt_2025-10-0{}-09-00-00_v.ipynb", "ada_1/v.ipynb"]
)
def test_an_earlier_attempt_can_be_chosen_and_stays_until_a_new_one_comes(course, name):
    def current():
        ((student, files),) = placed(course).items()
        return student, files["v.ipynb"]

    for number, text in enumerate(["first", "second"], 1):
        collect(course, {name.format(number): text})
    student = current()[0]
    assert "\n1: " in nlplab(course, "attempt", "viterbi", student)
    with pytest.raises(UserError, match=r"no attempt 7 at viterbi \(kept: 1\)"):
        nlplab(course, "attempt", "viterbi", student, 7)
    nlplab(course, "attempt", "viterbi", student, 1)
    collect(course, {name.format(2): "second"})
    assert (current()[1], kept(course)) == ("first", ["second"])
    collect(course, {name.format(3): "third"})
    assert (current()[1], kept(course)) == ("third", ["first", "second"])


def test_an_older_moodle_download_replaces_nothing(course):
    for day, text in {3: "newer", 1: "older"}.items():
        name = zipfile.ZipInfo("Al Oak_1_assignsubmission_file/v.ipynb", (2025, 10, day, 9, 0, 0))
        collect(course, {name: text})
    assert (placed(course), kept(course)) == ({"al-oak_1": {"v.ipynb": "newer"}}, ["older"])


def test_a_student_can_go_back_to_an_earlier_attempt_on_moodle(course):
    for day, text in [(1, "first"), (2, "second"), (3, "first"), (2, "second")]:
        name = zipfile.ZipInfo("Al Oak_1_assignsubmission_file/v.ipynb", (2025, 10, day, 9, 0, 0))
        assert "Pending" not in collect(course, {name: text})
    assert placed(course) == {"al-oak_1": {"v.ipynb": "first"}}


def test_work_placed_by_hand_is_kept(course):
    course.submit("ada", "viterbi", "by hand")
    collect(course, {"ada.ipynb": "collected"})
    assert (placed(course), kept(course)) == ({"ada": {"ada.ipynb": "collected"}}, ["by hand"])


def test_an_emailed_file_keeps_the_students_place_in_the_lms(course):
    collect(course, {"ada_101_9001_v.ipynb": "cut short"})
    collect(course, {"ada_101/v.ipynb": "emailed"})
    collect(course, {"ada_101_9001_v.ipynb": "cut short"})
    record = json.loads((course.root / "submitted/ada_101/viterbi/.lms.json").read_text())
    assert placed(course) == {"ada_101": {"v.ipynb": "emailed"}}
    assert (record["format"], record["lms"], record["attempt"]["person"]["key"]) == (
        2,
        "Canvas",
        "101",
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("jdoe_viterbi.ipynb", "jdoe_viterbi (1).ipynb"),
        ("jdoe_viterbi (9).ipynb", "jdoe_viterbi(10).ipynb"),
        ("jdoe/v.ipynb", "jdoe (2)/v.ipynb"),
    ],
)
def test_a_numbered_copy_is_a_later_attempt(course, first, second):
    collect(course, {second: "new", first: "old", "jdoe.py": "helper", "al.ipynb": "a"})
    assert {who: sorted(files.values()) for who, files in placed(course).items()} == {
        "al": ["a"],
        "jdoe": ["helper", "new"],
    }
    assert kept(course) == ["old"]


def test_versions_in_no_stated_order_are_one_students(course):
    names = ["jdoe_viterbi", "jdoe_viterbi - Copy", "Copy of jdoe_viterbi", "jdoe-viterbi_v2"]
    collect(course, {f"{name}.ipynb": name for name in names})
    assert {who: len(files) for who, files in placed(course).items()} == {"jdoe": 4}


def test_a_file_emailed_before_the_download_is_the_same_students(course):
    collect(course, {"roebob_1235.ipynb": "emailed"})
    collect(course, {"roebob_1235_77_v.ipynb": "uploaded"})
    assert (placed(course), kept(course)) == ({"roebob_1235": {"v.ipynb": "uploaded"}}, ["emailed"])


def test_attempts_with_no_time_remember_a_late_one(course):
    collect(course, {"Lab_ada_attempt_2025-10-09-09-00-00_v.ipynb": "a"})
    collect(course, {"bo_LATE_2_77_v.ipynb": "b"})
    for text in ("emailed", "emailed again"):
        collect(course, {"ada.ipynb": text, "bo_2.ipynb": text})
    ada, bo = (load_record(course.root / f"submitted/{who}/viterbi") for who in ("ada", "bo_2"))
    assert (ada.timestamp, ada.is_emailed, ada.is_marked_late) == ("", True, False)
    assert (bo.attempt.late, bo.earlier_late) == (False, True)


def test_a_record_of_format_1_loads_whole(tmp_path):
    person = {
        "key": "1",
        "name": "ada",
        "numbered_by": "Canvas",
        "one_lab_only": False,
        "other_keys": [],
    }
    attempt = {"person": person, "time": "", "serial": 9, "late": True, "prefix": "ada_LATE_1_9_"}
    old = {"format": 1, "lms": "Canvas", "attempt": attempt, "digest": "ab", "timestamp": ""}
    (tmp_path / ".lms.json").write_text(json.dumps(old))
    new = json.loads(load_record(tmp_path).pack())
    assert new["attempt"].items() >= attempt.items()
    assert (new["lms"], new["digest"], new["earlier_late"]) == ("Canvas", "ab", False)


def test_a_moodle_teams_number_is_not_another_labs_participant(course):
    collect(course, {"Bob Roe_12_assignsubmission_file/v.ipynb": "a"})
    teams = ["Team A_12", "Default group"]
    collect(course, {f"{team}_assignsubmission_file/n.ipynb": "b" for team in teams}, lab="nplm")
    assert placed(course, "nplm").keys() == {"team-a_12", "default-group_0"}


def test_checkpoints_and_typed_text_are_kept_for_the_grader(course):
    start = "Lab_{0}_attempt_2025-10-01-09-00-00"
    receipt = (
        "Name: A B ({0})\r\nAssignment: Lab\r\n\r\nSubmission Field:\r\n{1}\r\n\r\nComments:\r\n"
        "There are no student comments for this assignment.\r\n\r\nFiles:\r\n\tFilename: v.ipynb"
    )
    typed = {"a": "Q1: ties", "b": "There is no student submission text data for this assignment."}
    collect(course, {f"{start.format(k)}.txt": receipt.format(k, v) for k, v in typed.items()})
    collect(
        course, {"c/v.ipynb": "", "c/.ipynb_checkpoints/v.ipynb": "", ".ipynb_checkpoints/x": ""}
    )
    work = placed(course)
    assert (work.keys(), work["b"].keys() - {"timestamp.txt"}) == (
        {*"abc"},
        {"blackboard-receipt.txt"},
    )
    assert work["a"]["typed-in-the-lms.txt"] == "Q1: ties"
    assert work["c"].keys() == {"v.ipynb", ".ipynb_checkpoints/v.ipynb"}


def test_students_cannot_set_their_own_time_or_record(course):
    own = dict.fromkeys(("timestamp.txt", "TIMESTAMP.TXT", ".lms.json"), "2000-01-01")
    collect(course, {f"ada_1_{n}_{name}": text for n, (name, text) in enumerate(own.items())})
    names = {name.lower() for name in placed(course)["ada_1"]}
    assert names == {"timestamp-2.txt", "timestamp-3.txt", "_lms.json"}


def test_unsafe_entries_are_refused_and_the_rest_placed(course, tmp_path):
    link = zipfile.ZipInfo("ada/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    outside = ["../x.ipynb", "ada/../../x", f"{tmp_path}/x", "ada\\..\\..\\x", "C:\\x"]
    files = {"ada/v.ipynb": "a", "ada/v.ipynb/b": "b", link: "..", "bo/big.ipynb": " " * (51 << 20)}
    said = collect(course, files | dict.fromkeys(outside, "x"))
    work = placed(course)
    assert "big.ipynb was past the limit" in work["bo"].pop("left-out-of-the-download.txt")
    assert work == {"ada": {"v.ipynb": "a", "v-2.ipynb/b": "b"}, "bo": {}}
    assert said.count("points outside the folder") == len(outside)
    assert "ada/link (it is a link" in said
    assert "50 MB a file" in said
    assert not [*tmp_path.iterdir(), *course.root.parent.rglob("x*")]


def test_a_damaged_entry_replaces_nothing(course):
    collect(course, {"ada/v.ipynb": "good", "bo/v.ipynb": "b"})
    path = write_zip(
        course.root / "2.zip", {"ada/v.ipynb": "newer", "bo/v.ipynb": "c"}, zipfile.ZIP_STORED
    )
    path.write_bytes(path.read_bytes().replace(b"newer", b"newex"))
    assert "ada (ada/v.ipynb is damaged" in nlplab(course, "collect", "viterbi", path)
    assert placed(course) == {"ada": {"v.ipynb": "good"}, "bo": {"v.ipynb": "c"}}


@pytest.mark.parametrize("field", ["CRC", "file_size", "compress_size"])
def test_a_packed_entry_that_belies_its_header_is_damaged(course, field):
    with zipfile.ZipFile(course.root / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"ada/v.ipynb": "words " * 99, "bo/v.ipynb": "b", "bo/empty": ""}.items():
            archive.writestr(name, text)
        setattr(archive.filelist[0], field, 5)
    assert "ada/v.ipynb is damaged" in nlplab(course, "collect", "viterbi", "in.zip")
    assert placed(course) == {"bo": {"v.ipynb": "b", "empty": ""}}


def test_what_cannot_be_collected_is_an_error(course, monkeypatch):
    for files in ({}, {"grades.csv": "x"}, {"viterbi.ipynb": "whose?"}):
        with pytest.raises(UserError, match="nothing was collected"):
            collect(course, files)
    with pytest.raises(UserError, match="isn't a zip"):
        nlplab(course, "collect", "viterbi", "nbgrader_config.py")
    with pytest.raises(UserError, match="own submissions"):
        nlplab(course, "collect", "viterbi", "submitted")
    with pytest.raises(UserError, match="hasn't been released"):
        collect(course, {"ada.ipynb": "x"}, lab="vitrebi")
    monkeypatch.setattr(download, "MAX_DOWNLOAD", 100)
    with pytest.raises(UserError, match="past the limit"):
        collect(course, {"ada.ipynb": "x", "bo.ipynb": "x" * 100})
    assert placed(course) == {}


people = st.builds(
    Person,
    st.text("aA1_-2 /.é", min_size=1, max_size=3),
    st.text("aA/ ", max_size=2),
    st.sampled_from(["", "Canvas"]),
)


@settings(max_examples=200)
@given(st.lists(people, max_size=8, unique_by=lambda person: person.identity), st.data())
def test_ids_are_distinct_safe_and_stable(class_, data):
    ids = assign_ids(class_, {})
    assert len({student.casefold() for student in ids.values()}) == len(class_)
    assert all(student and "/" not in student and student[0] != "." for student in ids.values())
    known = {ids[person.identity]: [person] for person in class_}
    some = [person for person in data.draw(st.permutations(class_)) if data.draw(st.booleans())]
    assert assign_ids(some, known) == {person.identity: ids[person.identity] for person in some}
