"""Where one student's attempts at a lab are kept: the latest in submitted/, the rest set aside."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self

from autograder.course.attempts import (
    ATTEMPTS,
    RECORD_FILE,
    RIVAL_FILE,
    TIMESTAMP_FILE,
    Record,
    is_work,
    load_record,
    store_in_by,
    work_checksum,
    work_in,
)
from autograder.course.decisions import row_of
from autograder.course.folder import Course
from autograder.course.private import grading_lock
from autograder.course.run_summary import some_of
from autograder.course.times import BadTime, now, read_timestamp, show_time, timestamp_in
from autograder.errors import UserError, printable
from autograder.files import write_whole
from autograder.lms.download import File
from autograder.submission.files import SET_ASIDE_FILE

Placement = Literal["new", "resubmitted", "unchanged", "older"]
_DAMAGED = "-damaged"  # after a digest, so that a whole copy of that attempt is still new


@dataclass(frozen=True)
class AttemptStore:
    folder: Path  # what the grader reads
    earlier: Path  # has a numbered folder for each other attempt

    @classmethod
    def of(cls, course: Course, lab: str, student: str) -> Self:
        return cls(course.folder("submitted", lab, student), course.root / ATTEMPTS / lab / student)

    def offer(
        self,
        record: Record,
        files: Mapping[PurePosixPath, File],
        force: bool,
        follows: Collection[str] = (),
    ) -> Placement:
        """Make this the attempt to grade, unless a later one is there already.

        `follows` are the digests of the attempts that its download puts before it.
        """
        current, is_emailed = load_record(self.folder), record.is_emailed
        if current and current.digest == record.digest:
            # The files stay, with any repair that a TA has made.
            is_anonymous = current.attempt.person.name and not record.attempt.person.name
            if not is_emailed and not is_anonymous:
                zipped = max(record.zipped, current.zipped)
                self._relabel(current, replace(record, zipped=zipped, work=current.work))
            if force:
                self.settle()
            return "unchanged"
        if current and is_emailed:  # which doesn't change who they are in the LMS
            own = replace(current.attempt, time="", serial=0, late=False)
            record = replace(
                record, lms=current.lms, attempt=own, earlier_late=current.is_marked_late
            )
        if current and not force and self._is_older(record, current):
            self.set_aside(record, files)
            return "older"
        replaced = self.swap_in(self._draft(record, files))
        if replaced:
            (replaced / RIVAL_FILE).touch()
        for rival in self.rivals():
            if force or self._supersedes(record, rival, follows):
                (rival / RIVAL_FILE).unlink()
        return "resubmitted" if replaced else "new"

    def set_aside(
        self, record: Record, files: Mapping[PurePosixPath, File], is_rival: bool = False
    ) -> None:
        if record.digest not in self.digests():
            draft = self._draft(record, files)
            if is_rival:
                (draft / RIVAL_FILE).touch()
            draft.rename(self._place(record.digest))
            if files and self.folder.exists():  # so that the grader looks at this student again
                names = sorted(place.name for place in self._places())
                write_whole(self.folder / SET_ASIDE_FILE, "\n".join(names).encode())

    def note_damaged(self, record: Record, cause: str) -> None:
        """Keep the fact of an attempt whose files can't be had, unless it is an older one."""
        current = load_record(self.folder)
        if not (current and self._is_older(record, current)):
            lost = replace(record, digest=record.digest + _DAMAGED, damage=cause)
            self.set_aside(lost, {}, is_rival=True)

    def rivals(self) -> list[Path]:
        return [place for place in self._places() if (place / RIVAL_FILE).exists()]

    def settle(self) -> None:
        """A person has said that the attempt in submitted/ is the one to grade."""
        for rival in self.rivals():
            (rival / RIVAL_FILE).unlink()

    def digests(self) -> set[str]:
        current = load_record(self.folder)
        kept = {place.name.partition("-")[2] for place in self._places()}
        return kept | ({current.digest} if current else set())

    def numbered(self) -> dict[int, Path]:
        """The attempts that are set aside."""
        found = ((place.name.partition("-")[0], place) for place in self._places())
        return dict(sorted((int(number), place) for number, place in found if number.isdecimal()))

    def swap_in(self, attempt: Path) -> Path | None:
        """Make this folder the one to grade. Any that was there is set aside, and returned."""
        replaced = None
        if self.folder.exists():
            current = load_record(self.folder)
            replaced = self._place(current.digest if current else "by-hand")
            shutil.move(self.folder, replaced)
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(attempt, self.folder)
        (self.folder / RIVAL_FILE).unlink(missing_ok=True)
        return replaced

    def _relabel(self, old: Record, new: Record) -> None:
        """A time that a person has corrected stays too."""
        path = self.folder / TIMESTAMP_FILE
        if new.timestamp != old.timestamp and (
            not path.is_file() or timestamp_in(path.read_bytes()) == old.timestamp
        ):
            write_whole(path, new.timestamp.encode())
        if new != old:
            write_whole(self.folder / RECORD_FILE, new.pack())

    def _is_older(self, record: Record, kept: Record) -> bool:
        copies = self._copies(record)
        if copies and all("" < own.zipped < kept.zipped < record.zipped for own in copies):
            return False  # the student has gone back to it
        if any(own.attempt == record.attempt for own in copies):
            return True  # it was set aside, perhaps by a person's choice
        if order := _order(record.attempt.time, kept.attempt.time) or _order(
            record.attempt.serial, kept.attempt.serial
        ):
            return order < 0
        return record.digest in self.digests() or _order(record.zipped, kept.zipped) < 0

    def _supersedes(self, record: Record, rival: Path, follows: Collection[str]) -> bool:
        """Whether the attempt just placed is stated to be later than this one, or is the same."""
        if other := load_record(rival):
            if other.digest.removesuffix(_DAMAGED) in (record.digest, *follows):
                return True
            stated = [(r.attempt.time, r.attempt.serial, r.zipped) for r in (record, other)]
            for ours, theirs in zip(*stated, strict=True):
                if order := _order(ours, theirs):
                    return order > 0
            if other.damage:  # the LMS's time or number shows it to be that attempt, now whole
                return any(stated[0][:2]) and stated[0][:2] == stated[1][:2]
        return work_in(rival) == work_in(self.folder)

    def _copies(self, record: Record) -> list[Record]:
        places = [place for place in self._places() if place.name.endswith(record.digest)]
        return list(filter(None, map(load_record, places)))

    def _places(self) -> list[Path]:
        return list(self.earlier.iterdir()) if self.earlier.exists() else []

    def _place(self, label: str) -> Path:
        self.earlier.mkdir(parents=True, exist_ok=True)
        return self.earlier / f"{max(self.numbered(), default=0) + 1}-{label}"

    def _draft(self, record: Record, files: Mapping[PurePosixPath, File]) -> Path:
        """The attempt, whole, where an interruption leaves nothing for the grader to find."""
        draft = self.earlier.with_name(f".draft-{self.earlier.name}")
        if draft.exists():
            shutil.rmtree(draft)
        draft.mkdir(parents=True)
        for folder in {path.parent for path in files if path.parent.name}:
            (draft / folder).mkdir(parents=True, exist_ok=True)
        for path, file in files.items():
            (draft / path).write_bytes(file.read())
        work = work_checksum(file.checksum() for path, file in files.items() if is_work(path))
        (draft / RECORD_FILE).write_bytes(replace(record, work=work).pack())
        if record.timestamp:
            (draft / TIMESTAMP_FILE).write_bytes(record.timestamp.encode())
        elif not (record.is_marked_late or record.is_marked_on_time):
            store_in_by(draft, now())
        return draft


