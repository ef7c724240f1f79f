"""Who is late, by how much, and what it costs: after extensions, the grace period and slip days."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.attempts import TIMESTAMP_FILE, load_in_by, load_record, rivals
from autograder.course.changed_work import changed_by, timestamp_of
from autograder.course.extensions import load_extensions
from autograder.course.folder import Course
from autograder.course.gradebook import Entry, Key, Ledger, earned
from autograder.course.pending import Pending, Reason
from autograder.course.private import FOLDER
from autograder.course.roster import Roster
from autograder.course.settings import NlpLab
from autograder.course.student_folders import find_folders
from autograder.course.times import (
    BadTime,
    every_zone,
    moment_of,
    now,
    read_time,
    zoneless_clock,
)
from autograder.course.typed_deadlines import typed_clock, typed_deadlines
from autograder.grading.results import load_result

KEPT_TIMES = Path(FOLDER, "kept-times")  # by lab, student and work, where the folder is gone
HOUR = 3600
DAY = 24 * HOUR
_OR_LEAVE_IT = "or set c.NlpLab.lms_applies_late_penalty = True"


class PercentPerDay(LateSubmissionPlugin):
    """A share of the score for each day, or part of one, after the grace period."""

    @cached_property
    def settings(self) -> NlpLab:
        return NlpLab(parent=self)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if not (days := days_late(total_seconds_late, self.settings)):
            return None
        if self.penalty_method == "zero":  # nbgrader's own policy
            return score
        return score * days * self.settings.late_percent_per_day / 100


def days_late(seconds: float, settings: NlpLab) -> int:
    return max(0, math.ceil((seconds - settings.late_grace_hours * HOUR) / DAY))


@dataclass(frozen=True)
class Lateness:
    """One student's time on one assignment. `times.show_time` shows a moment in `zone`."""

    due: datetime | None = None  # their own deadline
    handed_in: datetime | None = None
    is_extended: bool = False
    days: int = 0  # begun after the deadline and the grace period
    slip_days: int = 0  # how many of those days cost nothing
    slip_days_left: int | None = None  # after this assignment; None if the course gives none
    is_left_to_lms: bool = False
    unknown: str = ""  # for the staff: why it can't be told how late this is
    zone: tzinfo = UTC

    @property
    def seconds(self) -> float:
        if not (self.due and self.handed_in):
            return 0
        return max(0, (self.handed_in - self.due).total_seconds())


