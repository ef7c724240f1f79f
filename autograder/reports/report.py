"""`nlplab report`: the class on one page."""

import builtins
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.pending import DOUBTS, Reason
from autograder.course.run_summary import needs_deciding, routine_pending
from autograder.course.scores import Row
from autograder.errors import require_ending
from autograder.files import write_whole
from autograder.pages import PAGE, render
from autograder.reports.class_results import ClassResults
from autograder.reports.groups import Group
from autograder.reports.lab_figures import figures_of
from autograder.reports.pictures import Gallery, Picture, of_figure, of_outputs
from autograder.reports.stored_outputs import Judged, is_stale, quoted_case, wrong_numbers
from autograder.reports.tallies import histogram, tally_cells
from autograder.similarity.page import Comparison

MOST_UNNAMED = 20  # shown in full; the smaller groups are only listed


@dataclass(frozen=True)
class Card:
    """A group as the page shows it. In an anonymous report it holds nothing of a student's."""

    name: str
    exercise: str
    count: int
    topic: str
    cause: str
    hint: str
    verdict: Sequence[str]
    pictures: Sequence[Picture]
    effect: Sequence[Picture]  # on the end-to-end test
    findings: Sequence[str] = ()
    students: Sequence[str] = ()
    code: str = ""
    author: str = ""


def write_report(graded: ClassResults, path: str | Path, anonymous: bool = False) -> None:
    """Write one HTML file that opens offline. `anonymous` leaves out whatever is a student's."""
    path = Path(path)
    require_ending(path, PAGE)
    write_whole(path, _page(graded, anonymous))


def to_decide(graded: ClassResults) -> list[tuple[list[str], str]]:
    """Each submission that waits for a person's decision: whose it is, and why."""
    students = defaultdict(list)
    for row in graded.table.rows:
        if reasons := needs_deciding(row):
            students[row.handed_in_by, reasons].append(row.student)
    return [(own, reasons) for (_, reasons), own in students.items()]


def standing(row: Row) -> str:
    return "final" if row.is_final else "pending" if row.pending else row.status


def _page(graded: ClassResults, anonymous: bool) -> bytes:
    rows, pictures = graded.table.rows, Gallery()
    scores = [row.score for row in graded.submissions.values() if row.score is not None]
    maximum = max((row.max_score for row in rows), default=0)
    named = [group for group in graded.groups if group.is_named]
    unnamed = [group for group in graded.groups if not group.is_named]
    shown = [*named, *unnamed[:MOST_UNNAMED]]
    rest = defaultdict(list)
    for group in unnamed[MOST_UNNAMED:]:
        rest[group.exercise].append(group)
    return render(
        "autograder.reports",
        "report.html",
        assignment=graded.assignment,
        section=graded.section,
        counted=graded.counted,
        statuses=Counter(row.status for row in rows if row.score is None),
        standings=Counter(map(standing, rows)),
        scored=sum(row.score is not None for row in rows),
        maximum=maximum,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        unmarked=sum(
            any(p.reason is Reason.UNMARKED for p in row.pending)
            for row in graded.submissions.values()
        ),
        stale=any(is_stale(graded.lab, group.mark) for group in shown),
        bins=histogram(scores, maximum),
        tallies=tally_cells(graded),
        overview=_overview(graded),
        named=[_card(graded, group, pictures, anonymous) for group in named],
        unnamed=[_card(graded, group, pictures, anonymous) for group in unnamed[:MOST_UNNAMED]],
        rest={exercise: len(groups) for exercise, groups in rest.items()},
        to_decide=len(to_decide(graded)),
        # All that names or quotes a student goes through here, or through a card.
        staff=None if anonymous else _for_staff(graded, shown, rest),
    )


def _for_staff(
    graded: ClassResults, shown: Sequence[Group], rest: Mapping[str, Sequence[Group]]
) -> dict[str, object]:
    rows, mistakes = graded.table.rows, defaultdict(list)
    senders = {row.student: row.handed_in_by for row in rows}
    for group in graded.groups:
        for student in group.students:
            mistakes[senders[student]].append(group.name)
    return {
        "to_decide": to_decide(graded),
        "has_doubts": any(p.reason in DOUBTS for row in rows for p in row.pending),
        "routine": routine_pending(rows),
        "similar": _shared_work(graded),
        "cells": graded.table.cells,
        "rows": [(row, standing(row), bool(needs_deciding(row)), _notes(row)) for row in rows],
        "mistakes": mistakes,
        "shown": {group.name for group in shown},
        "rest": rest,
        "names": graded.names,
        "places": {row.student: place for place, row in enumerate(rows)},
    }


def _shared_work(graded: ClassResults) -> str:
    """Copies cross sections, so the whole class is compared."""
    rows = graded.table.rows
    whole = replace(graded.table, rows=[*rows, *graded.others])
    section = {row.student for row in rows} if graded.others else None
    return Comparison(whole, graded.handouts, graded.lab, section).for_report()


def _notes(row: Row) -> list[str]:
    """The blanks in the row already show which answers are unmarked."""
    pending = ("not yet marked" if p.reason is Reason.UNMARKED else str(p) for p in row.pending)
    return list(dict.fromkeys([*pending, *row.notes]))


def _overview(graded: ClassResults) -> tuple[str, Picture] | None:
    if not (graded.lab and graded.graded and (found := figures_of(graded.lab).overview(graded))):
        return None
    heading, description, figure = found
    return heading, of_figure(figure, description)


def _card(graded: ClassResults, group: Group, pictures: Gallery, anonymous: bool) -> Card:
    verdict, known = group.verdict, group.known
    figures = figures_of(graded.lab) if graded.lab else None
    outputs, effect = of_outputs(wrong_numbers(graded.lab, group), "theirs"), []
    if figures and (work := figures.alone(group)):
        effect = figures.effect(work, "theirs")
    card = Card(
        name=group.name,
        exercise=group.exercise,
        count=len(group.students),
        topic=group.topic,
        cause=known.cause if known else "",
        hint=known.hint if known else "",
        verdict=_in_our_words(group, quoted_case(graded.lab, group.mark)),
        pictures=pictures.draw(outputs),
        effect=pictures.draw(effect, unless=outputs),
    )
    if anonymous:
        return card
    return replace(
        card,
        verdict=[verdict.summary, *verdict.details],
        findings=[finding.sentence for finding in verdict.findings],
        students=group.students,
        code=group.mark.answer,
        author=group.sample.student,
    )


def _in_our_words(group: Group, judged: Judged | None) -> list[str]:
    """What went wrong, without the error messages and lines of code that a verdict can quote."""
    verdict = group.verdict
    if verdict.problem == "text":
        return [f"its {verdict.part} isn't what was expected."]
    if judged:
        return [judged.verdict.summary, *judged.verdict.details[:1]]
    if verdict.error:  # a student can choose its name, so only Python's own are quoted
        return [f"it raised {verdict.error if hasattr(builtins, verdict.error) else 'an error'}."]
    if verdict.problem in ("hidden", "shortcut", "caused"):  # these quote no student
        return [verdict.summary]
    if verdict.problem == "stopped":
        return ["it had to be stopped."]
    if verdict.case is None:
        return ["it failed its test."]
    return ["it gave wrong numbers." if verdict.entry is not None else "it gave no usable result."]
