"""What is drawn for a lab. A lab's figures.py may have a subclass of this, called `Figures`."""

from collections.abc import Sequence
from functools import cache, partial

from matplotlib.figure import Figure

from autograder.errors import UserError
from autograder.exercises.declare import Lab
from autograder.grading.results import Result
from autograder.reports.class_results import ClassResults
from autograder.reports.groups import Group, behind, faults, unwritten
from autograder.reports.pictures import Drawing, of_outputs
from autograder.reports.stored_outputs import own_example, quoted_case, result_with, wrong_numbers
from labkit.plots.figure import NotebookFigure, Size, panels
from labkit.plots.sheet import Sheet
from labkit.plots.style import GREY, literal, shorten
from labkit.plots.words import Numbers, describe

MOST_BARS = 12
HEADING = 0.6  # inches


class LabFigures:
    """These work for any lab. They draw on what grading stored, and run no student code."""

    kind = "mistakes"  # one word for what the figure of the class shows
    needs: Sequence[str] = ()  # the exercises without which a subclass has nothing to draw
    effect_caption = "What your own functions give together:"

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        # The end-to-end test, in which the mistakes of earlier exercises show.
        self.test = next((name for name, e in lab.exercises.items() if e.driver), "")

    def reference(self) -> Figure:
        raise UserError(f"{self.lab.name} has no figure of its reference. Grade a class first.")

    def student(self, result: Result, name: str) -> Figure:
        """Their first wrong output."""
        for mark, _ in faults(self.lab, result):
            for drawing in of_outputs(quoted_case(self.lab, mark), name):
                return drawing.sketch(Sheet).figure
        raise UserError(f"{name} has no wrong numbers to draw.")

    def whole_class(self, graded: ClassResults) -> Figure:
        """How many students made each of the commonest mistakes."""
        groups = graded.groups[:MOST_BARS][::-1]
        figure, [ax] = panels(1, (7, 1.4 + 0.35 * len(groups)))
        counts = [len(group.students) for group in groups]
        ax.bar_label(ax.barh([shorten(group.name, 40) for group in groups], counts), padding=3)
        title = f"{graded.counted.title()}s with each mistake" if groups else "No mistakes"
        ax.set(title=f"{title}, of {len(graded.graded)}", xticks=[])
        rows = [[group.name, str(len(group.students))] for group in reversed(groups)]
        describe(ax, f"A bar chart. {ax.get_title()}.", Numbers(title, ["mistake", "count"], rows))
        ax.spines[["top", "right", "bottom"]].set_visible(False)
        return figure

    def overview(self, graded: ClassResults) -> tuple[str, str, Figure] | None:
        """A figure for the top of the report, after its heading and its description."""
        return None

    def effect(self, result: Result, whose: str) -> list[Drawing]:
        """What a student's own functions give together, if that is wrong."""
        return of_outputs(own_example(self.lab, result, self.test), whose) if self.test else []

    def mistake(self, graded: ClassResults, group: Group) -> Figure:
        """Its wrong numbers, under its name."""
        for drawing in of_outputs(wrong_numbers(self.lab, group), "theirs"):
            cause = f"What you get by {group.known.cause}." if group.known else group.topic
            return drawing.sketch(partial(_headed_sheet, group.name, cause.replace("`", ""))).figure
        raise UserError(f"{group.name} has no numbers to draw: {group.verdict.summary}")

    def sentence(self, text: str | None, corpus: str, blank: bool) -> Figure:
        """For `--sentence` and `--blank`."""
        raise UserError(
            f"{self.lab.name} has no figure of a sentence, so no --sentence or --blank."
        )

    def alone(self, group: Group) -> Result | None:
        """Work whose `effect` shows this mistake and no other: a student's, or else our own."""
        used, sample = behind(self.lab, self.test), group.sample
        if not self.test or group.exercise not in used:
            return None
        is_mixed = len(used & {verdict.task for _, verdict in faults(self.lab, sample)}) > 1
        if group.known and (is_mixed or used & unwritten(sample) or not self.effect(sample, "")):
            return result_with(self.lab, group.known)
        return None if is_mixed else sample


def _headed_sheet(heading: str, remark: str, size: Size) -> Sheet:
    width = max(size[0], 0.25 + 0.11 * len(heading), 0.25 + 0.075 * len(remark))
    height = size[1] + HEADING
    figure = NotebookFigure(figsize=(width, height), facecolor="white")
    style = {"ha": "left", "va": "center", **literal()}
    figure.suptitle(heading, x=0.12 / width, y=1 - 0.2 / height, size=12, weight="bold", **style)
    figure.text(0.12 / width, 1 - 0.45 / height, remark, size=9.5, color=GREY, **style)
    return Sheet(size, figure.add_axes((0, 0, size[0] / width, size[1] / height)))


@cache
def figures_of(lab: Lab) -> LabFigures:
    own = next(iter(lab.declared("figures", "Figures")), LabFigures)
    return (own if set(own.needs) <= lab.exercises.keys() else LabFigures)(lab)
