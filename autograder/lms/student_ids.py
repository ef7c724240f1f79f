"""Which id in the course is whose: each keeps the one they had before, and gets nobody else's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count

from autograder.course.attempts import Attempt, Person, load_record
from autograder.course.extensions import load_extensions
from autograder.course.folder import Course
from autograder.course.gradebook import enrol, people
from autograder.course.roster import ROSTER_FILE, Member, Roster, load_roster
from autograder.course.student_folders import find_folders
from autograder.errors import UserError, printable
from autograder.files import write_whole
from autograder.lms import brightspace
from autograder.lms.matching import (
    EMAIL,
    FOLDER,
    LASTING,
    Clues,
    Directory,
    Evidence,
    in_speaking_order,
    team_key,
)
from autograder.lms.notices import Notices
from autograder.lms.spreadsheet import squashed

MAX_ID = 60  # characters, so that even four bytes each make a legal file name
Identity = tuple[str, str]


class Register:
    """Every id in a course, and what the gradebook, the downloads and the roster say of it."""

    def __init__(self, course: Course) -> None:
        self.course, self.roster = course, load_roster(course.root)
        self.enrolled = {row.id: row for row in people(course.gradebook)}
        # By student and lab. None for work that `collect` didn't place.
        self.work: dict[str, dict[str, Attempt | None]] = {student: {} for student in self.enrolled}
        dirs = course.dirs
        for lab, folders in find_folders(dirs, dirs.submitted_directory, "*", "*").items():
            for student, folder in folders.items():
                record = load_record(folder)
                self.work.setdefault(student, {})[lab] = record.attempt if record else None

    def attempts(self, lab: str) -> dict[str, Attempt]:
        return {student: own for student, work in self.work.items() if (own := work.get(lab))}

    def clues(self, student: str, lab: str = "") -> Clues:
        """About the person who has this id. Numbers that last for one lab are this lab's."""
        clues, member = Clues(), self.roster.get(student)
        for own in member.ids if member else [student]:
            clues.add_label(own)
            if row := self.enrolled.get(own):
                clues.add_name(f"{row.first_name or ''} {row.last_name or ''}")
                clues.add_id(EMAIL, row.email or "")
                clues.add_stated(row.lms_user_id or "")
            for name, attempt in self.work.get(own, {}).items():
                if attempt:
                    clues.add_person(attempt.person, in_this_lab=name == lab)
        if member:
            clues.add_name(member.name)
            clues.add_id(EMAIL, member.email)
            clues.pairs.update(member.lab_numbers)
            for kind, value in member.lms_ids.items():
                clues.add_id(kind, value)
        return clues

    def directory(self, lab: str = "") -> Directory[str]:
        return Directory({student: self.clues(student, lab) for student in self.roster.members})

    def ids_for(self, attempts: Sequence[Attempt], lab: str) -> dict[Identity, str]:
        """An id for each person in a download, given their latest attempts."""
        here = self.attempts(lab)
        by_identity = {attempt.person.identity: student for student, attempt in here.items()}
        # A file keeps its number when anonymous grading ends, and its owner's name appears.
        by_file = {own.serial: student for student, own in here.items() if own.serial}
        wanted = {attempt.person: _clues_of(attempt.person) for attempt in attempts}
        members = self.directory(lab).match(wanted).sure
        settled: dict[Identity, str] = {}
        for attempt in attempts:
            person, twin = attempt.person, by_file.get(attempt.serial)
            is_ours = not person.numbered_by and person.key in self.work
            student = person.key if is_ours else by_identity.get(person.identity)
            # In a download of one student, Brightspace's number may be the assignment's.
            if student and person.numbered_by == brightspace.NAME:
                student = student if here[student].person.name == person.name else None
            if twin and here[twin].person.one_lab_only != person.one_lab_only:
                student = student or twin
            if student := student or members.get(person):
                settled[person.identity] = self._holder(student, lab)
        # A team's work comes under a member's number, which mustn't bring their own work there.
        teams = self.roster.team_ids
        known = {
            student: [
                replace(own.person, one_lab_only=True) if student in teams else own.person
                for own in filter(None, work.values())
            ]
            for student, work in self.work.items()
        }
        return assign_ids(wanted, known, settled)

    def link(self, notices: Notices) -> None:
        """Give each id that isn't on the roster to the member or the team whose it is."""
        roster, directory = self.roster, self.directory()
        members, team_ids = deepcopy(dict(roster.members)), dict(roster.team_ids)
        loose = [own for own in self.work if not roster.get(own) and own not in team_ids]
        found = {student: directory.find(self.clues(student)) for student in loose}
        claims = Counter(
            (member, lab)
            for student in loose
            for member in found[student][1]
            for lab in self.work[student]
        )
        claims.update((m.id, lab) for m in members.values() for lab in self.labs_of(m))
        teams = defaultdict(set)
        for by_member in (roster.current_teams, *roster.lab_teams.values()):
            for name in by_member.values():
                teams[squashed(name)].add(name)  # as Canvas has it in a file's name
        for student, (evidence, fitting) in found.items():
            labs = self.work[student]
            names = [own.person.name for own in labs.values() if own and own.person.name]
            name = names[0] if names else student
            alike = teams[squashed(name)]
            same = {team for team in alike if team_key(team) == team_key(name)} or alike
            is_shared = any(claims[member, lab] > 1 for member in fitting for lab in labs)
            if len(fitting) == 1 and not (is_shared and evidence is Evidence.NAME):
                members[fitting[0]].other_ids.append(student)
            elif labs and len(same) == 1:
                (team_ids[student],) = same
            elif labs and fitting:
                reason = "Can't be told from another student, so kept apart from the roster"
                notices.add(reason, f"{student} ({' or '.join(fitting[:5])})")
            elif labs:
                notices.add("Has work here, but isn't on the roster", student)
        self.roster = Roster(members, roster.lab_teams, team_ids)

    def labs_of(self, member: Member) -> set[str]:
        return {lab for student in member.ids for lab in self.work.get(student, ())}

    def save_roster(self) -> None:
        write_whole(self.course.root / ROSTER_FILE, self.roster.pack())

    def add_work(self, lab: str, placed: Mapping[str, Attempt], notices: Notices) -> None:
        """Put these students into the gradebook, with names where it has none."""
        rows = []
        for student, attempt in placed.items():
            self.work.setdefault(student, {})[lab] = attempt
            row = self.enrolled.get(student)
            if not row or (attempt.person.name and not row.first_name and not row.last_name):
                rows.append(gradebook_row(student, attempt.person.name))
        enrol(self.course.gradebook, rows)
        if self.roster.members:
            self.link(notices)
            self.save_roster()

    def _holder(self, student: str, lab: str) -> str:
        """Of this person's ids, the one for their work on this lab."""
        if lab in self.work.get(student, ()) or not (member := self.roster.get(student)):
            return student
        return next((own for own in member.ids if lab in self.work.get(own, ())), member.id)


