"""`nlplab collect`: from a download to submitted/."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path, PurePosixPath

from autograder.course.attempts import ATTEMPTS, Record
from autograder.course.folder import Course
from autograder.course.private import grading_lock
from autograder.course.times import timestamp_text
from autograder.errors import UserError
from autograder.lms import plain
from autograder.lms.attempt_store import AttemptStore, Placement
from autograder.lms.download import Damaged, File, by_top_name, open_download
from autograder.lms.handins import NOT_PLACED, HandIn, digest_of, hand_ins
from autograder.lms.notices import Notices
from autograder.lms.recognise import recognise_download
from autograder.lms.student_ids import Register
from autograder.notebooks import stated

# Unzipping and writing both let other threads run. Each holds one file in memory.
THREADS = min(4, os.cpu_count() or 1)
SAMPLE = 9  # how many students' notebooks are opened, to see which lab a download is for


@dataclass
class Collection:
    """One run, and what came of it."""

    course: Course
    lab: str
    force: bool = False
    lms: str = ""
    placements: Counter[Placement] = field(default_factory=Counter)
    timed: int = 0  # how many have a time
    notices: Notices = field(default_factory=Notices)

    def collect(self, path: Path, lms: str = "") -> None:
        self.course.require(self.lab)
        zone = self.course.settings.stated_zone
        if self.course.folder("submitted", self.lab, "*").is_relative_to(path.resolve()):
            raise UserError(f"{path} holds this course's own submissions. Give the LMS's download.")
        with open_download(path) as download, grading_lock(self.course.root):
            for refusal in download.refused:
                self.notices.add("Refused", refusal)
            adapter, listing, claims = recognise_download(
                by_top_name(download.files), self.lab, lms
            )
            self.lms, people = adapter.name, hand_ins(listing, claims, self.notices)
            if not self.force:
                self._refuse_another_lab(path, people)
            register = Register(self.course)
            ids = register.ids_for([attempts[-1].attempt for attempts in people], self.lab)
            work = {ids[attempts[-1].attempt.person.identity]: attempts for attempts in people}
            placed = {}
            with ThreadPoolExecutor(THREADS) as pool:
                done = pool.map(lambda student: self._place(student, work[student], zone), work)
                for student, (placement, notices) in zip(work, done, strict=True):
                    self.notices.include(notices)
                    if placement:
                        placed[student] = work[student][-1].attempt
                        self.placements[placement] += 1
                        self.timed += bool(placed[student].time)
            register.add_work(self.lab, placed, self.notices)

    def _refuse_another_lab(self, path: Path, people: list[list[HandIn]]) -> None:
        """Every download has the same name in some LMSs, and a later lab's would displace this."""
        labs = [attempts[-1].stated_lab() for attempts in people[:SAMPLE]]
        for name, count in Counter(filter(None, labs)).most_common(1):
            if name == self.lab or count <= max(1, len(labs) / 2):
                return
            if name not in (stated(own, "lab") for own in self.course.handouts(self.lab).values()):
                raise UserError(
                    f"{path} holds work on the lab {name[:60]!r}, not {self.lab}. Nothing was "
                    "collected. If it is the right download, give --force."
                )

    def _place(
        self, student: str, attempts: list[HandIn], zone: tzinfo | None
    ) -> tuple[Placement | None, Notices]:
        notices = Notices()
        store = AttemptStore.of(self.course, self.lab, student)
        *earlier, latest = attempts
        follows = set()
        for hand_in in earlier:
            record, files = self._recorded(hand_in, store, zone, notices)
            if hand_in.order:
                follows.add(record.digest)
            try:
                store.set_aside(record, files, is_rival=not hand_in.order)
            except Damaged as cause:
                notices.add(NOT_PLACED, f"an earlier attempt by {student} ({cause})")
                if not hand_in.order:
                    store.note_damaged(record, str(cause))
        record, files = self._recorded(latest, store, zone, notices)
        try:
            placement = store.offer(record, files, self.force, follows)
        except Damaged as cause:
            notices.add(NOT_PLACED, f"{student} ({cause})")
            store.note_damaged(record, str(cause))
            placement = None
        if store.rivals():
            notices.add(f"Pending until you choose with nlplab attempt {self.lab} STUDENT", student)
        if placement is None:
            return None, notices
        if placement == "older":
            notices.add(
                "A later attempt is here already, or a chosen one (--force replaces it)", student
            )
        elif latest.attempt.late:
            notices.add(f"Marked late by {self.lms}", student)
        if placement == "resubmitted" or (placement == "new" and len(attempts) > 1):
            notices.add(f"Earlier attempts are kept in {ATTEMPTS / self.lab}", student)
        return placement, notices

    def _recorded(
        self, hand_in: HandIn, store: AttemptStore, zone: tzinfo | None, notices: Notices
    ) -> tuple[Record, dict[PurePosixPath, File]]:
        """Nothing is unzipped yet, so an attempt that is here already costs next to nothing."""
        attempt, files = hand_in.attempt, hand_in.admitted(notices)
        time = attempt.time and timestamp_text(datetime.fromisoformat(attempt.time), zone)
        is_emailed = self.lms == plain.ADAPTER.name
        zipped = "" if is_emailed else max((file.date for file in files.values()), default="")
        digest = digest_of(attempt, files, store.digests())
        return Record(self.lms, attempt, digest, time, is_emailed, zipped), files
