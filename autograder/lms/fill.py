"""Put a lab's scores into the instructor's own sheet."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.attempts import Person
from autograder.course.folder import Course
from autograder.course.scores import Row, grade_table
from autograder.errors import UserError
from autograder.lms import canvas, moodle
from autograder.lms.adapter import Adapter, Column, Grid
from autograder.lms.matching import Directory, clues_on, name_on, team_key, words_of
from autograder.lms.notices import Notices
from autograder.lms.recognise import only_one, recognise_sheets
from autograder.lms.spreadsheet import NUMBER, Line, Spreadsheet, squashed
from autograder.lms.student_ids import Register

_EXCUSED = re.compile(r"ex|exc|excused|exempt(ed)?", re.IGNORECASE)
_IS_EXCUSED = "Excused, so left alone"
_NO_GRADE = re.compile(r"-*|needs (grading|marking)|in progress", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# What a header can hold beside a lab's name, and still be that lab's score.
_FILLER = re.compile(
    r"(?>[\W\d_]|lab|homework|hw|assignment|project|problem|set|ps|week|score|grade|marks?"
    r"|points|pts|real|\b[a-z]\d)*+"
)


@dataclass(frozen=True)
class Request:
    lab: str
    column: str = ""
    out_of: float | None = None
    provisional: bool = False
    longer_names: frozenset[str] = frozenset()  # of other labs that hold this one's, squashed


@dataclass(frozen=True)
class Filled:
    data: bytes
    summary: str
    notices: Notices


def fill_sheet(course: Course, sheets: Sequence[Spreadsheet], request: Request) -> Filled:
    lab, notices = request.lab, Notices()
    rows = [row for row in grade_table(course, lab).rows if row.status != "missing"]
    if all(row.score is None for row in rows):
        raise UserError(f"nobody has a score for {lab} yet. Run: nbgrader autograde {lab}")
    register = Register(course)
    others = {squashed(other.name) for other in course.gradebook.assignments} - {squashed(lab)}
    request = replace(request, longer_names=frozenset(n for n in others if squashed(lab) in n))
    people = {
        member.id if (member := register.roster.get(student)) else student: attempt.person
        for student, attempt in register.attempts(lab).items()
    }
    found = recognise_sheets(sheets, list(people.values()), request.column or lab)
    named = [own for own in found if _candidates(own[2], request)]
    sheet, adapter, grid = only_one(named or found[:1])
    column = _column(sheet, grid, request)
    maximum = request.out_of or _maximum(sheet, column) or rows[0].max_score
    owners = _Placer(register, lab, sheet, adapter, grid, column, notices).place(rows, people)

    scores = {}
    for line, row in owners.items():
        old = line[column.index]
        if _EXCUSED.fullmatch(old):
            notices.add(_IS_EXCUSED, row.student)
        elif sheet.is_formula(line, column.index):
            notices.add("The cell holds a formula, so left alone", row.student)
        elif row.score is None:
            notices.add("No score, so left as it was", row.student, row.why)
        elif not row.is_final and not request.provisional:
            reason = "Pending, so left as it was (--provisional writes the score so far)"
            notices.add(reason, row.student, row.why)
        else:
            scores[line] = round(
                row.score * maximum / row.max_score if row.max_score else row.score, 2
            )
            _remark(notices, row, old, scores[line])
    summary = (
        f"{len(scores)} of {len(grid.students)} rows filled in the {adapter.name} sheet's column "
        f"{grid.header[column.index]!r}, out of {maximum:g}"
    )
    if not request.out_of and not column.maximum:
        summary += " (the sheet states no maximum; to scale, give --out-of)"
    return Filled(sheet.filled(column.index, scores, maximum, notices), summary, notices)


def _remark(notices: Notices, row: Row, old: str, new: float) -> None:
    if not (_NO_GRADE.fullmatch(old) or (NUMBER.fullmatch(old) and _number(old) == new)):
        notices.add("Replaced", f"{row.student} ({old} → {new:g})")
    if not row.is_final:
        notices.add("Pending, so this is the score so far", row.student, row.why)
    if (row.score or 0) > row.max_score:
        notices.add("Above the maximum, which an LMS may reject", row.student)


@dataclass(frozen=True)
class _Placer:
    """Finds whose score belongs on each line, and lists whoever has no place."""

    register: Register
    lab: str
    sheet: Spreadsheet
    adapter: Adapter
    grid: Grid
    column: Column
    notices: Notices

    def place(self, rows: Sequence[Row], people: Mapping[str, Person]) -> dict[Line, Row]:
        grid, teams = self.grid, self._teams(rows)
        in_teams = {row.record.attempt.person for row in teams.values() if row.record}
        alone = {
            row.student: row
            for row in rows
            if not (row.record and row.record.attempt.person in in_teams)
        }
        absent = self._check_numbers([people[student] for student in alone if student in people])
        lines = Directory({line: clues_on(line, grid, self.adapter.name) for line in grid.students})
        present = [student for student in alone if people.get(student) not in absent]
        matches = lines.match({own: self.register.clues(own, self.lab) for own in present})
        for student, line in list(matches.sure.items()):
            if teams.pop(line, None):  # they handed in work of their own as well
                matches.ties[student] = [matches.sure.pop(student)]
        owners = teams | {line: alone[student] for student, line in matches.sure.items()}
        if not owners and not matches.ties:
            raise UserError(self._why_nobody(list(people.values())))

        for student in alone:
            if tie := matches.ties.get(student):
                self.notices.add(
                    "Can't be told from another student, so not filled in (to settle it: nbgrader "
                    "db student add STUDENT --lms-user-id ID_IN_THE_SHEET)",
                    f"{student} ({' or '.join(map(grid.describe, sorted(tie, key=_row)[:5]))})",
                )
            elif student not in matches.sure:
                is_anonymous = student in people and canvas.is_anonymous(people[student])
                reason = canvas.ANONYMOUS if is_anonymous else "Handed in, but not in the sheet"
                self.notices.add(reason, student)
        taken = {*owners, *(line for tie in matches.ties.values() for line in tie)}
        for line in grid.students:
            if line not in taken:
                is_excused = _EXCUSED.fullmatch(line[self.column.index])
                reason = _IS_EXCUSED if is_excused else "In the sheet, but nothing handed in"
                self.notices.add(reason, grid.describe(line))
        return dict(sorted(owners.items(), key=lambda pair: pair[1].student))

    def _teams(self, rows: Sequence[Row]) -> dict[Line, Row]:
        """Moodle names a team's work after the team, and its number is no participant's."""
        if self.adapter is not moodle.ADAPTER:
            return {}
        work: dict[str, dict[Person, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            if row.record and (person := row.record.attempt.person).numbered_by == moodle.NAME:
                work[team_key(person.name)][person].append(row)
        teams: dict[Line, Row] = {}
        for line in self.grid.students:
            team = self.grid.cell(line, "team")
            if len(own := work.get(team_key(team), {}) if team else {}) > 1:
                raise self.sheet.error(line, f"more than one team called {team} handed in")
            for members in own.values():
                teams[line] = self._member(line, members)
        return teams

    def _member(self, line: Line, members: Sequence[Row]) -> Row:
        """Each spends their own slip days, so teammates' scores can differ."""
        clues = {own: self.register.clues(row.student, self.lab) for own, row in enumerate(members)}
        _, found = Directory(clues).find(clues_on(line, self.grid, self.adapter.name))
        if len(found) == 1:
            return members[found[0]]
        if len({(row.score, row.is_final) for row in members}) > 1:
            problem = "their team's scores differ, and the roster doesn't say which is theirs"
            raise self.sheet.error(line, f"{problem}. Give this worksheet to nlplab roster")
        return members[0]

    def _check_numbers(self, people: Sequence[Person]) -> set[Person]:
        """Refuse another lab's worksheet. Gives the teams that aren't in this one."""
        if not self.grid.is_for_one_lab:
            return set()
        lines = {number: line for line, number in self.grid.numbers.items()}
        own = [person for person in people if person.numbered_by == self.adapter.name]
        advice = "Download this assignment's work and its worksheet again, and collect that"
        clashes = {
            person: line
            for person in own
            if (line := lines.get(person.key)) and not moodle.is_named(person, line, self.grid)
        }
        names = {tuple(words_of(name_on(line, self.grid))): line for line in lines.values()}
        for person, line in clashes.items():
            if "team" not in self.grid.about.values() or tuple(words_of(person.name)) in names:
                raise self.sheet.error(
                    line,
                    f"number {person.key} is {name_on(line, self.grid)} here, but {person.name} in "
                    f"the download. {advice}; for teams, the worksheet needs its Group column",
                )
        if not any(person.key in lines for person in own):
            for person in own:
                if line := names.get(tuple(words_of(person.name))):
                    problem = f"{person.name} has the number {person.key} in the download"
                    raise self.sheet.error(line, f"{problem}, and another here. {advice}")
        return set(clashes)

    def _why_nobody(self, people: Sequence[Person]) -> str:
        if any(map(canvas.is_anonymous, people)):
            return f"{canvas.ANONYMOUS}."
        advice = "Is it for this course and this assignment?"
        if not any(name_on(line, self.grid) for line in self.grid.students):
            advice += " If so, export it again with the students' names."
        return f"nobody who handed in {self.lab} is in {self.sheet.name}. {advice}"


