"""The late policy, in the real gradebook."""

import contextlib
import csv
import os
import shutil
from datetime import datetime
from functools import partial

import pytest
from courses import CourseFolder
from in_process import nlplab
from lms_files import write_zip

from autograder.course.folder import Course
from autograder.course.roster import ROSTER_FILE, Member, Roster
from autograder.course.scores import grade_table
from autograder.errors import UserError

HANDED_IN = {
    "early": "2025-10-01 11:00:00 UTC",
    "grace": "2025-10-01 09:00",
    "day": "2025-10-01 09:00:01 -0400",
    "days": "2025-10-03 10:00:00 AM EDT",
    "month": "2025-11-01 12:00:00 UTC",
}
POLICY = ("c.NlpLab.late_percent_per_day = 10", "c.NlpLab.late_grace_hours = 1")


@pytest.fixture(scope="module")
def original(new_course):
    course = new_course()
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("viterbi", duedate=datetime(2025, 10, 1, 12))
    for student, time in HANDED_IN.items():
        course.submit(student, "viterbi", course.solved("viterbi"))
        course.submit(student, "viterbi", time, "timestamp.txt")
    course.submit("month", "viterbi", course.solved("viterbi", q_greedy="Another answer."))
    course.configure(*POLICY, "c.NlpLab.timezone = 'America/New_York'")
    course.log = course.nbgrader("autograde", "viterbi")
    for student in HANDED_IN:
        for mark in course.result("viterbi", student).marks:
            if not mark.verdict:
                course.mark("viterbi", student, mark.cell, 0)
    return course


@pytest.fixture
def course(original, tmp_path):
    return CourseFolder(shutil.copytree(original.root, tmp_path / "course"))


def rows(course):
    with contextlib.chdir(course.root), Course() as opened:
        return {row.student: row for row in grade_table(opened, "viterbi").rows}


def scores(course):
    """The final ones."""
    return {student: row.score for student, row in rows(course).items() if row.is_final}


def enrol(course, **teams):
    members = {student: Member(student, team=team) for student, team in teams.items()}
    (course.root / ROSTER_FILE).write_bytes(Roster(members).pack())


def test_grading_prints_the_deadline_in_local_time_and_who_is_late(original):
    assert "Due: Wed 2025-10-01 08:00 EDT" in original.log
    assert "Late: days, Fri 2025-10-03 10:00 EDT (3 days, 25.5 points off)" in original.log
    assert original.log.count("Late: ") == 3


def test_each_day_begun_after_the_grace_period_costs_its_share(course):
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("viterbi", "day").late_submission_penalty == 8.5
    assert scores(course) == {"early": 85, "grace": 85, "day": 76.5, "days": 59.5, "month": 0}


def test_it_is_off_by_default(course):
    config = course.root / "nbgrader_config.py"
    config.write_text(config.read_text().replace("\n".join(POLICY), ""))
    assert set(scores(course).values()) == {85}


def test_an_extension_moves_the_due_date(course):
    with course.gradebook() as gradebook:
        gradebook.grant_extension("viterbi", "days", days=2)
    assert scores(course)["days"] == 76.5


def test_a_copy_without_its_hidden_folder_is_refused_until_that_is_back(course, tmp_path):
    nlplab(course, "extend", "viterbi", "days", "--days=9")
    hidden = (course.root / ".nlplab").rename(tmp_path / "left behind")
    assert "lost its hidden folder" in course.nbgrader("autograde", "viterbi", ok=False)
    course.nbgrader("db", "assignment", "add", "nplm", "--duedate", "2025-11-01 12:00")
    assert "lost its hidden folder" in course.nbgrader("export", ok=False)
    with pytest.raises(UserError, match="lost its hidden folder"):
        scores(course)
    shutil.copytree(hidden, course.root / ".nlplab", dirs_exist_ok=True)
    assert scores(course)["days"] == 85

    shutil.rmtree(course.root / ".nlplab")
    (course.root / ".nlplab").mkdir()
    assert "Graded 5 of 5" in course.nbgrader("autograde", "viterbi")


