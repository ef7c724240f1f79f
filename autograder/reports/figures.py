"""The figures of `nlplab plot`: the reference, the class, one student or one mistake."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from autograder.errors import UserError
from autograder.exercises import find_lab, nplm, viterbi
from autograder.files import write_whole
from autograder.reports import dp_tables, loss_curves
from autograder.reports.class_results import ClassResults
from autograder.reports.groups import Group
from autograder.reports.lessons import mixed_with, wrong_numbers, wrong_table
from labkit.checking.picture import sketch_verdict
from labkit.plots.figure import to_png
from labkit.plots.sheet import Sheet
from labkit.plots.style import shorten

FORMATS = (".png", ".svg", ".pdf")
MOST_TABLES = 6
LONGEST_TITLE = 44


def plot_reference(lab: str) -> Figure:
    """The right DP table, or the right loss curve. It needs no course."""
    if find_lab(lab) is viterbi.LAB:
        return dp_tables.tables_figure([(dp_tables.REFERENCE, dp_tables.reference_table())])
    return loss_curves.curves_figure({}, "The reference loss curve")


def plot(graded: ClassResults, *, student: str | None = None, mistake: str | None = None) -> Figure:
    """The class, one student or one mistake, with the reference."""
    if graded.lab is None:
        raise UserError(f"{graded.assignment} isn't a lab, so it has no tables or curves to draw.")
    if student is not None and mistake is not None:
        raise UserError("choose a student or a mistake, not both.")
    if student is not None:
        return _student(graded, student)
    if mistake is not None:
        return _mistake(graded, graded.group(mistake))
    if not graded.graded:
        return plot_reference(graded.lab.name)
    if graded.lab is nplm.LAB:
        return loss_curves.class_curves(graded.graded, graded.groups)
    return _class_tables(graded)


def save(figure: Figure, path: str | Path) -> None:
    """Write a PNG, SVG or PDF file, as the name's ending says."""
    path = Path(path)
    ending = check_format(path)
    if ending == ".png":
        write_whole(path, to_png(figure, dpi=160))
        return
    file = io.BytesIO()
    figure.savefig(file, format=ending[1:], facecolor="white")
    write_whole(path, file.getvalue())


def check_format(path: Path) -> str:
    if (ending := path.suffix.lower()) not in FORMATS:
        raise UserError(f"{path} must end in one of {', '.join(FORMATS)}.")
    return ending


def _student(graded: ClassResults, student: str) -> Figure:
    result, name = graded.result(student), shorten(student, LONGEST_TITLE)
    if graded.lab is viterbi.LAB:
        tables = dp_tables.beside_reference(name, dp_tables.own_table(result))
        return dp_tables.tables_figure(tables)
    curve = loss_curves.own_curve(result)
    if curve is None:
        return loss_curves.curves_figure({}, f"The code of {name} gave no loss curve")
    # matplotlib leaves a label out of the legend if it starts with an underscore.
    return loss_curves.curves_figure({f" {name}": curve}, f"The loss curve of {name}")


def _class_tables(graded: ClassResults) -> Figure:
    """The reference, and the tables of the most common mistakes."""
    tables: dict[str | None, dp_tables.Titled] = {
        None: (dp_tables.REFERENCE, dp_tables.reference_table())
    }
    for group in graded.groups:
        if len(tables) < MOST_TABLES and (table := wrong_table(graded, group)):
            title = _title(graded, group, f"{group.name} ({len(group.students)})")
            tables.setdefault(group.sample.student, (title, table))
    return dp_tables.tables_figure(list(tables.values()))


def _mistake(graded: ClassResults, group: Group) -> Figure:
    if table := wrong_table(graded, group):
        title = _title(graded, group, group.name)
        return dp_tables.tables_figure(dp_tables.beside_reference(title, table))
    if judged := wrong_numbers(graded, group):
        return sketch_verdict(Sheet, *judged, whose="theirs").figure
    raise UserError(f"{group.name} has no numbers to draw: {group.verdict.summary}")


def _title(graded: ClassResults, group: Group, name: str) -> str:
    return f"{name}, with another mistake" if mixed_with(graded, group) else name
