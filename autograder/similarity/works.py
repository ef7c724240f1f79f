"""The parts of each submission that a student chose for themselves."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from autograder.course.scores import Row
from autograder.exercises.declare import Lab
from autograder.grading.results import Mark, Result
from autograder.notebooks import Json, cells_of, lines_of

NOTES = "added text cells"
_COMMENT_SIGNS = {
    "//": "c c++ c++11 c++14 c++17 c++20 c# go java javascript kotlin rust scala swift typescript",
    "%": "matlab octave prolog",
    "--": "haskell lua sql",
}
# What anyone may copy: pictures, addresses, formulas, and the rows of a table of numbers.
_NOT_PROSE = re.compile(
    r"data:[\w/+]+;base64,\S*|!\[[^\]\n]{0,200}\]\([^)\s]*\)?|</?(?:img|a|div|span|font)\b[^<>]*>"
    r"|https?://\S+|\$\$[^$]*\$\$|\$(?=\S)[^$\n]*(?<=\S)\$|^ *\|(?:[^|\n]{0,30}\|)+ *$"
    r"|^```\w+\n(?s:.*?)^```",
    re.MULTILINE,
)
_CODE = re.compile(r"\w[(\[]|[^\s=]\s?[-+*/]?=\s?\S|^(?:import|from|return|for|if|else)\b.*[:_.]$")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}(?=[,.;:!?]? +[^\W_]|[.!?]?$)")
_DIRECTIVE = re.compile(r"(?:noqa|type:|pylint|fmt:|@title|@param|-\*-|%%)")


@dataclass(frozen=True, eq=False)
class Work:
    """One submission. A team's is one, whichever members handed it in."""

    students: Sequence[str]
    team: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)  # the written ones, by question
    comments: Sequence[str] = ()
    code: Mapping[str, str] = field(default_factory=dict)  # by graded cell
    wrong: Mapping[str, Mark] = field(default_factory=dict)  # outputs that no mistake explains
    files: Mapping[str, str] = field(default_factory=dict)  # digests, by notebook
    cells: Mapping[str, str] = field(default_factory=dict)  # added ones' text, by random id


class Given:
    """What the class was handed."""

    def __init__(self, handouts: Mapping[str, Json], lab: Lab | None = None) -> None:
        cells = {name: cells_of(content) for name, content in handouts.items()}
        self.text = "\n".join(cell.source for own in cells.values() for cell in own)
        self.lines = set(lines_of(self.text))
        self.written = {
            (name, cell.grade_id)
            for name, own in cells.items()
            for cell in own
            if cell.is_answer and cell.kind != "code"
        }
        self.signs = {name: _comment_sign(content) for name, content in handouts.items()}
        # A mistake in any function shows in an end-to-end test, a known mistake too.
        self.end_to_end = {e.test_id for e in lab.exercises.values() if e.driver} if lab else set()

    def title(self, mark: Mark) -> str:
        return mark.cell if len(self.signs) == 1 else "/".join(mark.key)


def works_of(rows: Iterable[Row], given: Given) -> list[Work]:
    sharing: dict[str, list[Row]] = {}
    for row in rows:
        sharing.setdefault(row.handed_in_by, []).append(row)
    return [
        _work(team, result, given)
        for team in sharing.values()
        if (result := team[0].result) and result.is_graded
    ]


def _work(team: Sequence[Row], result: Result, given: Given) -> Work:
    printed = {line for traces in result.traces.values() for line in traces.printed}
    marks = [mark for mark in result.marks if mark.answer and mark.notebook in given.signs]
    answers = {given.title(m): m.answer for m in marks if m.key in given.written}
    coded = [mark for mark in marks if mark.key not in given.written]
    sources, notes, cells = [(mark.notebook, mark.answer) for mark in coded], [], {}
    for notebook, traces in result.traces.items():
        for kind, source, random_id in traces.added:
            if random_id:
                cells[f"{random_id} {notebook}"] = source
            if kind == "code":
                sources.append((notebook, source))
            elif not any(source in answer for answer in answers.values()):
                notes.append(source)
    answers[NOTES] = "\n\n".join(notes)
    comments = [c for name, code in sources for c in comments_in(code, given.signs.get(name, "#"))]
    return Work(
        [row.student for row in team],
        team[0].team,
        {title: _without(text, printed) for title, text in answers.items()},
        list(dict.fromkeys(comments)),
        {given.title(mark): mark.answer for mark in coded},
        {given.title(m): m for m in coded if _is_odd(m) and m.cell not in given.end_to_end},
        {name: traces.digest for name, traces in result.traces.items() if traces.digest},
        cells,
    )


def _without(text: str, printed: set[str]) -> str:
    return "\n".join(line for line in text.split("\n") if line.strip() not in printed).strip()


def _is_odd(mark: Mark) -> bool:
    """Wrong values, with no known cause. Errors and wrong shapes come in too few kinds to tell."""
    verdict = mark.verdict
    return bool(
        mark.signature and verdict and verdict.problem in ("values", "text") and not verdict.mistake
    )


def prose_of(answer: str, gap: str = " ") -> str:
    return _NOT_PROSE.sub(gap, answer)


def comments_in(code: str, sign: str = "#") -> list[str]:
    """The comments' and the docstrings' lines."""
    found = [plain or doc for _, doc, plain in _comment_pattern(sign).findall(code)]
    return [line for text in found if text for line in lines_of(text)]


def is_remark(comment: str) -> bool:
    """Code that is switched off is still code, and tools dictate their own directives."""
    is_code = _CODE.search(comment) and len(_PLAIN_WORD.findall(comment)) < 5
    return not (is_code or _DIRECTIVE.match(comment))


@cache
def _comment_pattern(sign: str) -> re.Pattern[str]:
    strings = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
    return re.compile(rf"""("{{3}}|'{{3}})((?s:.*?))\1|{strings}|(?>{re.escape(sign)})++(.*)""")


def _comment_sign(notebook: Json) -> str:
    language = str(notebook.get("metadata", {}).get("kernelspec", {}).get("language")).lower()
    return next((sign for sign, names in _COMMENT_SIGNS.items() if language in names.split()), "#")
