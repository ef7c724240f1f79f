"""A text file as numbered lines, and messages that point into it."""

import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import webencodings

from autograder.errors import UserError

MAX_MEGABYTES = 500
MAX_BYTES = MAX_MEGABYTES * 10**6
SAMPLE_LINES = 200
MAX_TITLE_LINES = 5


@dataclass(frozen=True)
class Text:
    name: str
    lines: list[str]

    @classmethod
    def read(cls, path: Path) -> "Text":
        check_size(str(path), path.stat().st_size)
        with path.open("rb") as stream:
            return cls._receive(str(path), stream)

    @classmethod
    def standard_input(cls) -> "Text":
        return cls._receive("standard input", sys.stdin.buffer)

    @classmethod
    def _receive(cls, name: str, stream: BinaryIO) -> "Text":
        data = stream.read(MAX_BYTES + 1)
        check_size(name, len(data))
        return cls.decode(name, data)

    @classmethod
    def decode(cls, name: str, data: bytes) -> "Text":
        try:
            text, _ = webencodings.decode(data, "utf-8", errors="strict")
        except UnicodeDecodeError as error:
            number = error.object.count(b"\n", 0, error.start) + 1
            raise UserError(
                f"{name}, line {number}: this is not UTF-8 text. Save it as plain text in UTF-8."
            ) from None
        if "\0" in text:
            raise UserError(f"{name} is not UTF-8 text. Save it as plain text in UTF-8.")
        # Files joined with `cat` have byte-order marks inside; macOS writes é as two characters.
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").rstrip("\x1a"))
        # Python's csv module writes \r\r\n on Windows unless it is told not to.
        for line_end in ("\r\r\n", "\r\n", "\r"):
            text = text.replace(line_end, "\n")
        return cls(name, text.split("\n"))

    def numbered(self, start: int = 0) -> Iterator[tuple[int, str]]:
        """Each line after the first `start`, with the number that an editor shows."""
        return enumerate(islice(self.lines, start, None), start + 1)

    def sample(self) -> list[str]:
        """The first lines that are neither blank nor comments: enough to tell the format."""
        content = (line for line in self.lines if line.strip(" \t,;") and line[0] != "#")
        return [line[:2000] for line in islice(content, SAMPLE_LINES)]

    def error(self, number: int, problem: str) -> UserError:
        return UserError(f"{self.name}, line {number}: {problem}")


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_MEGABYTES} MB. Use a part of it.")


def mostly(votes: Sequence[object]) -> bool:
    """Formats are told by majority, so that a bad line is reported and changes nothing else."""
    return 2 * sum(map(bool, votes)) > len(votes)
