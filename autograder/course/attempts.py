"""What is known of how a submission came in. It is kept in its folder, and so moves with it."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any

import deflate

from autograder.course.private import FOLDER, load_stored
from autograder.files import write_whole
from autograder.submission.files import BOOKKEEPING, MAX_FILE

FORMAT = 2
RECORD_FILE = ".lms.json"  # the grader passes over names that start with a dot
TIMESTAMP_FILE = "timestamp.txt"
IN_BY_FORMAT = 1
IN_BY_FILE = ".in-by.json"
ATTEMPTS = Path(FOLDER, "attempts")  # by lab and student: those that aren't graded
RIVAL_FILE = ".rival"  # empty; in an attempt that may be the latest, until a person chooses
# Stored checksums depend on this list, so it can't follow the grader's own list of litter.
_NOT_WORK = {*BOOKKEEPING, "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Person:
    """A student, as a download names them."""

    key: str  # what tells them from every other: a number, or a username
    name: str = ""
    numbered_by: str = ""  # the LMS that gave the number; "" for a username
    one_lab_only: bool = False  # they get another number in the next assignment
    other_keys: tuple[str, ...] = ()  # what else the username may be, where that is unclear

    @property
    def identity(self) -> tuple[str, str]:
        return self.numbered_by, self.key


@dataclass(frozen=True)
class Attempt:
    """One act of handing in."""

    person: Person
    time: str = ""  # on the LMS's clock, in ISO form
    serial: int = 0  # grows with each attempt, where the LMS gives no time
    late: bool = False
    prefix: str = ""  # how the name of a file that goes back to this student must start
    file: str = ""  # the name that the LMS will give that file, if it renames it


@dataclass(frozen=True)
class Record:
    lms: str
    attempt: Attempt
    digest: str  # of the files and the time
    timestamp: str = ""  # what was written to timestamp.txt
    is_emailed: bool = False  # or came in any other way than through an LMS
    zipped: str = ""  # its newest file's date in an LMS's zip: no time of handing in, but in order
    earlier_late: bool = False  # the LMS's late mark is on an attempt that this one replaced
    work: str = ""  # the `work_checksum` of the files as they were collected
    damage: str = ""  # why its files couldn't be got out of the download

    @property
    def is_marked_late(self) -> bool:
        return self.attempt.late or self.earlier_late

    @property
    def is_marked_on_time(self) -> bool:
        """An LMS that numbers its attempts also says of each whether it is late."""
        return bool(self.attempt.serial) and not self.attempt.late

    def pack(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode()


def load_record(folder: Path) -> Record | None:
    """The record in a submission's folder, or None if `collect` didn't make that folder."""
    remedy = "Delete it, and collect the download again."
    return load_stored(folder / RECORD_FILE, FORMAT, _record, remedy)


def rivals(root: Path, lab: str) -> dict[str, list[Path]]:
    """By student, the attempts that are set aside, though nothing shows that they are older."""
    found = defaultdict(list)
    for marker in sorted((root / ATTEMPTS / lab).glob(f"*/[0-9]*/{RIVAL_FILE}")):
        found[marker.parent.parent.name].append(marker.parent)
    return dict(found)


def is_work(path: PurePath) -> bool:
    return not any(part.startswith((".", "~$")) or part in _NOT_WORK for part in path.parts)


def work_checksum(checksums: Iterable[int]) -> str:
    """Equal for the same files under any names. It takes CRCs, since a zip states those."""
    return hashlib.sha256(repr(sorted(checksums)).encode()).hexdigest()[:20]


def work_files(folder: Path) -> list[Path]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    own = (path for path in paths if is_work(path.relative_to(folder)))
    return [path for path in own if not path.is_symlink() and path.is_file()]


def work_in(folder: Path) -> str:
    """The `work_checksum` of a folder as it is now."""
    return work_checksum(map(_checksum, work_files(folder)))


def _checksum(path: Path) -> int:
    try:
        return deflate.crc32(path.read_bytes()) if path.stat().st_size <= MAX_FILE else -1
    except OSError:  # which the grader reports
        return -1


def load_in_by(folder: Path) -> datetime | None:
    """For work with no time: a moment by which it is known to have been handed in."""
    return load_stored(folder / IN_BY_FILE, IN_BY_FORMAT, _moment, "Delete it.")


def store_in_by(folder: Path, moment: datetime) -> None:
    data = {"format": IN_BY_FORMAT, "utc": moment.isoformat()}
    write_whole(folder / IN_BY_FILE, json.dumps(data).encode())


def _moment(data: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(data["utc"])


def _record(data: dict[str, Any]) -> Record:
    attempt = data.pop("attempt")
    person = attempt.pop("person")
    person["other_keys"] = tuple(person["other_keys"])
    data.setdefault("is_emailed", data["lms"] == "plain")  # format 1
    return Record(attempt=Attempt(Person(**person), **attempt), **data)
