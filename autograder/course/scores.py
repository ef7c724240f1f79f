"""Each student's score: the one place where it is added up, and found final or pending."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from autograder.course.attempts import Record, load_record
from autograder.course.folder import Course
from autograder.course.gradebook import Entry, Key, Ledger, Standing, earned
from autograder.course.late import Deadlines, Lateness, LatePolicy
from autograder.course.pending import Audit, Pending, Reason, of_rivals
from autograder.course.roster import Roster, load_roster
from autograder.course.rubric_marks import rubric_pending
from autograder.course.student_folders import find_folders
from autograder.errors import UserError, count_of
from autograder.grading.results import Result, load_result
from autograder.notebooks import cells_of


class Total(NamedTuple):
    earned: float
    late_penalty: float

    @property
    def score(self) -> float:
        return round(max(0, self.earned - self.late_penalty), 2)


@dataclass(frozen=True)
class Row:
    student: str
    status: str  # graded, repaired, unreadable, missing, not-graded or grader-error
    max_score: float
    cells: dict[str, float | None] = field(default_factory=dict)  # by column; None if unmarked
    entries: Mapping[Key, Entry] = field(default_factory=dict)
    penalties: Mapping[str, float] = field(default_factory=dict)  # for lateness, by notebook
    result: Result | None = None  # what grading stored
    notes: Sequence[str] = ()
    pending: Sequence[Pending] = ()
    record: Record | None = None  # if it was collected from an LMS
    handed_in_by: str = ""  # whose folders hold the work: a teammate's, or the student's own
    section: str = ""
    team: str = ""
    lateness: Lateness = field(default_factory=Lateness)

    def total(self, notebook: str | None = None) -> Total | None:
        """Of one notebook, or of all. None, never 0, if it wasn't graded."""
        if self.status not in ("graded", "repaired"):
            return None
        late = sum(points for name, points in self.penalties.items() if notebook in (None, name))
        return Total(earned(self.entries, notebook), late)

    def maximum(self, notebook: str | None = None) -> float:
        """What one notebook, or all of them, were worth when they were graded."""
        marks = self.result.marks if self.result else ()
        return sum(mark.points for mark in marks if notebook in (None, mark.notebook))

    @property
    def score(self) -> float | None:
        """The score so far, after any late penalty."""
        return total.score if (total := self.total()) else None

    @property
    def late_penalty(self) -> float:
        return total.late_penalty if (total := self.total()) else 0

    @property
    def is_final(self) -> bool:
        return self.score is not None and not self.pending

    @property
    def mistakes(self) -> Sequence[str]:
        return self.result.mistakes if self.result else ()

    @property
    def findings(self) -> Sequence[str]:
        return self.result.findings if self.result else ()

    @property
    def late_note(self) -> str:
        """Such as "3 days, 2 slip days used, 8.5 points off"."""
        late, penalty = self.lateness, round(self.late_penalty, 2)
        parts = {
            count_of(late.days, "day"): late.days,
            f"{count_of(late.slip_days, 'slip day')} used": late.slip_days,
            f"{penalty:g} points off": penalty,
        }
        return ", ".join(part for part, number in parts.items() if number)

    @property
    def why(self) -> str:
        """Why there is no score, or why it isn't final."""
        return "; ".join(map(str, self.pending)) or self.status

    @property
    def unmarked(self) -> list[str]:
        return [cell for cell, score in self.cells.items() if score is None]


@dataclass(frozen=True)
class GradeTable:
    cells: list[str]
    rows: list[Row]
    due: datetime | None = None
    has_late_policy: bool = False
    unmatched_extensions: Sequence[str] = ()  # the ids that have one, and are no student's

    def csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        groups = [name for name in ("section", "team") if any(getattr(r, name) for r in self.rows)]
        remarks = ["mistakes", "notes", "pending", "findings", *groups]
        writer.writerow(["student", "status", "score", "max_score", *self.cells, *remarks])
        for row in self.rows:
            numbers = [row.score, row.max_score, *(row.cells.get(cell) for cell in self.cells)]
            scores = ["" if number is None else f"{round(number, 2):g}" for number in numbers]
            lists = ["; ".join(items) for items in (row.mistakes, row.notes, map(str, row.pending))]
            said = [*lists, " | ".join(row.findings), *(getattr(row, name) for name in groups)]
            writer.writerow([no_formula(row.student), row.status, *scores, *map(no_formula, said)])
        return text.getvalue().encode()


