"""Pictures to put in a page. Students who gave the same outputs share one drawing."""

import base64
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from autograder.rendering import Html
from autograder.reports.stored_outputs import Judged
from autograder.reports.svg import SvgSheet
from labkit.checking.codec import encode
from labkit.checking.picture import describe_verdict, sketch_verdict, verdict_table
from labkit.checking.show import html_table
from labkit.plots.figure import PIXELS_PER_INCH, Size, to_png
from labkit.plots.sheet import Sheet
from labkit.plots.words import Words, describe, titled, words_of

MOST_KEPT = 500


class Drawing(NamedTuple):
    """A picture that hasn't been drawn yet.

    Its sketch gives it more words, and its numbers, with `describe(sheet.ax, ...)`.
    """

    description: str
    key: Hashable  # equal for drawings that look the same
    sketch: Callable[[Callable[[Size], Any]], Any]  # makes a sheet of its size, and draws on it
    table: Callable[[], str] = str  # more of its numbers, as HTML


class Picture(NamedTuple):
    source: str  # a data: address
    description: str
    width: int  # in pixels
    numbers: Html  # as tables


class Gallery:
    def __init__(self) -> None:
        self._drawn: dict[Hashable, Picture] = {}

    def draw(self, drawings: Iterable[Drawing], unless: Iterable[Drawing] = ()) -> list[Picture]:
        shown = {drawing.key for drawing in unless}
        return [self._draw(drawing) for drawing in drawings if drawing.key not in shown]

    def _draw(self, drawing: Drawing) -> Picture:
        if drawing.key not in self._drawn:
            if len(self._drawn) >= MOST_KEPT:
                self._drawn.clear()
            sheet = drawing.sketch(SvgSheet)
            words = vars(sheet.ax).get("words", Words(""))
            self._drawn[drawing.key] = _picture(
                "svg+xml", sheet.file(), drawing.description, words, sheet.size[0], drawing.table()
            )
        return self._drawn[drawing.key]


def of_outputs(judged: Judged | None, whose: str) -> list[Drawing]:
    """The wrong outputs beside the expected ones, if they are numbers of the right shape."""
    if judged is None or judged.verdict.entry is None:
        return []

    def sketch(new_sheet: Callable[[Size], Sheet]) -> Sheet:
        sheet = sketch_verdict(new_sheet, *judged, whose=whose)
        describe(sheet.ax, describe_verdict(*judged, whose=whose))
        return sheet

    key = (id(judged.case), encode(judged.values), whose)
    return [Drawing("", key, sketch, lambda: verdict_table(*judged, whose=whose))]


def of_figure(figure: Figure, description: str) -> Picture:
    words = words_of(figure)
    return _picture("png", to_png(figure), description, words, figure.get_figwidth())


def _picture(
    kind: str, file: bytes, title: str, words: Words, inches: float, table: str = ""
) -> Picture:
    source = f"data:image/{kind};base64,{base64.b64encode(file).decode()}"
    numbers = Html("".join(html_table(*each) for each in words.tables) + table)
    description = titled(title, words.description).strip()
    return Picture(source, description, round(inches * PIXELS_PER_INCH), numbers)
