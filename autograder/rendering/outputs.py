"""A cell's saved outputs, as text, pictures and sanitised HTML."""

import itertools
import re
from collections.abc import Iterable, Iterator

from autograder.notebooks import Json, as_text, raw_text
from autograder.rendering.markdown import markdown_html
from autograder.rendering.pictures import IMG, Pictures, picture_in
from autograder.rendering.safe_html import Html, notice, preformatted, sanitised

MAX_TEXT = 10_000  # characters of one output
MAX_HTML = 200_000  # characters of one output, not counting its pictures
CUT = "\n[…]"
_ESCAPES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


def shown_outputs(outputs: Iterable[Json], pictures: Pictures) -> Iterator[str]:
    """`Html` or plain text for each output. A progress bar's many updates become its last state."""
    for is_stream, run in itertools.groupby(outputs, lambda output: "text" in output):
        if is_stream:
            yield _last_state("".join(map(text_of, run)))
        else:
            yield from (_rich(output, pictures) or _last_state(text_of(output)) for output in run)


def outputs_html(outputs: Iterable[Json], pictures: Pictures) -> Html:
    pieces = filter(str.strip, shown_outputs(outputs, pictures))
    return Html("".join(p if isinstance(p, Html) else preformatted(p.rstrip()) for p in pieces))


def text_of(output: Json) -> str:
    error = f"{as_text(output.get('ename'))}: {as_text(output.get('evalue'))}".strip(": ")
    return as_text(output.get("text")) or as_text(_part(output, "data").get("text/plain")) or error


def foreign_html(markup: str, pictures: Pictures) -> Html:
    """HTML that a program wrote, without its scripts and styles."""
    markup = sanitised(pictures.embedded(markup))
    if len(markup) <= MAX_HTML or len(re.sub(r'src="[^"]*+"', "", markup)) <= MAX_HTML:
        return markup
    return notice(f"This is past the limit of {MAX_HTML:,} characters")


def _rich(output: Json, pictures: Pictures) -> Html | None:
    data, metadata = _part(output, "data"), _part(output, "metadata")
    markup = raw_text(data.get("text/html"))
    if picture := picture_in(data):
        about = metadata | _part(metadata, "image/png") | _part(metadata, "image/jpeg")
        alt = as_text(about.get("alt")) or text_of(output)[:1000] or "A saved picture"
        # A figure's HTML repeats the picture, and may add its numbers as tables.
        tables = foreign_html(as_text(IMG.sub("", markup)), pictures) if "<table" in markup else ""
        return Html(pictures.tag(picture, "A saved picture", about.get("width"), alt) + tables)
    if markup:
        return foreign_html(as_text(markup), pictures)
    text = as_text(data.get("text/markdown")) or as_text(data.get("text/latex"))
    return markdown_html(text, pictures, breaks=False)


def _last_state(text: str) -> str:
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n", MAX_TEXT))
    text = _ESCAPES.sub("", "\n".join(lines)[: 2 * MAX_TEXT])
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + CUT


def _part(parent: Json, name: str) -> Json:
    part = parent.get(name)
    return part if isinstance(part, dict) else {}