def test_a_copy_for_next_term_needs_no_hidden_folder(course):
    shutil.rmtree(course.root / ".nlplab")
    (course.root / "gradebook.db").unlink()
    assert "Released viterbi" in course.nbgrader("generate_assignment", "viterbi", "--force")


def test_nbgraders_own_policy_still_works(course):
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert scores(course) == {"early": 85, "grace": 85, "day": 0, "days": 0, "month": 0}


def test_nbgrader_export_follows_a_later_mark_and_a_team(course):
    course.mark("viterbi", "day", "q_greedy", 3)
    enrol(course, day="A", mate="A")
    with course.gradebook() as gradebook:
        gradebook.add_student("mate")
    course.nbgrader("export", "--assignment=viterbi", "--student=day", "--student=mate")
    exported = csv.DictReader((course.root / "grades.csv").read_text().splitlines())
    assert [(r["raw_score"], r["late_submission_penalty"], r["score"]) for r in exported] == [
        ("88.0", "8.8", "79.2")
    ] * 2


def test_the_last_extension_given_is_the_one_that_counts(course):
    with course.gradebook() as gradebook:
        gradebook.grant_extension("viterbi", "days", days=9)
    for option, score in [("--days=1", 68), ("--until=2025-10-03 9am", 85), ("--days=0", 59.5)]:
        assert f"days has {score} of 100" in nlplab(course, "extend", "viterbi", "days", option)
    nlplab(course, "extend", "viterbi", "days", "--days=9")
    with course.gradebook() as gradebook:
        assert not gradebook.find_submission("viterbi", "days").late_submission_penalty
        gradebook.grant_extension("viterbi", "days", days=2)
    assert scores(course)["days"] == 76.5


def test_an_extension_before_handing_in_keeps_the_hour_when_the_clocks_change(course):
    said = nlplab(course, "extend", "viterbi", "newcomer", "--days=33")
    assert "Mon 2025-11-03 08:00 EST" in said
    assert "Nobody has the id newcomer yet" in said
    course.submit("newcomer", "viterbi", "2025-11-04 08:30", "timestamp.txt")
    assert rows(course)["newcomer"].lateness.days == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["viterbi", "day"], "either --days or --until"),
        (["viterbi", "day", "--days=nan"], "from 0 to 1000"),
        (["viterbi", "dya", "--days=1"], "Did you mean day"),
        (["viterbi", "day", "--until=2024-10-03 10:00"], "before the due date"),
        (["viterbi", "day", "--until=Friday"], "can't read the time"),
        (["nplm", "day", "--days=1"], "no due date"),
    ],
)
def test_a_bad_extension_is_refused(course, arguments, message):
    enrol(course, day="")
    with pytest.raises(UserError, match=message):
        nlplab(course, "extend", *arguments)
    assert not (course.root / ".nlplab" / "extensions.json").exists()


def test_slip_days_are_spent_on_the_earliest_late_work(course):
    course.configure("c.NlpLab.slip_days = 2")
    assert scores(course) == {"early": 85, "grace": 85, "day": 85, "days": 76.5, "month": 0}
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("nplm", duedate=datetime(2025, 9, 1, 12))
    for student, time in {"day": "09-03 08:00", "days": "09-02 08:00", "grace": "?"}.items():
        course.submit(student, "nplm", f"2025-{time}", "timestamp.txt")
    now = rows(course)
    facts = {s: (r.score, r.lateness.slip_days, r.lateness.slip_days_left) for s, r in now.items()}
    assert [facts[s] for s in ("early", "day", "days")] == [(85, 0, 2), (76.5, 0, 0), (68, 1, 0)]
    assert now["grace"].is_final
    course.submit("days", "nplm", "some time on Tuesday", "timestamp.txt")
    assert "slip days depend on the time of nplm" in rows(course)["days"].why
    course.configure("c.NlpLab.timezone = ''")  # read as UTC, this alone would use both days
    course.submit("days", "nplm", "2025-09-02 14:00", "timestamp.txt")
    assert "slip days depend on the time of nplm" in rows(course)["days"].why


