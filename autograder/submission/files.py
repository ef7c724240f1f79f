"""The files in a submission's folder and in its zips: no links, no litter, and within limits."""

import hashlib
import io
import os
import stat
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from autograder.files import MB
from autograder.notebooks import Unreadable, as_text

MAX_FILE = 50 * MB
MAX_TOTAL = 200 * MB
MAX_FILES = 5000
ZIP_DEPTH = 2
BOOKKEEPING = ("timestamp.txt", "submission_secret.txt")
CHECKPOINTS = ".ipynb_checkpoints"
SET_ASIDE_FILE = ".set-aside"  # `collect` rewrites it when an older attempt turns up
_LITTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules"}
# What we hand out or hand back ourselves: how the names in each folder end.
_OURS = {"labkit": ("labkit", ".py", ".gz", ".typed", "-licence.txt"), "feedback": (".html",)}


@dataclass
class Files:
    """Contents by relative path. A zip counts as a folder."""

    contents: dict[PurePosixPath, bytes] = field(default_factory=dict)
    skipped: dict[PurePosixPath, str] = field(default_factory=dict)  # and why
    # Jupyter's backups. They are left out of the digest, since opening a notebook can make one.
    checkpoints: dict[PurePosixPath, bytes] = field(default_factory=dict)
    _set_aside: bytes = b""
    _size: int = 0
    _count: int = 0

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.skipped).encode(errors="replace") + self._set_aside)
        for path, data in self.contents.items():
            digest.update(f"{path}\0{len(data)}\0".encode(errors="replace"))
            digest.update(data)
        return digest.hexdigest()

    @property
    def work_digest(self) -> str:
        """The digest without the time at which they were handed in."""
        own = {path: data for path, data in self.contents.items() if str(path) not in BOOKKEEPING}
        return (replace(self, contents=own) if len(own) < len(self.contents) else self).digest

    def _admit(self, path: PurePosixPath, size: int) -> bool:
        if CHECKPOINTS in path.parts:
            room = MAX_FILE - sum(map(len, self.checkpoints.values()))
            return path.suffix == ".ipynb" and size <= room and len(self.checkpoints) < MAX_FILES
        self._count += 1
        if self._count > MAX_FILES:
            raise Unreadable(f"it is past the limit of {MAX_FILES:,} files")
        if size > MAX_FILE:
            self.skipped[path] = f"it is past the size limit of {MAX_FILE // MB} MB"
            return False
        self._size += size
        if self._size > MAX_TOTAL:
            raise Unreadable(f"it is past the size limit of {MAX_TOTAL // MB} MB in all")
        return True

    def _add(self, path: PurePosixPath, data: bytes, depth: int = 0) -> None:
        # Word files and numpy's archives are zips too, and are left whole.
        could_hold_work = path.suffix.lower() in (".zip", ".ipynb", "")
        if CHECKPOINTS in path.parts:
            self.checkpoints[path] = data
            return
        if not (could_hold_work and data.startswith(b"PK\x03\x04") and depth < ZIP_DEPTH):
            self.contents[path] = data
            return
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.infolist():
                    self._add_member(path, archive, member, depth)
        except Unreadable:
            raise
        except Exception:  # each compression method has errors of its own
            self.skipped[path] = "the zip is damaged or needs a password"

    def _add_member(
        self, folder: PurePosixPath, archive: zipfile.ZipFile, member: zipfile.ZipInfo, depth: int
    ) -> None:
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part.strip(".")]
        path = folder.joinpath(*parts)
        if member.is_dir() or not parts or any(map(_is_litter, parts)) or _is_ours(path):
            return
        if stat.S_ISLNK(member.external_attr >> 16):
            self.skipped[path] = "it is a link, and links aren't followed"
        elif self._admit(path, member.file_size):
            with archive.open(member) as stream:
                self._add(path, stream.read(member.file_size), depth + 1)


def read_files(folder: Path) -> Files:
    files = Files()
    if (listed := folder / SET_ASIDE_FILE).is_file() and not listed.is_symlink():
        with listed.open("rb") as stream:
            files._set_aside = stream.read(MB)
    for path, entry in _walk(folder):
        if entry.is_symlink():
            files.skipped[path] = "it is a link, and links aren't followed"
        elif entry.is_file() and files._admit(path, entry.stat().st_size):
            files._add(path, Path(entry.path).read_bytes())
    return files


def opened(path: PurePosixPath, data: bytes) -> dict[PurePosixPath, bytes]:
    """What the grader would find in one file: the file itself, or a zip's contents."""
    files = Files()
    files._add(path, data)
    return files.contents


def read_set_aside(folder: Path) -> Files:
    """A student's other attempts, each of which has a numbered folder in this one."""
    found = Files()
    for attempt in sorted(folder.glob("[0-9]*/")):
        name = PurePosixPath(f"earlier attempt {attempt.name.partition('-')[0]}")
        try:
            files = read_files(attempt)
            for path, data in files.contents.items():
                if found._admit(name / path, len(data)):
                    found.contents[name / path] = data
            found.skipped |= {name / path: why for path, why in files.skipped.items()}
        except Unreadable as cause:
            found.skipped[name] = str(cause)
    return found


def _walk(folder: Path) -> Iterator[tuple[PurePosixPath, os.DirEntry[str]]]:
    waiting = [PurePosixPath()]
    while waiting:
        inner = waiting.pop(0)
        for entry in sorted(os.scandir(folder / inner), key=lambda entry: entry.name):
            if _is_litter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(inner / entry.name)
            elif not _is_ours(inner / entry.name):
                # An old zip can unpack to a name that isn't UTF-8, which can't be written down.
                yield PurePosixPath(as_text(str(inner / entry.name))), entry


def _is_ours(path: PurePosixPath) -> bool:
    return any(path.name.endswith(_OURS[part]) for part in path.parts if part in _OURS)


def _is_litter(name: str) -> bool:
    is_hidden = name.startswith((".", "~$")) and name != CHECKPOINTS
    return name in _LITTER or is_hidden or name.endswith(("~", ".pyc"))
