"""The marking page: one file that holds its answers, styles and script, and names no student."""

import base64
import hashlib
import html
import json
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.course.gradebook import people
from autograder.course.roster import load_roster
from autograder.course.rubric_marks import flagged
from autograder.errors import UserError, did_you_mean
from autograder.marking.answers import Asked, Marking, Work
from autograder.marking.documents import without_author
from autograder.marking.merge import FORMAT
from autograder.marking.order import like_together
from autograder.notebooks import Json
from autograder.pages import render
from autograder.rendering import STYLE, markdown_html
from autograder.rendering.anonymous import without_notes
from autograder.rendering.handed_in import HandedIn
from autograder.rendering.markdown import split_heading
from autograder.rendering.safe_html import notice

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Page:
    content: bytes
    questions: list[Asked]
    counts: Counter[str]  # of answers: shown, marked, blank, replaced


def marking_page(
    marking: Marking, names: Sequence[str], part: tuple[int, int], section: str | None
) -> Page:
    """`part` is such as (2, 4), for the second of four shares of the class."""
    questions, builder = _chosen(marking, names), _Builder(marking)
    answers: dict[Asked, list[Json]] = {asked: [] for asked in questions}
    for student in _students(marking, part, section):
        work = marking.work(student)
        for asked in questions:
            if work and asked.key in work.marks and (answer := builder.answer(work, asked)):
                answers[asked].append(answer)
    share = [f"section {section}"] * bool(section) + ["part {} of {}".format(*part)] * (part[1] > 1)
    title = ", ".join([marking.assignment, *share])
    data = {
        "format": FORMAT,
        "lab": marking.assignment,
        "id": secrets.token_hex(8),  # for the browser to remember its place in this page
        "title": title,
        "questions": [builder.question(asked, own) for asked, own in answers.items() if own],
        "pieces": list(builder.pieces),
    }
    script, style = ((TEMPLATES / f"page.{end}").read_text("utf-8") for end in ("js", "css"))
    content = render(
        "autograder.marking",
        "page.html",
        title=title,
        style=STYLE + style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        blobs=(without_notes(b) if b.startswith("data:") else b for b in builder.blobs),
    )
    return Page(content, questions, builder.counts)


def _chosen(marking: Marking, names: Sequence[str]) -> list[Asked]:
    known = list(marking.questions.values())
    if not known:
        raise UserError(f"{marking.assignment} has no question that a person marks.")
    wanted = [name.strip() for given in names for name in given.split(",")]
    for name in wanted:
        if not any(name in (asked.name, asked.key[1]) for asked in known):
            every = [asked.name for asked in known]
            raise UserError(
                f"{marking.assignment} has no question called {name!r}.{did_you_mean(name, every)} "
                f"Its questions are: {', '.join(every)}."
            )
    return [q for q in known if ({q.name, q.key[1]} & {*wanted} if wanted else q.rubric.points)]


def _students(marking: Marking, part: tuple[int, int], section: str | None) -> list[str]:
    lab, students = marking.assignment, set(marking.students)
    if not students:
        raise UserError(f"nothing is graded yet. Run: nbgrader autograde {lab}")
    if section is not None:
        roster = load_roster(marking.course.root)
        sharing = roster.sharing(lab)
        students &= {own for id_ in roster.in_section(section) for own in sharing.get(id_, [id_])}
    # A new deal for each lab, so that no student always gets the same marker.
    dealt = sorted(students, key=lambda id_: hashlib.sha256(f"{lab}/{id_}".encode()).digest())
    return dealt[part[0] - 1 :: part[1]]