def test_work_of_unknown_time_is_pending_until_the_time_or_the_setting_is_given(course):
    blank = course.blank("viterbi")
    download = {"doejo_LATE_11_91_viterbi.ipynb": blank, "roebo_12_92_viterbi.ipynb": blank}
    nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", download))
    emailed = dict.fromkeys(("days.ipynb", "early.ipynb"), course.solved("viterbi"))
    nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", emailed), "--force")
    (course.root / "submitted" / "month" / "viterbi" / "timestamp.txt").unlink()
    course.submit("grace", "viterbi", "1/10/2025 9:00", "timestamp.txt")
    course.nbgrader("autograde", "viterbi")
    assert scores(course) == {"day": 76.5, "roebo_12": 0}
    now = rows(course)
    assert "the LMS marked it late" in now["doejo_11"].why
    assert all("it has no time" in now[student].why for student in ("early", "days", "month"))
    assert "more than one order" in now["grace"].why

    with pytest.raises(UserError, match="day's work has a time"):
        nlplab(course, "handed-in", "viterbi", "early", "day", "--on-time")
    nlplab(course, "handed-in", "viterbi", "days", "grace", "--at", "2025-10-02 08:00")
    assert nlplab(course, "handed-in", "viterbi", "--on-time") == "On time: early, month.\n"
    assert [rows(course)[student].lateness.days for student in ("days", "grace")] == [1, 1]
    assert scores(course).keys() == {"day", "roebo_12", "early", "month"}

    course.configure("c.NlpLab.lms_applies_late_penalty = True")
    assert "doejo_11" in scores(course)
    nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", {"early.ipynb": "new"}))
    assert "it has no time" in rows(course)["early"].why

    # What was known of the time goes with a folder, so a person has to say it again.
    gone = ("month", "roebo_12", "doejo_11")
    for student in (*gone, "day"):
        (course.root / "submitted" / student).rename(course.root / student)
    nlplab(course, "resolve", "viterbi", *gone, "day")
    nlplab(course, "handed-in", "viterbi", "--on-time")
    assert all("time went with its folder" in rows(course)[student].why for student in gone)
    with pytest.raises(UserError, match="day's work has a time"):
        nlplab(course, "handed-in", "viterbi", "day", "--on-time")
    nlplab(course, "handed-in", "viterbi", "roebo_12", "--on-time")
    nlplab(course, "handed-in", "viterbi", "month", "--at", "2025-10-03 08:00")
    assert scores(course).items() >= {"day": 76.5, "month": 68, "roebo_12": 0}.items()
    (course.root / "month").rename(course.root / "submitted" / "month")
    assert scores(course)["month"] == 85


def test_work_with_no_time_that_was_collected_by_the_deadline_is_on_time(course, monkeypatch):
    for student, day in {"Al Oak_1": 1, "Bo Elm_2": 2}.items():
        monkeypatch.setattr("autograder.lms.attempt_store.now", partial(datetime, 2025, 10, day))
        download = {f"{name}_assignsubmission_file/v.ipynb": "x" for name in ("Al Oak_1", student)}
        nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", download))
    assert [s for s, row in rows(course).items() if row.lateness.unknown] == ["bo-elm_2"]
    course.configure("c.NlpLab.lms_applies_late_penalty = True")
    assert not rows(course)["bo-elm_2"].lateness.unknown


def test_one_submission_and_one_extension_count_for_the_whole_team(course):
    enrol(course, days="A", mate="A", alone="", grace="B", day="B")
    nlplab(course, "extend", "viterbi", "mate", "--days=1")
    assert scores(course) == {
        **{"days": 68, "mate": 68, "early": 85, "month": 0},
        **{"grace": 85, "day": 85},  # the same work twice has the first copy's time
    }
    nlplab(course, "export", "viterbi", "-o", "table.csv")
    table = csv.DictReader((course.root / "table.csv").read_text().splitlines())
    mate = next(row for row in table if row["student"] == "mate")
    assert (mate["team"], "handed in by days" in mate["notes"]) == ("A", True)

    course.mark("viterbi", "day", "q_greedy", 3)
    assert "different marks for q_greedy" in rows(course)["grace"].why


