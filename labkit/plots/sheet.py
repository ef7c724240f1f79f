"""A blank sheet for diagrams, measured in inches from its top left corner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from labkit.plots.figure import NotebookFigure, Size, figure_and_axes
from labkit.plots.style import GREY, INK, literal

Point = tuple[float, float]


class Sheet:
    """Draws at true size on a new figure, or scaled, text and all, to fit the given axes."""

    def __init__(self, size: Size, ax: Axes | None = None) -> None:
        if ax is None:
            ax = NotebookFigure(figsize=size, facecolor="white").add_axes((0, 0, 1, 1))
        self.figure, self.ax = figure_and_axes(ax, size)
        room = np.multiply(ax.get_position().size, self.figure.get_size_inches())
        self.scale = float(min(room / size))
        ax.set(xlim=(0, size[0]), ylim=(size[1], 0), aspect="equal", anchor="N")
        ax.set_axis_off()

    def text(self, at: Point, text: str, size: float = 10, **style: Any) -> None:
        style = {"ha": "center", "va": "center", "color": INK, **literal(), **style}
        self.ax.text(*at, text, fontsize=size * self.scale, **style)

    def boxes(self, centres: Sequence[Point], size: Size, line: float = 0.7, **style: Any) -> None:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size / 2
        outlines = [corners + centre for centre in centres]
        self.ax.add_collection(PolyCollection(outlines, linewidths=line * self.scale, **style))

    def curve(self, points: Sequence[Point], colour: str, line: float) -> None:
        self.ax.plot(*zip(*points, strict=True), color=colour, linewidth=line * self.scale)

    def arrows(
        self, routes: Sequence[Sequence[Point]], colour: str = GREY, line: float = 0.8
    ) -> None:
        """An arrow along each list of points. One collection is far quicker than many patches."""
        length = 0.05 + 0.03 * line
        shafts, heads = [], []
        for route in routes:
            before, tip = np.array(route[-2:])
            along = (tip - before) * length / np.hypot(*(tip - before))
            across = 0.4 * np.array([-along[1], along[0]])
            shafts.append(np.array([*route[:-1], tip - along]))
            heads.append([tip, tip - along + across, tip - along - across])
        self.ax.add_collection(LineCollection(shafts, colors=colour, lw=line * self.scale))
        self.ax.add_collection(PolyCollection(heads, facecolors=colour, lw=0, zorder=2))