class _Builder:
    """Makes the page's data. A text, picture or file that many students share is in it once."""

    def __init__(self, marking: Marking) -> None:
        self.marking, self.counts = marking, Counter[str]()
        self.pieces: dict[str, int] = {}  # HTML
        self.blobs: dict[str, int] = {}  # the addresses of pictures, and files in base64
        self._words: dict[str, str] = {}
        self._flagged = flagged(marking.course, marking.assignment, marking.entries)
        self._people = {person.id: person for person in people(marking.course.gradebook)}

    def question(self, asked: Asked, answers: list[Json]) -> Json:
        by_id = {answer["id"]: answer for answer in answers}
        heading, text = split_heading(asked.text)
        return {
            "name": asked.name,
            "title": heading or asked.name,
            "points": asked.rubric.points,
            "text": _staffs(text),
            "model": _staffs(asked.model_answer),
            "notes": _staffs(asked.notes),
            "lines": [
                {"name": name, "points": line.points, "text": _staffs(line.text)}
                for name, line in asked.rubric.lines.items()
            ],
            "answers": [by_id[id_] for id_ in like_together({i: self._words[i] for i in by_id})],
        }

    def answer(self, work: Work, asked: Asked) -> Json | None:
        student, mark = work.result.student, work.marks[asked.key]
        entry = self.marking.entry(student, asked.key)
        is_blank = entry.automatic == 0 and entry.manual is None and not entry.needs_person
        if work.is_replaced or is_blank:
            self.counts["replaced" if work.is_replaced else "blank"] += 1
            return None
        shown, (given, earlier) = work.shown(asked), self._mark_so_far(work, asked)
        doubts = mark.doubts if work.result.is_graded else work.result.doubts[:1]
        remark = shown.remark or "".join(map(notice, doubts))
        outputs = work.notebooks[asked.key[0]].outputs(asked.outputs or [mark.cell])
        self.counts.update(shown=1, marked=int(given["adjustment"] is not None))
        self._words[entry.id] = mark.answer
        return {
            "id": entry.id,
            "fingerprint": work.fingerprint(asked),
            "seen": self.marking.state(student, asked.key),
            "text": self._piece(shown.answer),
            "remark": self._anonymous(remark, student, shown.files) + earlier,
            "outputs": [self._piece(output) for output in outputs],
            "isAboutOutputs": bool(asked.outputs),
            "otherCells": self._piece(shown.other_cells),
            "files": [self._file(file) for file in shown.files],
            "given": given,
        }

    def _mark_so_far(self, work: Work, asked: Asked) -> tuple[Json, str]:
        """The gradebook's mark, and a notice in its place if it needs another look."""
        student, recheck = work.result.student, work.marks[asked.key].recheck
        entry, rubric = self.marking.entry(student, asked.key), asked.rubric
        mark, flag = (
            self.marking.standing(student, asked.key),
            self._flagged.get((student, asked.key)),
        )
        given: Json = {"lines": {}, "adjustment": entry.manual, "flag": flag and flag.flag}
        given["comment"] = self.marking.comment(student, asked.key)
        if entry.manual is not None and (
            (entry.needs_person and (recheck or not flag)) or (mark and rubric.lacks(mark))
        ):
            said = f"It was given {entry.manual:g}, but something has changed since. Mark it again"
            return given | {"adjustment": None}, notice(said)
        if mark:
            given |= {"marker": mark.marker, "browser": mark.browser, "time": mark.time}
            given |= {"lines": mark.lines or {}, "adjustment": rubric.applied(mark).adjustment}
        return given, ""

    def _anonymous(self, remark: str, student: str, files: Iterable[HandedIn]) -> str:
        """Files are often named after their students."""
        for number, file in enumerate(files, 1):
            remark = remark.replace(html.escape(file.name, quote=False), f"file {number}")
        person = self._people[student]
        names = f"{student} {person.first_name or ''} {person.last_name or ''}"
        for word in {*re.findall(r"[^\W_]{3,}", names)} if remark else ():
            # Only within a file's name, and never within a tag.
            remark = re.sub(
                rf"(?i)[^\s<>\[]*{word}[^\s<>]*?(?: [^\s<>]+?)?(\.\w+)\b", r"…\1", remark
            )
        return remark

    def _file(self, file: HandedIn) -> Json:
        return {
            "suffix": PurePosixPath(file.name).suffix.lower()[:10],
            "shown": self._piece(file.shown),
            "blob": self._blob(without_author(file.content)) if file.content else None,
        }

    def _piece(self, markup: str) -> int:
        markup = re.sub(
            r'<img src="(data:[^"]*+)"', lambda m: f'<img data-blob="{self._blob(m[1])}"', markup
        )
        return self.pieces.setdefault(markup, len(self.pieces))

    def _blob(self, text: str) -> int:
        return self.blobs.setdefault(text, len(self.blobs))


def _staffs(markdown: str) -> str:
    return markdown_html(markdown, breaks=False)