class Deadlines:
    """One assignment's due date, extensions and times of handing in."""

    def __init__(self, course: Course, assignment: str, roster: Roster) -> None:
        self.course, self.assignment, self.zone = course, assignment, course.settings.zone
        self.due: datetime | None = course.gradebook.find_assignment(assignment).duedate
        self.sharing = roster.sharing(assignment)
        self.extensions = load_extensions(course.root).get(assignment, {})
        self.typed = typed_deadlines(course.root)
        self.times = Ledger(course.gradebook, assignment).hand_in_times()
        found = find_folders(course.dirs, course.dirs.submitted_directory, assignment, "*")
        self.folders: Mapping[str, Path] = found.get(assignment, {})
        self.records = {student: load_record(folder) for student, folder in self.folders.items()}
        stated = {path.name for path in (course.root / KEPT_TIMES / assignment).glob("*")}
        self._time_folders = {s: self.time_folder(s) for s in stated | self.folders.keys()}
        self.rivals = rivals(course.root, assignment)
        self._blank: dict[str, bool] = {}
        self.step = AssignLatePenalties(parent=course.app)

    def time_folder(self, sender: str) -> Path:
        """Where their time is kept: with the work or, if that is gone, under the work's digest."""
        if sender in self.folders:
            return self.folders[sender]
        result = load_result(self.course.folder("autograded", self.assignment, sender))
        work = result.submission_digest[:20] if result else ""
        return self.course.root / KEPT_TIMES / self.assignment / sender / (work or "unknown")

    def is_timed(self, sender: str) -> bool:
        is_stored = sender not in self.folders and self.times[sender].timestamp
        return bool(is_stored) or (self.time_folder(sender) / TIMESTAMP_FILE).exists()

    def deadline(self, student: str) -> datetime | None:
        return self.due and self._deadline(student, self.due, self.zone)

    def _deadline(
        self, student: str, due: datetime, zone: tzinfo, is_read_again: bool = False
    ) -> datetime:
        """A team has the latest of its members' deadlines."""
        deadlines = [due]
        for member in self.sharing.get(student, [student]):
            # `nlplab extend` clears nbgrader's own, so one that is there was granted later.
            if member in self.times and (granted := self.times[member].extension):
                deadlines.append(due + granted)
            elif extension := self.extensions.get(member):
                moment = extension.deadline(due, zone)
                is_typed = is_read_again and extension.until
                deadlines.append(self._read_again(moment, zone) if is_typed else moment)
        return max(deadlines)

    def _read_again(self, deadline: datetime, zone: tzinfo) -> datetime:
        clock = typed_clock(deadline, self.typed)
        return moment_of(clock, zone) if clock else deadline

    def undecided(self, student: str) -> list[str]:
        """Those of their team, or they alone, between whose attempts a person has to choose."""
        return [member for member in self.sharing.get(student, [student]) if member in self.rivals]

    def _senders(self, student: str) -> list[str]:
        """Whose copies count for this student. Beside a teammate's work, a blank doesn't."""
        members = self.sharing.get(student, [student])
        senders = [m for m in members if m in self.folders] or sorted(self.times.keys() & members)
        if len(senders) < 2:
            return senders
        return [sender for sender in senders if not self._is_blank(sender)] or senders

    def _is_blank(self, sender: str) -> bool:
        if sender not in self._blank:
            result = load_result(self.course.folder("autograded", self.assignment, sender))
            self._blank[sender] = bool(result and result.is_blank)
        return self._blank[sender]

    def lateness(self, student: str) -> Lateness:
        """Before any slip days. Of a team's copies of one piece of work, the first one counts."""
        due = self.deadline(student)
        own = Lateness(due, is_extended=due != self.due, zone=self.zone)
        copies = [
            self._unless_changed(self._timed(own, student, sender), student, sender)
            for sender in self._senders(student)
        ]
        return min(copies, key=_precedence, default=own)

    def changed_by(self, sender: str) -> datetime | None:
        graded = self.course.folder("autograded", self.assignment, sender)
        if (
            sender not in self.folders
            and (kept := self._time_folders.get(sender))
            and kept.is_dir()
        ):
            return None  # a person has given the time of the work that was graded
        return changed_by(self.course.folder("submitted", self.assignment, sender), graded)

    def _unless_changed(self, own: Lateness, student: str, sender: str) -> Lateness:
        """Work that replaced what the time is for came at any moment until it was there."""
        if own.unknown or not own.due or not (moment := self.changed_by(sender)):
            return own
        latest = replace(own, handed_in=moment)
        if self._cost(latest.seconds) <= self._cost(own.seconds):
            return replace(own, unknown=self._hangs_on_zone(student, latest, None))
        why = "its files have changed in submitted/, but its time hasn't: say when they came, with"
        return replace(own, unknown=f"{why} nlplab handed-in {self.assignment} {sender}")

    def _timed(self, own: Lateness, student: str, sender: str) -> Lateness:
        record, settings = self.records.get(sender), self.course.settings
        is_marked, clock = bool(record and record.is_marked_late), None
        try:
            handed_in, clock = self._time(sender)
            own = replace(own, handed_in=handed_in)
        except BadTime as error:
            own = replace(own, unknown=f"in its {TIMESTAMP_FILE}, {error}" if own.due else "")
        is_lms_own = record and not (record.is_emailed or record.is_marked_on_time or own.handed_in)
        if settings.lms_applies_late_penalty and (is_marked or is_lms_own):
            return replace(own, is_left_to_lms=True, unknown="")
        if is_marked and not own.due:
            why = f"the LMS marked it late, and it has no due date here: set one, {_OR_LEAVE_IT}"
            return replace(own, unknown=why)
        if own.unknown or not own.due:
            return own
        if own.handed_in:
            why = self._hangs_on_zone(student, own, clock)
            return replace(own, days=days_late(own.seconds, settings), unknown=why)
        if record and record.is_marked_on_time:
            return own
        in_by = load_in_by(self._time_folders[sender]) if sender in self._time_folders else None
        if in_by == own.due:  # a person has said so
            return own
        latest = replace(own, handed_in=in_by or now())
        if (in_by or not is_marked) and not self._cost(latest.seconds):
            return replace(own, unknown=self._hangs_on_zone(student, latest, None))
        command = f"nlplab handed-in {self.assignment}"
        if sender not in self.folders:
            return replace(own, unknown=f"its time went with its folder: run {command} {sender}")
        if record and is_marked:
            subject = "it" if record.attempt.late else "the attempt that it replaced"
            why = f"the LMS marked {subject} late: give its time with {command}, {_OR_LEAVE_IT}"
            return replace(own, unknown=why)
        return replace(own, unknown=f"it has no time: say when it came, with {command}")

    def _time(self, sender: str) -> tuple[datetime | None, datetime | None]:
        """The moment of handing in, and what the clock showed if that came with no zone."""
        folder = self._time_folders.get(sender)
        path = folder and folder / TIMESTAMP_FILE
        if not (path and path.is_file() and not path.is_symlink()):
            return self.times[sender].timestamp if sender in self.times else None, None
        text, record = timestamp_of(path.parent), self.records.get(sender)
        if record and record.attempt.time and text == record.timestamp:  # nobody has corrected it
            clock = datetime.fromisoformat(record.attempt.time)
            return moment_of(clock, self.zone), clock
        return (read_time(text, self.zone), zoneless_clock(text)) if text else (None, None)

    def _cost(self, seconds: float) -> float:
        """Equal for two spans that lose the same. Another plug-in may count every second."""
        is_by_day = self.step.plugin_class is PercentPerDay
        return days_late(seconds, self.course.settings) if is_by_day else max(0, seconds)

    def _hangs_on_zone(self, student: str, own: Lateness, clock: datetime | None) -> str:
        """Why the times could be read in another way that costs more or less, if they could."""
        assert self.due and own.due and own.handed_in
        cost, handed_in, due = self._cost(own.seconds), own.handed_in, self.due

        def differs(zone: tzinfo, due: datetime, is_read_again: bool, fold: int = 0) -> bool:
            deadline = self._deadline(student, due, zone, is_read_again)
            moment = moment_of(clock, zone, fold) if clock else handed_in
            return self._cost((moment - deadline).total_seconds()) != cost

        text = self.typed.get(due)
        if not (zone := self.course.settings.stated_zone):
            is_open = clock or own.is_extended or typed_clock(due, self.typed)
            if is_open and any(
                differs(z, self._read_again(due, z), True) or (text == "" and differs(z, due, True))
                for z in every_zone(due.year)
            ):
                return "how late it is depends on the time zone: set c.NlpLab.timezone"
        elif differs(zone, due, is_read_again=True):
            name = f"extension, {self.typed.get(own.due, '')},"
            return f"its {name} was set before c.NlpLab.timezone changed: set it again"
        elif differs(zone, self._read_again(due, zone), is_read_again=True):
            if not text:
                return "its due date is from before this nlplab, and may be in UTC: set it again"
            return f"its due date, {text}, was set before c.NlpLab.timezone changed: set it again"
        elif differs(zone, due, is_read_again=False, fold=1):
            return f"its hour came twice, so give its offset: nlplab handed-in {self.assignment}"
        return ""


