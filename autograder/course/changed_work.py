"""Work that has changed in submitted/ while its time hasn't, so that the time isn't its own.

Grading notes the change beside the result, which spares every export from reading the files.
"""

import json
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path

from autograder.course.attempts import TIMESTAMP_FILE, load_record, work_files, work_in
from autograder.course.pending import CLOCK_STEP, stats_of
from autograder.course.private import load_stored
from autograder.course.times import timestamp_in, to_utc
from autograder.files import write_whole

FORMAT = 1
VOUCHED_FILE = ".timed.json"  # in submitted/: the work whose time a person has given
SEEN_FILE = ".seen.json"  # in autograded/


@dataclass(frozen=True)
class Seen:
    """What a grading run found. The first two are each a `work_checksum`."""

    work: str
    timed: str  # the work that the folder's time is for; "" if that was never seen
    timestamp: str
    changed_by: str  # UTC, in ISO form: the work has been as it is since then

    def pack(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}).encode()


def look_at(submitted: Path, graded: Path, was_changed: bool) -> Seen:
    """Before `graded` is rewritten. `was_changed` is whether its result is of other files."""
    record, old, work = load_record(submitted), _load_seen(graded), work_in(submitted)
    timestamp = timestamp_of(submitted)
    if vouched := _vouched(submitted):
        timed = vouched
    elif record and record.work and record.timestamp == timestamp:
        timed = record.work
    elif old:
        timed = old.timed if old.timestamp == timestamp else work
    elif was_changed:  # since nlplab 0.1.0 graded it
        timed = "" if timestamp_of(graded) == timestamp else work
    else:
        timed = "" if _is_newer_than_its_time(submitted) else work
    if old and old.work == work:
        return Seen(work, timed, timestamp, old.changed_by)
    last = datetime.fromtimestamp(min(stats_of(submitted).last_change, time.time()), UTC)
    return Seen(work, timed, timestamp, to_utc(last).isoformat())


def changed_by(submitted: Path, graded: Path) -> datetime | None:
    """If the folder's time is for other work, a moment by which this work was there."""
    seen = _load_seen(graded)
    if not seen or seen.work in (seen.timed, _vouched(submitted)):
        return None
    return datetime.fromisoformat(seen.changed_by)


def vouch_for(submitted: Path) -> None:
    """A person has given the time of the work that is in this folder now."""
    data = {"format": FORMAT, "work": work_in(submitted)}
    write_whole(submitted / VOUCHED_FILE, json.dumps(data).encode())


def _vouched(submitted: Path) -> str | None:
    return load_stored(submitted / VOUCHED_FILE, FORMAT, itemgetter("work"), "Delete it.")


def _load_seen(graded: Path) -> Seen | None:
    return load_stored(graded / SEEN_FILE, FORMAT, lambda data: Seen(**data), "Delete it.")


def timestamp_of(folder: Path) -> str:
    """The text of its timestamp.txt, or "" if it has none."""
    path = folder / TIMESTAMP_FILE
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open("rb") as file:
        return timestamp_in(file.read(200))


def _is_newer_than_its_time(folder: Path) -> bool:
    """nbgrader's exchange writes the time last, so a newer file was put there afterwards."""
    if not (path := folder / TIMESTAMP_FILE).is_file():
        return False
    written = path.stat().st_mtime + CLOCK_STEP
    return any(own.stat().st_mtime > written for own in work_files(folder))
