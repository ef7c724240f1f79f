"""Draw a wrong output beside the expected one, with their difference."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from labkit.checking.cases import Case, Part, Task
from labkit.checking.compare import wrong_entries
from labkit.checking.judge import Verdict

MAX_ROWS, MAX_COLUMNS = 12, 8
WRONG, EXPECTED = "#d55e00", "#0072b2"


def draw_verdict(task: Task, case: Case, values: dict[str, np.ndarray], verdict: Verdict) -> Figure:
    """The picture for a verdict that has a first wrong entry, from the values on its case."""
    assert verdict.entry
    part = next(part for part in task.parts if part.name == verdict.part)
    yours, expected = values[part.name], case.expected[part.name]
    if list(part.axes) == ["step"]:
        return _curves(part, yours, expected, verdict.entry[0])

    wrong = wrong_entries(part, case, yours)
    if part.kind == "pointers" or (part.kind == "path" and case.ties):
        expected = np.where(wrong, expected, yours)  # the student's own tie-breaks are as good
    with np.errstate(all="ignore"):
        difference = np.where(wrong, yours - expected, 0)
    if part.kind != "values":
        difference = (yours != expected) & ~(np.isnan(yours) & np.isnan(expected))
    return _grids(part, case, [yours, expected, difference], verdict.entry)


def _curves(part: Part, yours: np.ndarray, expected: np.ndarray, first: int) -> Figure:
    figure = Figure(figsize=(6.4, 2.8), facecolor="white", layout="constrained")
    ax = figure.subplots()
    ax.plot(expected, color=EXPECTED, linestyle="--", label="expected")
    ax.plot(np.clip(yours, -1e6, 1e6), color=WRONG, label="yours")
    ax.axvline(first, color="0.5", linewidth=1, label="first difference")
    if np.nanmax(yours, initial=0) > 3 * expected.max():
        ax.set_ylim(0, 3 * expected.max())
    ax.set(xlabel="step", ylabel=part.name)
    ax.legend(frameon=False)
    return figure


def _grids(part: Part, case: Case, arrays: list[np.ndarray], entry: Sequence[int]) -> Figure:
    axes = list(part.axes[len(part.axes) - arrays[0].ndim :])
    row, column = np.append(0, entry)[-2:]
    grids = [np.atleast_2d(array).astype(float) for array in arrays]
    rows = _window(row, grids[0].shape[0], MAX_ROWS)
    columns = _window(column, grids[0].shape[1], MAX_COLUMNS if len(axes) > 1 else 2 * MAX_COLUMNS)
    grids = [grid[np.ix_(rows, columns)] for grid in grids]

    stacked = len(axes) == 1
    width, height = 0.56 * len(columns), 0.3 * len(rows)
    size = (width + 1.2, 1.7) if stacked else (3 * width + 1.2, height + 1.1)
    figure = Figure(figsize=size, facecolor="white")
    # Fixed margins in inches: a layout engine would take longer than all the drawing.
    figure.subplots_adjust(
        1 / size[0], 0.5 / size[1], 1 - 0.1 / size[0], 1 - 0.4 / size[1], 0.06, 0.2
    )
    panels = figure.subplots(*((3, 1) if stacked else (1, 3)))
    tags = case.names["tag"] if part.kind != "values" else None
    finite = grids[1][np.isfinite(grids[1])]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)

    for index, (ax, title) in enumerate(
        zip(panels, ("yours", "expected", "difference"), strict=True)
    ):
        grid = grids[index]
        if index < 2:
            shade = np.clip((np.nan_to_num(grid, nan=low, posinf=high, neginf=low) - low), 0, None)
            colours = colormaps["Blues"](0.4 * np.clip(shade / (high - low or 1), 0, 1))
            texts = [[_text(value, tags) for value in line] for line in grid]
        else:
            colours = colormaps["Oranges"](0.35 * (grid != 0))
            texts = [
                ["" if v == 0 else "≠" if tags else _text(v, None) for v in line] for line in grid
            ]
        _cells(ax, colours, texts)
        corner = (column - columns[0] - 0.5, row - rows[0] - 0.5)
        ax.add_patch(
            Rectangle(corner, 1, 1, fill=False, edgecolor=WRONG, linewidth=2, clip_on=False)
        )
        if not stacked or index == 2:
            _label(ax.xaxis, case, axes[-1], columns)
        if stacked:
            ax.set_ylabel(title, rotation=0, ha="right", va="center", fontsize=9)
        else:
            ax.set_title(f"{part.name}: {title}", fontsize=10)
    if stacked:
        panels[0].set_title(part.name, fontsize=10)
    else:
        _label(panels[0].yaxis, case, axes[-2], rows)
    return figure


def _window(centre: int, size: int, most: int) -> range:
    start = max(0, min(centre - most // 2, size - most))
    return range(start, min(size, start + most))


def _cells(ax: Axes, colours: np.ndarray, texts: list[list[str]]) -> None:
    ax.imshow(colours, aspect="auto", interpolation="nearest")
    ax.set(xticks=[], yticks=[])
    for y, line in enumerate(texts):
        for x, text in enumerate(line):
            if text:
                ax.text(
                    x,
                    y,
                    text,
                    ha="center",
                    va="center",
                    fontsize=8,
                    color="black",
                    parse_math=False,
                )


def _label(axis: Axis, case: Case, kind: str, shown: range) -> None:
    names = [case.names[kind][i] if kind in case.names else str(i) for i in shown]
    axis.set_ticks(range(len(shown)), names, fontsize=8, parse_math=False)
    axis.set_tick_params(length=0)
    axis.set_label_text(kind, fontsize=9)


def _text(value: float, tags: list[str] | None) -> str:
    if tags:
        return tags[int(value)] if value in range(len(tags)) else f"{value:g}"
    if value == 0 or 0.01 <= abs(value) < 100:
        return f"{value:.2f}"
    return f"{value:.0f}" if 100 <= abs(value) < 1e5 else f"{value:.1g}"
