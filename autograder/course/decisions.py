"""What staff decide about one student. Each function returns the lines that say what it did."""

import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from autograder.course.attempts import TIMESTAMP_FILE, store_in_by
from autograder.course.changed_work import vouch_for
from autograder.course.extensions import Extension, store_extension
from autograder.course.folder import Course
from autograder.course.gradebook import Ledger
from autograder.course.late import Deadlines
from autograder.course.pending import Pending, Reason
from autograder.course.private import FOLDER, grading_lock
from autograder.course.roster import load_roster
from autograder.course.run_summary import some_of
from autograder.course.scores import Row, gradebook_table, store_penalties
from autograder.course.times import read_time, show_time
from autograder.course.typed_deadlines import note_deadline
from autograder.errors import UserError, did_you_mean
from autograder.files import write_whole
from autograder.grading.results import RESULT_FILE


def extend(course: Course, lab: str, student: str, days: float, until: str | None) -> list[str]:
    course.require(lab)
    roster, ledger = load_roster(course.root), Ledger(course.gradebook, lab)
    before, member = Deadlines(course, lab, roster), roster.get(student)
    if not (due := before.due):
        raise UserError(
            f"{lab} has no due date to extend. Set one like this: "
            f'nbgrader db assignment add {lab} --duedate "2026-10-01 23:59"'
        )
    known = {*ledger.students(), *before.folders, *roster.members}
    is_known, hint = bool(member) or student in known, did_you_mean(student, known, most=3)
    if (
        not is_known
        and (roster.members or not student.strip())
        and student not in before.extensions
    ):
        raise UserError(f"there is no student {student!r} in this course.{hint}")
    extension = Extension(days)
    if until is not None:
        if (moment := read_time(until, before.zone)) < due:
            raise UserError(f"{until} is before the due date, {show_time(due, before.zone)}.")
        extension = Extension(until=moment.isoformat())
        note_deadline(course.root, until, moment)

    ids = member.ids if member else [student]
    store_extension(course.root, lab, ids, extension)
    ledger.clear_extensions(ids)
    rows = {row.student: row for row in store_penalties(course, lab).rows}

    now, was = Deadlines(course, lab, roster).deadline(student), before.deadline(student)
    team = roster.teams(lab).get(student)
    who = f"{student} and the rest of team {team}" if team else student
    said = [f"{lab} is due for {who} on {show_time(now or due, before.zone)}."]
    if was and was != now:
        said.append(f"It was due on {show_time(was, before.zone)}.")
    if now != extension.deadline(due, before.zone):
        said.append("That is a teammate's extension, which is the longer.")
    if not is_known and extension != Extension():
        said.append(f"Nobody has the id {student} yet, and this applies only to that id.{hint}")
    if (row := rows.get(ids[0])) and row.score is not None:
        said.append(_state(row))
    return said


def resolve(course: Course, lab: str, student: str) -> list[str]:
    course.require(lab)
    with grading_lock(course.root):
        row, ledger = row_of(course, lab, student), Ledger(course.gradebook, lab)
        is_removed = Pending(Reason.REMOVED) in row.pending
        if row.score is None and is_removed:
            _withdraw(course, ledger, lab, row)
            return [f"{row.handed_in_by} had no score on {lab}, and now has nothing handed in."]
        if row.score is None:
            raise UserError(f"{student} has no score on {lab} to let stand: {row.why}")
        if row.result and is_removed:
            path = course.folder("autograded", lab, row.handed_in_by) / RESULT_FILE
            write_whole(path, replace(row.result, is_kept=True).pack(), path.stat().st_mode & 0o777)
        ledger.resolve(ledger.hold(row.handed_in_by))
        now = row_of(course, lab, student)
    resolved = [f"Resolved: {pending}" for pending in row.pending if pending not in now.pending]
    return [*(resolved or ["There was nothing to resolve."]), _state(now)]


