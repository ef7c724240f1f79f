"""One notebook's feedback page.

Its layout comes from the released notebook and its words from verdicts on public cases, so no
hidden test, answer or mark scheme can reach it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.exercises import viterbi
from autograder.grading.results import Mark, Result
from autograder.lab_notebook import lab_of
from autograder.plugin.gradebook import Entry
from autograder.reports import dp_tables
from autograder.reports.pages import render
from autograder.reports.pictures import Picture, Pictures
from autograder.reports.prose import as_html
from autograder.reports.public import quoted_case
from autograder.reports.tallies import state


@dataclass(frozen=True)
class Marking:
    """What the gradebook holds on one student's notebook, by cell."""

    entries: Mapping[str, Entry]
    comments: Mapping[str, str]
    late_penalty: float = 0


@dataclass(frozen=True)
class Section:
    """A test, an answer, or an exercise, which is both. Its first fields are the handout's."""

    title: str
    cell: str
    question: str = ""  # HTML
    test: str = ""  # the source of an ordinary test, as it was released
    is_code: bool = True
    is_answer: bool = False  # whether the student wrote anything that belongs here
    mark: Mark | None = None
    entry: Entry | None = None
    answer: str = ""
    comments: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[Picture] = ()

    @property
    def state(self) -> str:
        if self.entry is None:
            return ""
        if self.entry.score is None:
            return "not yet marked"
        if self.mark and self.mark.verdict and self.entry.manual is None:
            return state(self.mark.verdict)
        return "marked" if self.answer or self.entry.manual is not None else "not attempted"


class FeedbackPages:
    def __init__(self, assignment: str, notebook: str, released: list[dict[str, Any]]) -> None:
        self.assignment, self.notebook, self.lab = assignment, notebook, lab_of(released)
        self._exercises = {e.test_id: e for e in self.lab.exercises.values()} if self.lab else {}
        self._outline = list(self._sections(released))
        self._pictures = Pictures("yours")

    def page(self, result: Result, marking: Marking, autograded: Path) -> bytes:
        """`autograded` is the student's folder of that name."""
        marks = {mark.cell: mark for mark in result.marks if mark.notebook == self.notebook}
        entries = marking.entries.values()
        has_score = result.is_graded or all(entry.manual is not None for entry in entries)
        sections = []
        if has_score:
            lacks_code = any(section.cell not in marks for section in self._outline)
            code = _answer_code(autograded / f"{self.notebook}.ipynb") if lacks_code else {}
            sections = [self._filled(s, result, marks, marking, code) for s in self._outline]
        earned = sum(entry.score or 0 for entry in entries)
        return render(
            "feedback.html",
            title=" / ".join(dict.fromkeys([self.assignment, self.notebook])),
            student=result.student,
            has_score=has_score,
            # The rest of `attention` is for staff, and so is the text of a fault in the grader.
            cause=result.attention[0] if result.status == "unreadable" else "",
            earned=earned,
            late_penalty=marking.late_penalty,
            total=max(0, earned - marking.late_penalty),
            maximum=sum(mark.points for mark in marks.values()),
            unmarked=sum(s.mark.points for s in sections if s.mark and s.state == "not yet marked"),
            sections=sections,
            comments=list(marking.comments.values()),
        )

    def _sections(self, cells: list[dict[str, Any]]) -> Iterator[Section]:
        question = ""
        for cell in cells:
            marks, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
            name, is_code = marks.get("grade_id", ""), cell["cell_type"] == "code"
            if exercise := self._exercises.get(name):
                yield Section(exercise.task.name, name, is_answer=not exercise.task.driver)
            elif marks.get("task"):
                yield Section(name, name, as_html(f"```\n{source}\n```" if is_code else source))
            elif marks.get("solution") and f"test_{name}" not in self._exercises:
                yield Section(name, name, as_html(question), is_code=is_code, is_answer=True)
            elif marks.get("grade"):
                yield Section(name, name, test=source)
            is_prose = cell["cell_type"] == "markdown" and not (
                marks.get("solution") or marks.get("task")
            )
            question = source if is_prose else ""

    def _filled(
        self,
        section: Section,
        result: Result,
        marks: Mapping[str, Mark],
        marking: Marking,
        code: Mapping[str, str],
    ) -> Section:
        mark = marks.get(section.cell)
        # A comment is written on the answer cell, which has the exercise's name.
        commented = dict.fromkeys([section.title, section.cell])
        is_table = self.lab is viterbi.LAB and section.title == dp_tables.TAGGING
        return replace(
            section,
            mark=mark,
            entry=marking.entries.get(section.cell) if mark else None,
            answer=mark.answer if mark else code.get(section.cell, ""),
            comments=[marking.comments[name] for name in commented if name in marking.comments],
            pictures=self._pictures.of_outputs(quoted_case(self.lab, mark)) if mark else (),
            tables=self._pictures.of_table(dp_tables.own_table(result)) if is_table else (),
        )


def _answer_code(path: Path) -> dict[str, str]:
    """The code in a marked notebook's answer cells. Its other cells hold the hidden tests."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (FileNotFoundError, ValueError):
        return {}
    return {
        marks["grade_id"]: "".join(cell["source"])
        for cell in cells
        if (marks := cell["metadata"].get("nbgrader", {})).get("solution")
        and cell["cell_type"] == "code"
    }
