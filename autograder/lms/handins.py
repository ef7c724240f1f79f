"""Sort a download's files by student and attempt."""

import contextlib
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import PurePosixPath

from autograder.course.attempts import Attempt
from autograder.files import MB
from autograder.lms.adapter import Claim
from autograder.lms.download import Damaged, File, Listing
from autograder.lms.notices import Notices
from autograder.notebooks import Unreadable, read_notebook, stated
from autograder.submission.files import (
    BOOKKEEPING,
    CHECKPOINTS,
    MAX_FILE,
    MAX_FILES,
    MAX_TOTAL,
    opened,
)

NOT_PLACED = "Not placed"
_TYPED_FILE = PurePosixPath("typed-in-the-lms.txt")
_LEFT_OUT_FILE = PurePosixPath("left-out-of-the-download.txt")
_OURS = (_TYPED_FILE, _LEFT_OUT_FILE)
_MAX_NAME_BYTES = 200
_MAX_DEPTH = 20


@dataclass
class HandIn:
    attempt: Attempt
    order: str
    typed: str = ""
    files: list[tuple[tuple[str, ...], File]] = field(default_factory=list)  # and their own paths

    def stated_lab(self) -> str:
        """The lab that its first notebook says it is for, if any."""
        with contextlib.suppress(Damaged, Unreadable):  # which placing or grading reports
            for parts, file in self.files:
                if parts[-1].lower().endswith((".ipynb", ".zip")) and file.size <= MAX_FILE:
                    for path, data in opened(PurePosixPath(*parts), bytes(file.read())).items():
                        if path.suffix.lower() == ".ipynb":
                            return stated(read_notebook(data).content, "lab")
        return ""

    def admitted(self, notices: Notices) -> dict[PurePosixPath, File]:
        """The files that are within the grader's limits, under names that are safe to write."""
        found: dict[PurePosixPath, File] = {}
        names, size, left_out = _Names(), 0, list[str]()
        for parts, file in self.files:
            if file.size > MAX_FILE or size + file.size > MAX_TOTAL or len(found) >= MAX_FILES:
                limit = f"{MAX_FILE // MB} MB a file, {MAX_TOTAL // MB} MB or {MAX_FILES:,} files"
                notices.add(f"Refused, as past the limit of {limit} a student", file.path)
                left_out.append(f"{'/'.join(parts)} was past the limit of {limit}.\n")
            else:
                found[names.path(parts)], size = file, size + file.size
        # An answer may be in what was left out, so the grader has to find a sign of it.
        notes = {_TYPED_FILE: self.typed, _LEFT_OUT_FILE: "".join(left_out[:100])}
        texts = {path: text.encode(errors="replace") for path, text in notes.items() if text}
        return found | {path: File((), 0, partial(bytes, data)) for path, data in texts.items()}


def digest_of(attempt: Attempt, files: Mapping[PurePosixPath, File], known: Collection[str]) -> str:
    """Of the work itself, so that it stays the same whatever else we keep beside that.

    `known` are those of this student's other attempts. Format 1's are shorter, and slow to check.
    """
    own = {str(p): f for p, f in files.items() if p not in _OURS and CHECKPOINTS not in p.parts}

    def digest(of: Callable[[File], object], length: int) -> str:
        listed = [(path, of(own[path])) for path in sorted(own)]
        return hashlib.sha256(ascii((attempt.time, listed)).encode()).hexdigest()[:length]

    is_old = any(len(other) == 16 for other in known)
    try:
        if is_old and (old := digest(lambda f: hashlib.sha256(f.read()).digest(), 16)) in known:
            return old
        return digest(lambda file: (file.size, file.checksum()), 20)
    except Damaged:  # which is reported when it is placed
        return digest(lambda file: (file.size, file.crc), 20)


def hand_ins(listing: Listing, claims: dict[str, Claim], notices: Notices) -> list[list[HandIn]]:
    """Each person's attempts, the latest last."""
    people: dict[tuple[str, str], dict[str, HandIn]] = defaultdict(dict)
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    # The newest file first, so that it keeps its name in a clash and speaks for the attempt.
    for name, claim in sorted(claims.items(), key=lambda pair: (-pair[1].attempt.serial, pair[0])):
        person = claim.attempt.person
        names[person.identity].add(person.name)
        hand_in = people[person.identity].setdefault(
            claim.batch, HandIn(claim.attempt, claim.order)
        )
        hand_in.typed += claim.typed
        if claim.attempt.file.lower().endswith(".ipynb") > hand_in.attempt.file.lower().endswith(
            ".ipynb"
        ):
            # Feedback goes back in place of a notebook, if there is one.
            hand_in.attempt = replace(claim.attempt, serial=hand_in.attempt.serial)
        for file in sorted(listing[name], key=lambda file: file.parts):
            parts = tuple(filter(None, (claim.file, *file.parts[1:]))) or (name,)
            hand_in.files.append((parts, file))
    for name in sorted(listing.keys() - claims.keys() - {"index.html"}):
        notices.add(NOT_PLACED, f"{name} (its name doesn't say whose it is)")

    sound = []
    for identity, batches in people.items():
        attempts = sorted(batches.values(), key=lambda hand_in: hand_in.order)
        who = " and ".join(sorted(names[identity])[:3]) or identity[1]
        if len(names[identity]) > 1:
            problem = f"they share the number {identity[1]}; if no LMS made this, use --lms plain"
            notices.add(NOT_PLACED, f"{who} ({problem})")
        else:
            sound.append(attempts)
    return sound


class _Names:
    """Paths for one attempt's files: legal on any disk, and none the same as another."""

    def __init__(self) -> None:
        self._folders: dict[tuple[str, ...], PurePosixPath] = {(): PurePosixPath()}
        self._taken = {*BOOKKEEPING, *map(str, _OURS)}  # their own timestamp.txt mustn't count

    def path(self, parts: tuple[str, ...]) -> PurePosixPath:
        parents = parts[:-1][:_MAX_DEPTH]
        if parents not in self._folders:
            self._folders[parents] = self.path(parents)
        name = re.sub(r'[\x00-\x1f<>:"|?*]|^\.(?!ipynb_checkpoints$)|[. ]$', "_", parts[-1])
        name = name.encode(errors="replace")[-_MAX_NAME_BYTES:].decode(errors="ignore")
        first = self._folders[parents] / name
        paths = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
        path = next(path for path in paths if str(path).casefold() not in self._taken)
        self._taken.add(str(path).casefold())
        return path
