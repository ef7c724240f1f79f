"""The counts behind the report's charts."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from autograder.grading.results import Mark
from autograder.reports.class_results import ClassResults
from labkit.checking.judge import Verdict

MOST_BINS = 20


@dataclass(frozen=True)
class CellTally:
    """How the class did on one graded cell."""

    name: str
    points: float
    mean: float | None  # of the scores given so far, manual marks included
    counts: Counter[str] = field(default_factory=Counter)  # of students, by state

    @property
    def percent_right(self) -> int:
        """Rounded, but 100 only if nobody failed."""
        right, total = self.counts["right"], self.counts.total()
        return min(round(100 * right / total), 100 if right == total else 99)


def state(verdict: Verdict) -> str:
    if verdict.passed:
        return "right"
    if verdict.unsolved:
        return "not attempted"
    return "partly right" if verdict.share else "wrong"


def tally_cells(graded: ClassResults) -> list[CellTally]:
    marks: dict[str, list[tuple[Mark, float | None]]] = defaultdict(list)
    rows = {row.student: row for row in graded.table.rows}
    for result in graded.graded:
        scores = rows[result.student].cells
        for mark in result.marks:
            column = mark.cell if mark.cell in scores else f"{mark.notebook}/{mark.cell}"
            marks[column].append((mark, scores.get(column)))
    return [_tally(column, marks[column]) for column in graded.table.cells if marks[column]]


def _tally(column: str, marks: Sequence[tuple[Mark, float | None]]) -> CellTally:
    scores = [score for _, score in marks if score is not None]
    counts = Counter(_cell_state(mark, score) for mark, score in marks)
    points = max(mark.points for mark, _ in marks)
    return CellTally(column, points, fmean(scores) if scores else None, counts)


def _cell_state(mark: Mark, score: float | None) -> str:
    if mark.verdict:
        return state(mark.verdict)
    if score is None:
        return "not yet marked"
    return "blank" if mark.score == score == 0 else "marked"


def histogram(scores: Sequence[float], maximum: float) -> list[tuple[float, int]]:
    """The lower end and the count of each bin. The last one takes full marks, and any above."""
    widths = (step * 10**power for power in range(12) for step in (1, 2, 5))
    width = next(width for width in widths if width * MOST_BINS >= maximum)
    bins = max(1, math.ceil(maximum / width))
    counts = Counter(min(int(score // width), bins - 1) for score in scores)
    return [(number * width, counts[number]) for number in range(bins)]