def _row(line: Line) -> int:
    return line.number


def _candidates(grid: Grid, request: Request) -> list[Column]:
    """The columns whose headers say that they are the one."""
    if grid.is_for_one_lab and not request.column:
        return grid.columns
    wanted, titles = request.column or request.lab, {c: grid.header[c.index] for c in grid.columns}
    words = re.compile(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", re.IGNORECASE)
    exact = [c for c, title in titles.items() if request.column and title == request.column]
    same = [c for c, title in titles.items() if squashed(wanted) in map(squashed, (c.title, title))]
    return (
        exact
        or same
        or [
            column
            for column, title in titles.items()
            if words.search(title)
            and (request.column or not any(n in squashed(title) for n in request.longer_names))
            and (request.column or _FILLER.fullmatch(words.sub(" ", column.title).casefold()))
        ]
    )


def _column(sheet: Spreadsheet, grid: Grid, request: Request) -> Column:
    if len(found := _candidates(grid, request)) == 1:
        return found[0]
    wanted = request.column or request.lab
    choices = ", ".join(repr(grid.header[column.index]) for column in (found or grid.columns)[:40])
    raise UserError(
        f"{sheet.name} has {len(found) or 'no'} grade columns named {wanted!r}. "
        f"Choose one with --column: {choices or 'it has none, so add one for this lab first'}."
    )


def _maximum(sheet: Spreadsheet, column: Column) -> float | None:
    if column.shown_as:
        raise UserError(
            f"{sheet.name} shows {column.title!r} as {column.shown_as!r}, and we know only Score "
            "and Percentage. Change its display, or say with --out-of what its numbers are out of."
        )
    if not (text := column.maximum):
        return None
    if not NUMBER.fullmatch(text) or _THOUSANDS.fullmatch(text) or not _number(text):
        raise UserError(
            f"{sheet.name} gives {column.title!r} a maximum of {text!r}, which is 0, not a number, "
            "or can be read in two ways. Give the maximum with --out-of."
        )
    return _number(text)


def _number(text: str) -> float:
    """The last mark is the decimal one, as in 1,000.00 and 1.000,00."""
    *whole, last = re.split("[.,]", text)
    return float(f"{''.join(whole)}.{last}" if whole else last)