def no_formula(value: str) -> str:
    """Text that a spreadsheet won't take for a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def grade_table(course: Course, assignment: str) -> GradeTable:
    """A row for each person who is in the course, or has work on this assignment."""
    course.require(assignment)
    table, roster = gradebook_table(course, assignment), load_roster(course.root)
    missing = {r.student for r in table.rows if r.status == "missing" and not roster.get(r.student)}
    # Moodle numbers students anew for each lab, so another lab's ids aren't missing from this one.
    others = find_folders(course.dirs, course.dirs.submitted_directory, "*", "*") if missing else {}
    elsewhere = {
        student
        for folders in others.values()
        for student in missing & folders.keys()
        if (record := load_record(folders[student])) and record.attempt.person.one_lab_only
    }
    rows = [row for row in one_for_each_person(table.rows, roster) if row.student not in elsewhere]
    return replace(table, rows=rows)


def one_for_each_person(rows: Sequence[Row], roster: Roster) -> list[Row]:
    """Without a person's second ids, a team's own id, or those who dropped and have no work."""
    teams = {row.team for row in rows if roster.get(row.student)}

    def is_shown(row: Row) -> bool:
        if member := roster.get(row.student):
            return member.id == row.student and not (member.dropped and row.status == "missing")
        return row.student not in roster.team_ids or (
            row.status != "missing" and row.team not in teams
        )

    return list(filter(is_shown, rows))


def gradebook_table(course: Course, assignment: str) -> GradeTable:
    """A row for every id, with its score and whether that is final. It writes nothing."""
    ledger, roster = Ledger(course.gradebook, assignment), load_roster(course.root)
    standings, deadlines = ledger.standings(), Deadlines(course, assignment, roster)
    policy, teams = LatePolicy(deadlines, roster), roster.teams(assignment)
    columns = _columns(course, assignment, list(ledger.points))
    audit = Audit(course, assignment, ledger.points, columns)
    students = sorted({*ledger.students(), *deadlines.folders, *deadlines.rivals, *roster.members})
    own = {s: _own_row(s, standings.get(s, Standing()), audit, deadlines) for s in students}
    entries = {student: standing.cells for student, standing in standings.items()}
    for student, reasons in rubric_pending(course, assignment, entries).items():
        if student in own:
            own[student] = replace(own[student], pending=[*own[student].pending, *reasons])

    rows = []
    for student in students:
        team = [own[other] for other in deadlines.sharing.get(student, ()) if other in own]
        member, row = roster.get(student), _team_row(own[student], team)
        lateness = policy.lateness(student)
        choices = [
            of_rivals(assignment, s, deadlines.rivals[s]) for s in deadlines.undecided(student)
        ]
        row = replace(
            row,
            status="unreadable" if choices and row.status == "missing" else row.status,
            section=member.section if member else "",
            team=teams.get(student, ""),
            lateness=lateness,
            penalties=policy.penalties(student, lateness, row.entries),
            pending=[*choices, *row.pending, *policy.pending(lateness)],
        )
        rows.append(replace(row, notes=[*row.notes, *_late_notes(row)]))
    unmatched = sorted(deadlines.extensions.keys() - own.keys())
    return GradeTable(list(columns.values()), rows, deadlines.due, policy.is_set, unmatched)


def store_penalties(course: Course, assignment: str) -> GradeTable:
    """Bring the late penalties that nbgrader's own pages show up to date, and give the table."""
    table = gradebook_table(course, assignment)
    penalties = {row.student: row.penalties for row in table.rows}
    Ledger(course.gradebook, assignment).set_penalties(penalties)
    return replace(table, rows=one_for_each_person(table.rows, load_roster(course.root)))