def test_a_teammates_blank_handout_changes_neither_the_score_nor_the_time(course):
    enrol(course, days="A", mate="A")
    course.submit("mate", "viterbi", course.blank("viterbi"))
    course.submit("mate", "viterbi", "mate" * 16, "submission_secret.txt")
    course.submit("mate", "viterbi", HANDED_IN["early"], "timestamp.txt")
    course.nbgrader("autograde", "viterbi", "--student=mate")
    assert scores(course)["mate"] == scores(course)["days"] == 59.5
    course.nbgrader("generate_feedback", "viterbi", "--student=mate")
    feedback = course.root / "feedback/mate/viterbi"
    assert "59.5" in (feedback / "viterbi.html").read_text("utf-8")
    assert (feedback / "submission_secret.txt").read_text() == "mate" * 16


def test_different_work_from_two_members_makes_the_team_pending(course):
    enrol(course, early="A", month="A", mate="A")
    assert scores(course).keys() == {"grace", "day", "days"}
    assert "early and month handed in different work" in rows(course)["mate"].why
    shutil.rmtree(course.root / "submitted" / "month")
    assert [scores(course)[student] for student in ("early", "month", "mate")] == [85] * 3


def test_an_lms_time_decides_a_penalty_only_if_every_zone_agrees(course):
    course.configure("c.NlpLab.timezone = ''")
    times = {"near": "10-01-11", "far": "09-30-11", "corrected": "10-01-11"}
    download = {
        f"Lab_{student}_attempt_2025-{time}-00-00_viterbi.ipynb": course.blank("viterbi")
        for student, time in times.items()
    }
    nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", download))
    nlplab(course, "handed-in", "viterbi", "corrected", "--at", "2025-10-01 06:00 EDT")
    unknown = {student for student, row in rows(course).items() if "time zone" in row.why}
    assert unknown == {"near", "grace"}
    course.configure("c.NlpLab.timezone = 'America/New_York'")
    for _ in ("as it is", "collected again"):
        now = {s: (row.lateness.days, row.lateness.unknown) for s, row in rows(course).items()}
        assert [now[student] for student in times] == [(1, ""), (0, ""), (0, "")]
        nlplab(course, "collect", "viterbi", "in.zip")


def test_an_extension_typed_before_the_zone_changed_is_pending_until_it_is_given_again(course):
    nlplab(course, "extend", "viterbi", "days", "--until=2025-10-03 12:00")
    nlplab(course, "extend", "viterbi", "day", "--until=2025-10-03 13:00 EDT")
    course.configure("c.NlpLab.timezone = 'Asia/Tokyo'")
    assert "extension, 2025-10-03 12:00, was set before" in rows(course)["days"].why
    assert scores(course)["day"] == 85
    nlplab(course, "extend", "viterbi", "days", "--until=2025-10-03 12:00")
    assert scores(course)["days"] == 76.5


def test_slip_days_arent_given_afresh_to_each_of_a_moodle_students_ids(course):
    course.configure("c.NlpLab.slip_days = 1")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("nplm", duedate=datetime(2025, 9, 1, 12))
    for lab, number, time in [("nplm", 5, "09-02 08:00"), ("viterbi", 9, "10-02 08:00")]:
        download = {f"Jo Doe_{number}_assignsubmission_file/{lab}.ipynb": course.blank(lab)}
        nlplab(course, "collect", lab, write_zip(course.root / "in.zip", download))
        course.submit(f"jo-doe_{number}", lab, f"2025-{time}", "timestamp.txt")
    assert "run nlplab roster" in rows(course)["jo-doe_9"].why
    (course.root / "class.csv").write_text("student,name\njo,Jo Doe\n")
    nlplab(course, "roster", "class.csv")
    (jo,) = [row for student, row in rows(course).items() if student.startswith("jo")]
    assert (jo.lateness.days, jo.lateness.slip_days, jo.lateness.unknown) == (1, 0, "")


