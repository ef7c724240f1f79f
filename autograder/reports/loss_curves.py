"""Loss curves on the public training run: the reference, and students' own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from autograder.exercises.nplm import LAB
from autograder.grading.results import Result
from autograder.reports.groups import Group, groups_behind
from autograder.reports.public import first_case, own_example
from labkit.plots.curves import loss_curves
from labkit.plots.figure import panels

TRAINING = "loss_curve"
RIGHT, OTHER = "right", "other or several mistakes"
MOST_MISTAKES = 7  # more kinds of line than this can't be told apart


def own_curve(result: Result) -> np.ndarray | None:
    _, case, values, _ = own_example(LAB, result, TRAINING)
    curve = values.get("loss")
    return curve if curve is not None and curve.shape == case.expected["loss"].shape else None


def class_curves(results: Sequence[Result], groups: Sequence[Group]) -> Figure:
    """Every student's curve over the reference, coloured by mistake."""
    causes = defaultdict(list)
    for group in groups_behind(LAB, TRAINING, groups):
        for student in group.students:
            causes[student].append(group.name)
    curves: dict[str, list[np.ndarray]] = defaultdict(list)
    for result in results:
        if (curve := own_curve(result)) is not None:
            own = causes.get(result.student) or [RIGHT]
            curves[own[0] if len(own) == 1 else OTHER].append(curve)

    mistakes = sorted(curves.keys() - {RIGHT, OTHER}, key=lambda name: (-len(curves[name]), name))
    order = [RIGHT, *mistakes[:MOST_MISTAKES]]
    if rest := [curve for name in curves.keys() - set(order) for curve in curves[name]]:
        curves[OTHER] = rest
        order.append(OTHER)
    drawn = sum(len(curves[name]) for name in order)
    title = f"Loss curves of {drawn} student{'s' * (drawn != 1)}"
    if drawn < len(results):
        title += f" (the code of {len(results) - drawn} more gave none)"
    labelled = {
        f"{name} ({len(curves[name])})": np.unique(np.round(curves[name], 3), axis=0)
        for name in order
        if curves[name]
    }
    return curves_figure(labelled, title)


def curves_figure(curves: Mapping[str, np.ndarray], title: str) -> Figure:
    _, [ax] = panels(1, (11.5, 5))
    return loss_curves(curves, first_case(LAB, TRAINING).expected["loss"], title=title, ax=ax)