def _own_row(student: str, standing: Standing, audit: Audit, deadlines: Deadlines) -> Row:
    """The row for what this id handed in itself, before any lateness."""
    row, folder = (
        Row(student, "missing", sum(audit.points.values())),
        deadlines.folders.get(student),
    )
    if not (folder or standing.cells):
        return row
    graded = audit.course.folder("autograded", audit.assignment, student)
    result = load_result(graded) if standing.cells else None
    pending = audit.why_pending(student, folder, result, standing)
    doubts = [
        str(p) for p in pending if p.reason in (Reason.NO_SCORE, Reason.DOUBT, Reason.RECHECK)
    ]
    notes, cells = [*doubts, *(result.repairs if result else ())], {}
    status: str = result.status if result else "not-graded" if folder else "missing"
    if audit.has_score(result, standing):
        if result is None:
            status = "graded"
        elif not result.is_graded:
            status, notes = "repaired", [*notes, "every cell was marked by a person"]
        for key, entry in standing.cells.items():
            is_optional = not audit.points[key]
            cells[audit.columns[key]] = (entry.score or 0) if is_optional else entry.score
    return replace(
        row,
        status=status,
        cells=cells,
        entries=standing.cells,
        result=result,
        notes=notes,
        pending=pending,
        record=deadlines.records.get(student),
        handed_in_by=student,
    )


def _team_row(own: Row, team: Sequence[Row]) -> Row:
    """One submission counts for all. Of several copies of it, the one that is furthest on does."""
    sent = [row for row in team if row.status != "missing"]
    sent = [row for row in sent if Pending(Reason.REMOVED) not in row.pending] or sent
    # Handing in the blank handout is how a teammate gets feedback from nbgrader's exchange.
    sent = [row for row in sent if not _is_blank(row)] or sent
    if not sent:
        return own
    best = min(sent, key=lambda row: (row.score is None, len(row.pending), len(row.unmarked)))
    if conflict := _conflict(sent):
        best = own if any(row is own for row in sent) else best
    if best is not own:
        best = replace(
            best, student=own.student, notes=[*best.notes, f"handed in by {best.student}"]
        )
    return replace(best, pending=[*conflict, *best.pending])


def _is_blank(row: Row) -> bool:
    return bool(row.result and row.result.is_blank and not row.pending and not row.score)


def _conflict(sent: Sequence[Row]) -> list[Pending]:
    if len(sent) == 1:
        return []
    names = " and ".join(row.student for row in sent)
    for unread in (Pending(Reason.NOT_GRADED), Pending(Reason.RESUBMITTED)):
        if any(unread in row.pending for row in sent):
            return [Pending(Reason.TEAM, f"the work of {names} can't be compared yet: {unread}")]
    if len({_work(row) for row in sent}) > 1:
        why = "handed in different work: move all but one out of submitted/"
        return [Pending(Reason.TEAM, f"{names} {why}")]
    cells = dict.fromkeys(cell for row in sent for cell in row.cells)
    differing = [cell for cell in cells if len({row.cells.get(cell) for row in sent} - {None}) > 1]
    why = f"handed in the same work, but have different marks for {', '.join(differing)}"
    return [Pending(Reason.TEAM, f"{names} {why}")] if differing else []


def _work(row: Row) -> object:
    """Equal for two copies of the same answers, even if each was run and saved again."""
    if not (result := row.result):
        return row.student
    if not result.is_graded:
        return result.work_digest or result.submission_digest
    return frozenset(
        (m.key, m.answer, m.evidence, m.verdict and m.verdict.share) for m in result.marks
    )


def _late_notes(row: Row) -> list[str]:
    notes = ["the LMS marked it late"] if row.record and row.record.attempt.late else []
    return [*notes, f"late: {row.late_note}"] if row.late_note else notes


def _columns(course: Course, assignment: str, keys: Sequence[Key]) -> dict[Key, str]:
    """A title for each cell: the tests in the handout's order, then what a person marks."""
    try:
        tests = [
            (name, c.grade_id)
            for name, nb in course.handouts(assignment).items()
            for c in cells_of(nb)
            if c.is_test
        ]
    except UserError:  # the scores are all in the gradebook, even if the release is gone
        tests = []
    order = {key: place for place, key in enumerate(tests)}
    keys = sorted(keys, key=lambda key: (key[0], order.get(key, len(order)), key[1]))
    is_alone = len({notebook for notebook, _ in keys}) == 1
    return {key: key[1] if is_alone else "/".join(key) for key in keys}
