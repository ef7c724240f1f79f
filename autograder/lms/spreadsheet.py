"""An instructor's sheet as lines of cells, and what its headers say about them."""

import codecs
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.errors import UserError
from autograder.lms.notices import Notices

SEPARATORS = ",;\t|"
NUMBER = re.compile(r"\d[\d.,]*")
_DECIMAL = re.compile(r"\d+([.,])\d\d?")
_SAMPLE_LINES = 30
_HEADERS = {
    "username": r"user(name)?|(sis)?login(id)?|netid",
    "id": r"(sis|student|lms|user|orgdefined|integration)*(id|number)(number|no)?|studentno"
    r"|identifier",
    "email": r"(student)?e?mail(address)?",
    "student": r"student",
    "name": r"(student|full)?name",
    "first": r"(first|given)name|forename|first",
    "last": r"(last|family|sur)name|last",
    "section": r"(lab|course)?sections?(name|no|number|id)?",
    "team": r"(lab|project)?team(name|no|number|id)?|groupname",
}


@dataclass(frozen=True, eq=False)
class Line:
    number: int  # as a spreadsheet counts its rows
    cells: list[str]  # without their quotes and outer spaces

    def __getitem__(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def find(self, *titles: str) -> int | None:
        """The first cell that is one of these, whatever its case and spacing."""
        wanted = set(map(squashed, titles))
        return next((i for i, cell in enumerate(self.cells) if squashed(cell) in wanted), None)


class Spreadsheet(ABC):
    name: str
    lines: Sequence[Line]  # those that hold anything

    @abstractmethod
    def filled(
        self, column: int, scores: Mapping[Line, float], maximum: float, notices: Notices
    ) -> bytes:
        """The file with these scores in one column."""

    def check_widths(self, header: Line, lines: Sequence[Line]) -> None:
        for line in lines:
            if any(line.cells[len(header.cells) :]):
                raise self.error(
                    line, "it has more cells than the header, so its columns are unsure"
                )

    def is_formula(self, line: Line, column: int) -> bool:
        return line[column].startswith("=")

    def error(self, line: Line, problem: str) -> UserError:
        return UserError(f"{self.name}, row {line.number}: {problem}. Nothing was written.")


@dataclass(frozen=True, eq=False)
class _TextLine(Line):
    start: int
    raw: list[str]

    @property
    def is_misquoted(self) -> bool:
        return any(raw.lstrip(" ").startswith('"') and not _is_quoted(raw) for raw in self.raw)


class CsvFile(Spreadsheet):
    """Its cells can be changed while every other byte stays as it was.

    The csv module can't do that: it forgets which cells were quoted, and how each line ended.
    """

    lines: list[_TextLine]

    def __init__(self, path: Path, data: bytes, encoding: str = "") -> None:
        self.name = str(path)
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

    def filled(
        self, column: int, scores: Mapping[Line, float], maximum: float, notices: Notices
    ) -> bytes:
        pieces, position, mark = [], 0, self._decimal_mark(column)
        for line in filter(scores.__contains__, self.lines):
            raw = line.raw + [""] * (column + 1 - len(line.raw))
            value = f"{scores[line]:.2f}".rstrip("0").rstrip(".").replace(".", mark)
            raw[column] = f'"{value}"' if '"' in raw[column] or self.separator in value else value
            pieces += [self.text[position : line.start], self.separator.join(raw)]
            position = line.start + len(self.separator.join(line.raw))
        return self._mark + "".join([*pieces, self.text[position:]]).encode(self.encoding)

    def _decimal_mark(self, column: int) -> str:
        own = (line[column] for line in self.lines)
        for cells in (own, (cell for line in self.lines for cell in line.cells)):
            if marks := Counter(match[1] for match in map(_DECIMAL.fullmatch, cells) if match):
                return marks.most_common(1)[0][0]
        return "," if self.separator == ";" else "."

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

    def _read(self, separator: str) -> Iterator[_TextLine]:
        cell = re.compile(
            rf'((?: *"(?>[^"]++|"")*+")?[^{separator}\r\n]*)([{separator}]|\r*\n|\r|\Z)'
        )
        raw: list[str] = []
        number, start = 1, 0
        for match in cell.finditer(self.text):
            raw.append(match[1])
            if match[2] != separator:
                cells = list(map(_value, raw))
                if any(cells):
                    yield _TextLine(number, cells, start, raw)
                number, start, raw = number + 1, match.end(), []


def tidied(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().strip("\ufeff\u200b")


def squashed(title: str) -> str:
    """Without case, spaces or punctuation, but for what keeps 1.1 from being 11."""
    return re.sub(r"(?<!\d)[\W_]+|[\W_]++(?!\d)", "", title.casefold())


def student_columns(header: Sequence[str]) -> dict[int, str]:
    """The kind of each column that says who a line is about, or where they belong."""
    return {
        index: kind
        for index, cell in enumerate(header)
        for kind, pattern in _HEADERS.items()
        if re.fullmatch(pattern, squashed(cell))
    }


def _is_quoted(raw: str) -> bool:
    raw = raw.strip(" \x1a")
    return len(raw) > 1 and raw[0] == raw[-1] == '"'


def _value(raw: str) -> str:
    text = raw.strip(" \x1a")
    if _is_quoted(text):
        text = text[1:-1].replace('""', '"')
    return tidied(text)
