"""Pictures to put in a page. Students who gave the same outputs share one drawing."""

import base64
from typing import NamedTuple

from matplotlib.figure import Figure

from autograder.reports import dp_tables
from autograder.reports.public import Judged
from autograder.reports.svg import SvgSheet
from labkit.checking.codec import encode
from labkit.checking.picture import sketch_verdict
from labkit.plots.figure import PIXELS_PER_INCH, to_png

MOST_KEPT = 500


class Picture(NamedTuple):
    source: str  # a data: address
    description: str
    width: int  # in pixels


class Pictures:
    def __init__(self, whose: str) -> None:
        self.whose = whose
        self._drawn: dict[object, Picture] = {}

    def of_outputs(self, judged: Judged | None) -> list[Picture]:
        """The wrong outputs beside the expected ones, if they are numbers of the right shape."""
        if judged is None or judged.verdict.entry is None:
            return []
        key = (id(judged.case), encode(judged.values))
        if key not in self._drawn:
            sheet = sketch_verdict(SvgSheet, *judged, whose=self.whose)
            self._keep(key, sheet, f"{judged.verdict.part}: {self.whose} beside the expected")
        return [self._drawn[key]]

    def of_table(self, table: dp_tables.Marked | None) -> list[Picture]:
        """A wrong DP table, and the reference."""
        if table is None or table.first_wrong is None:
            return []
        return [self._table(*titled) for titled in dp_tables.beside_reference(self.whose, table)]

    def _table(self, title: str, table: dp_tables.Marked | None) -> Picture:
        key = (title, encode(table))
        if key not in self._drawn:
            sheet = SvgSheet(dp_tables.table_size())
            dp_tables.sketch_table(sheet, title, table)
            self._keep(key, sheet, f"DP table: {title}")
        return self._drawn[key]

    def _keep(self, key: object, sheet: SvgSheet, description: str) -> None:
        if len(self._drawn) >= MOST_KEPT:
            self._drawn.clear()
        self._drawn[key] = _picture("svg+xml", sheet.file(), description, sheet.size[0])


def of_figure(figure: Figure, description: str) -> Picture:
    return _picture("png", to_png(figure), description, figure.get_figwidth())


def _picture(kind: str, file: bytes, description: str, inches: float) -> Picture:
    source = f"data:image/{kind};base64,{base64.b64encode(file).decode()}"
    return Picture(source, description, round(inches * PIXELS_PER_INCH))