def test_each_member_of_a_moodle_team_gets_their_own_score(course):
    course.configure("c.NlpLab.slip_days = 1")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("nplm", duedate=datetime(2025, 9, 1, 12))
    worksheet = (
        "Identifier,Full name,Email address,Group,Grade,Maximum Grade\n"
        "Participant 1,Al Ek,al@x.edu,Red,{},100\nParticipant 2,Bo Ek,bo@x.edu,Red,{},100\n"
    )
    (course.root / "sheet.csv").write_text(worksheet.format("", ""))
    nlplab(course, "roster", "sheet.csv", "--no-teams-for", "nplm")
    course.submit("al", "nplm", "2025-09-02 08:00", "timestamp.txt")
    download = {"Red_7_assignsubmission_file/v.ipynb": course.solved("viterbi")}
    nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", download))
    nlplab(course, "handed-in", "viterbi", "bo", "--at", "2025-10-02 08:00")
    course.nbgrader("autograde", "viterbi", "--student=red_7")
    nlplab(course, "export", "viterbi", "--provisional", "--into", "sheet.csv", "-o", "out.csv")
    assert (course.root / "out.csv").read_text() == worksheet.format(76.5, 85)


def test_a_due_date_typed_before_the_zone_was_set_is_pending_until_it_is_set_again(course):
    command = ("db", "assignment", "add", "viterbi", "--duedate", "2025-10-01 08:00")
    course.configure("c.NlpLab.timezone = ''")
    course.nbgrader(*command)
    assert "depends on the time zone" in rows(course)["early"].why
    assert scores(course) == {"grace": 85}  # its time and the due date are on one clock
    course.configure("c.NlpLab.timezone = 'America/New_York'")
    assert "due date, 2025-10-01 08:00, was set before" in rows(course)["early"].why
    assert scores(course) == {"day": 76.5, "days": 59.5}  # as late either way
    course.nbgrader(*command)
    assert scores(course)["early"] == 85


def test_work_that_changed_after_the_deadline_while_its_time_didnt_has_no_time(course):
    blank, new = course.blank("viterbi"), course.blank("viterbi") | {"nbformat_minor": 4}
    download = {f"{name}_91_viterbi.ipynb": blank for name in ("al_1", "bo_2")}
    nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", download))
    course.submit("bo_2", "viterbi", "litter", ".DS_Store")
    os.utime(course.submit("ungraded", "viterbi", HANDED_IN["early"], "timestamp.txt"), (1e9, 1e9))
    changed = {"al_1", "ungraded", "early", "grace", "day"}
    for student in changed:
        course.submit(student, "viterbi", new)
    nlplab(course, "handed-in", "viterbi", "grace", "--on-time")
    course.nbgrader("autograde", "viterbi")
    nlplab(course, "collect", "viterbi", "in.zip")

    def untimed():
        return {s for s, row in rows(course).items() if "but its time hasn't" in row.why}

    assert "Nobody's time is missing" in nlplab(course, "handed-in", "viterbi", "--on-time")
    assert untimed() == changed - {"grace"}
    assert scores(course).keys() == {"bo_2", "grace", "days", "month"}
    nlplab(course, "handed-in", "viterbi", "early", "al_1", "--on-time")
    nlplab(course, "handed-in", "viterbi", "day", "--at", "2025-10-03 10:00")
    assert (untimed(), rows(course)["day"].lateness.days) == ({"ungraded"}, 3)
    assert {"early", "al_1"} <= scores(course).keys()

    course.submit("early", "viterbi", blank)
    course.nbgrader("autograde", "viterbi")
    assert untimed() == {"ungraded", "early"}
    nlplab(course, "extend", "viterbi", "early", "--until=2200-01-01 12:00")
    assert "early" in scores(course)

    shutil.rmtree(course.root / "submitted" / "ungraded")  # which doesn't make its time true
    nlplab(course, "resolve", "viterbi", "ungraded")
    assert untimed() == {"ungraded"}
    nlplab(course, "handed-in", "viterbi", "ungraded", "--on-time")
    assert "ungraded" in scores(course)