def _precedence(copy: Lateness) -> tuple[int, float]:
    """A copy that is known to be on time settles it. One of unknown time may be the first."""
    if copy.unknown:
        return 1, 0
    return 2 * bool(copy.days or copy.is_left_to_lms), copy.seconds


class LatePolicy:
    """The course's settings, through nbgrader's plug-in for penalties."""

    def __init__(self, deadlines: Deadlines, roster: Roster) -> None:
        course, self.deadlines, self.roster = deadlines.course, deadlines, roster
        self.budget: int = course.settings.slip_days
        step = deadlines.step
        step.init_plugin()
        self._plugin = plugin = step.plugin_inst
        self.is_set = step.enabled and bool(
            type(plugin) not in (PercentPerDay, LateSubmissionPlugin)
            or plugin.penalty_method != "none"
            or course.settings.late_percent_per_day
        )
        self._earlier: Sequence[Deadlines] = [
            Deadlines(course, other.name, roster)
            for other in (course.gradebook.assignments if self.budget and deadlines.due else ())
            if other.duedate and (other.duedate, other.name) < (deadlines.due, deadlines.assignment)
        ]

    def lateness(self, student: str) -> Lateness:
        """Slip days are spent in the order of the due dates."""
        own = self.deadlines.lateness(student)
        if not self.budget:
            return own
        earlier = {other.assignment: other.lateness(student) for other in self._earlier}
        left = max(0, self.budget - sum(lateness.days for lateness in earlier.values()))
        spent = min(left, own.days)
        undecided = {other.assignment for other in self._earlier if other.undecided(student)}
        unsure = [name for name, late in earlier.items() if late.unknown or name in undecided]
        surely_used = sum(late.days for name, late in earlier.items() if name not in unsure)
        if own.days and unsure and surely_used < self.budget:
            why = f"its slip days depend on the time of {', '.join(unsure)}, which isn't known"
            own = replace(own, unknown=why)
        if spent and earlier and self._is_new_in_each_lab(student):
            why = "its slip days depend on earlier labs, where it has other ids: run nlplab roster"
            own = replace(own, unknown=why)
        return replace(own, slip_days=spent, slip_days_left=left - spent)

    def _is_new_in_each_lab(self, student: str) -> bool:
        record = self.deadlines.records.get(student)
        is_known = self.roster.get(student) or student in self.roster.team_ids
        return bool(record and record.attempt.person.one_lab_only and not is_known)

    def pending(self, lateness: Lateness) -> list[Pending]:
        return [Pending(Reason.TIME, lateness.unknown)] if lateness.unknown and self.is_set else []

    def penalties(
        self, student: str, lateness: Lateness, entries: Mapping[Key, Entry]
    ) -> dict[str, float]:
        """What these marks lose, by notebook."""
        is_covered = lateness.slip_days and lateness.slip_days == lateness.days
        if not (self.is_set and lateness.seconds) or is_covered or lateness.is_left_to_lms:
            return {}
        seconds = lateness.seconds - lateness.slip_days * DAY
        scores = {notebook: earned(entries, notebook) for notebook, _ in entries}
        ask = self._plugin.late_submission_penalty
        return {
            notebook: min(max(round(ask(student, score, seconds) or 0, 2), 0), score)
            for notebook, score in scores.items()
        }
