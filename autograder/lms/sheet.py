"""A CSV file whose cells can be changed while every other byte stays as it was.

The csv module can't do that: it forgets which cells were quoted, and how each line ended.
"""

import codecs
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.errors import UserError
from autograder.lms.headers import squashed, student_columns

MAX_MEGABYTES = 20
SEPARATORS = ",;\t|"
NUMBER = re.compile(r"\d[\d.,]*")
_SAMPLE_LINES = 30
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, eq=False)
class Line:
    number: int  # as a spreadsheet counts its rows
    start: int  # in the text
    raw: list[str]
    cells: list[str]  # without their quotes and outer spaces

    def __getitem__(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def is_misquoted(self) -> bool:
        return any(raw.lstrip(" ").startswith('"') and not _is_quoted(raw) for raw in self.raw)

    def find(self, *titles: str) -> int | None:
        """The first cell that is one of these, whatever its case and spacing."""
        wanted = set(map(squashed, titles))
        return next((i for i, cell in enumerate(self.cells) if squashed(cell) in wanted), None)


class Sheet:
    def __init__(self, path: Path, encoding: str = "") -> None:
        self.name = str(path)
        with path.open("rb") as stream:
            data = stream.read(MAX_MEGABYTES * 10**6 + 1)
        if len(data) > MAX_MEGABYTES * 10**6:
            raise UserError(f"{path} is past the limit of {MAX_MEGABYTES} MB for a sheet.")
        if data.startswith(_WORKBOOKS):
            raise UserError(f"{path} is a workbook, which no LMS imports. Save it as CSV.")
        try:
            codecs.lookup(encoding or "utf-8")
        except LookupError:
            raise UserError(f"{encoding!r} isn't an encoding. One that is: cp1250.") from None
        decoded = UnicodeDammit(data, user_encodings=[encoding or "utf-8", "cp1252", "latin-1"])
        self.text, self.encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
        if not self.text.strip() or "\0" in self.text:
            raise UserError(f"{path} is empty, or isn't text. Save it as CSV in UTF-8.")
        self._mark = data.removesuffix(decoded.markup)  # of byte order
        self.separator = max(SEPARATORS, key=self._fit)
        self.lines = list(self._read(self.separator))
        for line in self.lines:
            if line.is_misquoted:
                raise self.error(line, "a quotation mark isn't closed")

    def error(self, line: Line, problem: str) -> UserError:
        return UserError(f"{self.name}, row {line.number}: {problem}. Nothing was written.")

    def filled(self, column: int, values: Mapping[Line, str]) -> bytes:
        """The file with these numbers in one column."""
        pieces, position = [], 0
        for line in sorted(values, key=lambda line: line.start):
            raw, value = line.raw + [""] * (column + 1 - len(line.raw)), values[line]
            raw[column] = f'"{value}"' if '"' in raw[column] or self.separator in value else value
            pieces += [self.text[position : line.start], self.separator.join(raw)]
            position = line.start + len(self.separator.join(line.raw))
        return self._mark + "".join([*pieces, self.text[position:]]).encode(self.encoding)

    def _fit(self, separator: str) -> tuple[int, ...]:
        """How well this splits the first lines: into a header, cleanly, and into equal widths."""
        lines = list(islice(self._read(separator), _SAMPLE_LINES))
        widths = Counter(len(line.raw) for line in lines if len(line.raw) > 1)
        is_clean = not any(line.is_misquoted for line in lines)
        has_header = any(line.cells[1:] and student_columns(line.cells) for line in lines)
        return (
            has_header,
            is_clean and bool(widths),
            *max(((n, width) for width, n in widths.items()), default=(0, 0)),
        )

    def _read(self, separator: str) -> Iterator[Line]:
        """The lines that hold anything."""
        cell = re.compile(
            rf'((?: *"(?:[^"]++|"")*+")?[^{separator}\r\n]*)([{separator}]|\r*\n|\r|\Z)'
        )
        raw: list[str] = []
        number, start = 1, 0
        for match in cell.finditer(self.text):
            raw.append(match[1])
            if match[2] != separator:
                cells = list(map(_value, raw))
                if any(cells):
                    yield Line(number, start, raw, cells)
                number, start, raw = number + 1, match.end(), []


def _is_quoted(raw: str) -> bool:
    raw = raw.strip(" \x1a")
    return len(raw) > 1 and raw[0] == raw[-1] == '"'


def _value(raw: str) -> str:
    text = raw.strip(" \x1a")
    if _is_quoted(text):
        text = text[1:-1].replace('""', '"')
    return unicodedata.normalize("NFKC", text).strip().strip("\ufeff\u200b")
