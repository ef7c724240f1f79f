"""Put the groups into words, and show their evidence side by side."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import accumulate, groupby, product
from typing import Any

from markupsafe import Markup, escape

from autograder.course.scores import GradeTable
from autograder.exercises.declare import Lab
from autograder.notebooks import Json
from autograder.pages import render
from autograder.similarity.groups import Evidence, Group, find_groups
from autograder.similarity.retelling import DETAIL, details_of
from autograder.similarity.wording import stems_of
from autograder.similarity.works import Given, Work, prose_of, works_of

Piece = tuple[str, ...]

MOST_QUOTED = 12  # of the students who share one thing. The rest are named.
MOST_IN_REPORT = 30  # groups
PHRASE = 3  # words. Fewer that two texts share are not marked, unless they are details.
_SAID = {
    "file": "identical file {}",
    "cell": "same random id on an added cell ({})",
    "answer": "alike wording in {}",
    "details": "same details in the same order in {}",
    "comments": "rare comments",
    "output": "same rare wrong output in {}",
}


class Comparison:
    def __init__(
        self,
        table: GradeTable,
        handouts: Mapping[str, Json],
        lab: Lab | None,
        section: AbstractSet[str] | None = None,
    ) -> None:
        """Copies cross sections, so the whole class is compared. `section` picks the groups."""
        self.given = Given(handouts, lab)
        self.works = works_of(table.rows, self.given)
        self.groups = [
            group
            for group in find_groups(self.works, self.given)
            if section is None or not section.isdisjoint(group.students)
        ]

    def render(self, template: str, groups: Sequence[Group], **values: Any) -> bytes:
        given = {*_pieces(self.given.text, PHRASE), *zip(stems_of(self.given.text), strict=True)}
        return render(
            "autograder.similarity",
            template,
            groups=groups,
            total=len(self.groups),
            compared=len(self.works),
            name_of=name_of,
            said=said,
            quoted=lambda evidence: _quoted(evidence, given),
            **values,
        )

    def page(self, title: str) -> bytes:
        return self.render("page.html", self.groups, title=title)

    def for_report(self) -> Markup:
        """The staff report's section, or nothing if there is no group."""
        groups = self.groups[:MOST_IN_REPORT]
        return Markup(self.render("section.html", groups).decode() if groups else "")


def name_of(work: Work) -> str:
    students = ", ".join(work.students)
    return f"{work.team} ({students})" if len(work.students) > 1 else students


def said(evidence: Evidence) -> str:
    return _SAID[evidence.kind].format(evidence.where) + " (weak alone)" * evidence.is_hint


def _quoted(evidence: Evidence, given: AbstractSet[Piece]) -> list[tuple[Work, Markup]]:
    """Each student's text, with what another of them has too marked."""
    quotes = list(evidence.quotes.items())[:MOST_QUOTED]
    if evidence.kind not in ("answer", "details", "comments"):
        return [(work, escape(text)) for work, text in quotes]
    texts = [prose_of(text, " […] ") for _, text in quotes]
    found = [_pieces(text, 1 if evidence.kind == "details" else PHRASE) for text in texts]
    users = Counter(piece for own in found for piece in own)
    places = [
        {place for piece in own if users[piece] > 1 and piece not in given for place in own[piece]}
        for own in found
    ]
    return list(zip(evidence.quotes, map(_marked, texts, places), strict=False))


def _pieces(text: str, size: int) -> dict[Piece, list[int]]:
    """The places of each `size` words that come in order, with at most two between each two."""
    words = details_of(text)
    found: dict[Piece, list[int]] = defaultdict(list)
    for steps in product((1, 2, 3), repeat=size - 1):
        offsets = list(accumulate(steps, initial=0))
        for start, piece in enumerate(zip(*(words[n:] for n in offsets), strict=False)):
            found[piece] += [start + n for n in offsets]
    return found


def _marked(text: str, places: AbstractSet[int]) -> Markup:
    parts, done = [], 0
    for is_shared, run in groupby(enumerate(DETAIL.finditer(text)), lambda own: own[0] in places):
        if is_shared:
            words = [word for _, word in run]
            first, last = words[0].start(), words[-1].end()
            parts.append(Markup("{}<mark>{}</mark>").format(text[done:first], text[first:last]))
            done = last
    return Markup().join([*parts, text[done:]])