def _order(ours: Any, theirs: Any) -> int:
    """1 if ours is the later, -1 if theirs is, and 0 if they are equal or one is missing."""
    return int(ours > theirs) - int(ours < theirs) if ours and theirs else 0


def choose_attempt(course: Course, lab: str, student: str, number: int | None) -> list[str]:
    """Lines that list a student's attempts, after choosing this one. 0 is the one in place."""
    course.require(lab)
    with grading_lock(course.root):
        store = AttemptStore.of(course, lab, student)
        if not store.rivals():
            sender = row_of(course, lab, student).handed_in_by
            store = AttemptStore.of(course, lab, sender or student)
        if number:
            if number not in (kept := store.numbered()):
                others = ", ".join(map(str, kept)) or "none"
                raise UserError(f"{student} has no attempt {number} at {lab} (kept: {others}).")
            if (record := load_record(kept[number])) and record.damage:
                cause = printable(record.damage, "?")
                raise UserError(f"attempt {number} has no files: {cause}. Download it again.")
            store.swap_in(kept[number])
        if number is not None:
            store.settle()
        places = {"To grade": store.folder} | {str(n): p for n, p in store.numbered().items()}
        zone = course.settings.zone
        said = [f"{name}: {_about(path, zone)}" for name, path in places.items() if path.is_dir()]
    if number is not None:
        return [*said, f"Next: nbgrader autograde {lab}"]
    if not store.numbered():
        return [*said, f"No other attempt by {student} is kept."]
    keep = [f"To keep this one: nlplab attempt {lab} {student} 0"] if store.rivals() else []
    return [*said, f"To grade another: nlplab attempt {lab} {student} N", *keep]


def _about(folder: Path, zone: tzinfo) -> str:
    record, path = load_record(folder), folder / TIMESTAMP_FILE
    try:
        moment = read_timestamp(path.read_bytes(), zone) if path.is_file() else None
    except BadTime:
        moment = None
    facts = [show_time(moment, zone) if moment else "no time"]
    facts += ["marked late"] if record and record.attempt.late else []
    facts += ["not from the LMS"] if not record or record.is_emailed else []
    facts += ["may be the latest"] if (folder / RIVAL_FILE).exists() else []
    names = sorted(own.name for own in folder.glob("[!.]*") if own != path)
    held = record.damage if record and record.damage else some_of(names)
    return printable(f"{', '.join(facts)} ({held})", "?")
