"""Stepping through a DP table, with buttons that need neither widgets nor scripts."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any
from uuid import uuid4

from matplotlib.figure import Figure

from labkit.plots.figure import PIXELS_PER_INCH, to_png
from labkit.plots.table import dp_table
from labkit.plots.table_layout import BAND_COLUMNS


class Slideshow:
    """Figures shown one at a time. Each has a radio button, and CSS hides the unchosen ones."""

    def __init__(self, slides: Mapping[str, Figure]) -> None:
        self.slides = {label: to_png(figure) for label, figure in slides.items()}
        self.width = round(max(f.get_figwidth() for f in slides.values()) * PIXELS_PER_INCH)

    def __repr__(self) -> str:
        return f"<Slideshow: {', '.join(self.slides)}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        """The last slide, for viewers that show no HTML."""
        return list(self.slides.values())[-1], {"width": self.width}

    def _repr_html_(self) -> str:
        show = f"show-{uuid4().hex}"  # two slideshows on one page mustn't share their buttons
        rules = [f"#{show} img {{display: none}}", f"#{show} label {{margin: 0 1.2em 0 .2em}}"]
        buttons, images = [], []
        for number, (label, png) in enumerate(self.slides.items(), start=1):
            button, checked = f"{show}-{number}", " checked" if number == 1 else ""
            rules.append(f"#{button}:checked ~ div img:nth-child({number}) {{display: block}}")
            buttons.append(
                f'<input type="radio" name="{show}" id="{button}"{checked}>'
                f'<label for="{button}">{escape(label)}</label>'
            )
            images.append(
                f'<img alt="{escape(label)}" width="{self.width}" '
                f'src="data:image/png;base64,{b64encode(png).decode()}">'
            )
        return (
            f'<style>{" ".join(rules)}</style><div id="{show}">{"".join(buttons)}'
            f"<div>{''.join(images)}</div></div>"
        )


def step_through(
    D: Any, back: Any, tags: Sequence[str], words: Sequence[str], path: Any = None
) -> Slideshow:
    """The table as it fills, a slide for each of its first ten columns, and then the path."""
    steps = range(min(len(words), BAND_COLUMNS))
    slides = {f"{i}: {words[i]}": dp_table(D, back, tags, words, filled=i + 1) for i in steps}
    if path is not None:
        slides["best path"] = dp_table(D, back, tags, words, path)
    return Slideshow(slides)