def students_meant(course: Course, lab: str, typed: Sequence[str]) -> list[str]:
    """The id for each id, login, email address or name. What fits nobody is left as it is."""
    register = Register(course)
    extended = load_extensions(course.root).get(lab, {})  # even under an id that nobody has
    known = {*register.work, *register.roster.members, *extended}
    directory = register.directory(lab) if set(typed) - known else Directory[str]({})

    def meant(text: str) -> str:
        if text in known:
            return text
        clues = Clues()
        clues.add_label(text)
        fitting = directory.find(clues)[1]
        if len(fitting) > 1:
            raise UserError(f"{text!r} could be {' or '.join(fitting)}. Give one of those ids.")
        return fitting[0] if fitting else text

    return list(map(meant, typed))


def gradebook_row(student: str, name: str) -> dict[str, str | None]:
    first, last = in_speaking_order(printable(name))
    return {"id": student, "first_name": first or None, "last_name": last or None}


def assign_ids(
    people: Iterable[Person],
    known: Mapping[str, Sequence[Person]],
    settled: Mapping[Identity, str] | None = None,
) -> dict[Identity, str]:
    """Ids by identity. `known` has the course's ids, each with whom it was given to, if anyone."""
    earlier = defaultdict(list)
    for student, had in known.items():
        for person in had:
            earlier[person.identity].append((student, person))
    existing = {student.casefold(): student for student in known}  # some disks ignore case
    sure = settled or {}
    ids: dict[Identity, str] = {}
    given: set[str] = set()

    def choices(person: Person) -> Iterable[str]:
        if person.identity in sure:
            yield sure[person.identity]
        yield from (
            own for own, other in earlier.get(person.identity, ()) if _is_same(person, other)
        )
        if not person.numbered_by and person.key in known:  # a folder named by an id of ours
            yield person.key
        for student in variants_of(wanted_id(person)):
            holder = existing.get(student.casefold())
            if holder is None or all(_is_same(person, other) for other in known[holder]):
                yield holder or student

    def priority(person: Person) -> tuple[bool, bool, bool, str]:
        identity = person.identity
        return person.key not in known, identity not in sure, identity not in earlier, person.key

    for person in sorted(people, key=priority):
        student = next(choice for choice in choices(person) if choice.casefold() not in given)
        ids[person.identity] = student
        given.add(student.casefold())
    return ids


def variants_of(student: str) -> Iterable[str]:
    return (f"{student}-{n}" if n > 1 else student for n in count(1))


def wanted_id(person: Person) -> str:
    name = _safe(person.name.lower())[: MAX_ID - 21]
    if person.numbered_by and name:
        return f"{name}_{_safe(person.key)[:20]}"
    return _safe(person.key)[:MAX_ID] or "student"


def _clues_of(person: Person) -> Clues:
    clues = Clues()
    clues.add_person(person)
    clues.add_id(FOLDER, wanted_id(person))
    return clues


def _safe(text: str) -> str:
    """Without what a path, a glob, an address or nbgrader's exchange would trip on."""
    return re.sub(r"""[\s/\\:*?"'<>|\[\]+,#%&=;]+""", "-", printable(text)).strip("-.~$@")


def _is_same(one: Person, other: Person) -> bool:
    if one.numbered_by and other.numbered_by:
        lasts = one.numbered_by == LASTING and not other.one_lab_only
        return one.identity == other.identity and (lasts or one.name == other.name)
    # Work that came by email can be named with the id that a download then gives its owner.
    keys = (wanted_id(p) if p.numbered_by else p.key for p in (one, other))
    return len({key.casefold() for key in keys}) == 1