def _withdraw(course: Course, ledger: Ledger, lab: str, row: Row) -> None:
    """Forget work that was never readable and is gone, unless a person's marks would go too."""
    sender = row.handed_in_by
    has_comments = any(who == sender for who, _ in ledger.manual_comments())
    if has_comments or any(entry.manual is not None for entry in row.entries.values()):
        raise UserError(
            f"{sender} has no score on {lab}, but has marks or comments. Put their folder back, "
            "or mark every cell in the formgrader."
        )
    course.gradebook.remove_submission(lab, sender)
    # Feedback would take the graded copy for work, and it may hold the last copy of their files.
    if (graded := course.folder("autograded", lab, sender)).exists():
        (aside := course.root / FOLDER / "withdrawn").mkdir(exist_ok=True)
        shutil.move(graded, tempfile.mkdtemp(prefix=f"{sender}-", dir=aside))


def give_time(course: Course, lab: str, students: Sequence[str], time: str | None) -> list[str]:
    """Say when work came in or, with no `time`, that it was on time."""
    course.require(lab)
    moment = None if time is None else read_time(time, course.settings.zone)
    with grading_lock(course.root):
        rows = {row.student: row for row in gradebook_table(course, lab).rows}
        deadlines = Deadlines(course, lab, load_roster(course.root))
        timed = set(filter(deadlines.is_timed, {*deadlines.folders, *deadlines.times}))
        if students:
            chosen = [own for s in students for own in _copies(_find(rows, s), deadlines, timed)]
        else:
            marked = {s for s, own in deadlines.records.items() if own and own.is_marked_late}
            untimed = deadlines.folders.keys() - timed - marked
            chosen = sorted(
                student
                for student in untimed
                if rows[student].lateness.unknown and not deadlines.changed_by(student)
            )
        if time is None and not deadlines.due:
            raise UserError(f"{lab} has no due date, so nothing is late.")
        for student in timed.intersection(chosen) if time is None else ():
            if (late := rows[student].lateness).handed_in and not late.days:
                continue  # its time agrees
            raise UserError(
                f"{student}'s work has a time. Correct it with --at, or excuse it with: "
                f"nlplab extend {lab} {student} --days N"
            )
        for student in chosen:
            folder = deadlines.time_folder(student)
            if time is not None:
                write_whole(folder / TIMESTAMP_FILE, time.encode())
            elif due := deadlines.deadline(student):
                store_in_by(folder, due)
            vouch_for(folder)
        store_penalties(course, lab)
    if not chosen:
        return [
            "Nobody's time is missing. Work that was changed by hand or removed, or that the LMS "
            "marked late, needs its student's id."
        ]
    names = some_of(chosen)
    if moment is None:
        return [f"On time: {names}."]
    when = show_time(moment, course.settings.zone)
    return [f"Handed in {when}: {names}.", f"Next: nbgrader autograde {lab}"]


def _copies(row: Row, deadlines: Deadlines, timed: Collection[str]) -> list[str]:
    """Whose folders hold this student's work: any of their team's that lack a time, or else one."""
    members = deadlines.sharing.get(row.student, [row.student])
    team = [s for s in members if s in deadlines.folders] or sorted(
        deadlines.times.keys() & members
    )
    if not team:
        raise UserError(f"{row.student} has no work on {deadlines.assignment} in submitted/.")
    own = row.student if row.student in team else row.handed_in_by
    return [student for student in team if student not in timed] or [own]


def row_of(course: Course, lab: str, student: str) -> Row:
    return _find({row.student: row for row in gradebook_table(course, lab).rows}, student)


def _find(rows: Mapping[str, Row], student: str) -> Row:
    if student not in rows:
        hint = did_you_mean(student, rows, most=3)
        raise UserError(f"there is no student {student!r} in this course.{hint}")
    return rows[student]


def _state(row: Row) -> str:
    late = f" (late: {row.late_note})" if row.late_note else ""
    state = "final" if row.is_final else f"pending: {row.why}"
    return f"{row.student} has {row.score:g} of {row.max_score:g}{late}, which is {state}."
