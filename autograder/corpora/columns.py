"""One token a line, with the word and its tag in columns, as in CoNLL-2003 or a spreadsheet."""

import csv
import re
from itertools import pairwise
from sys import intern
from typing import NamedTuple

from autograder.corpora.plain import SENTENCE_END
from autograder.corpora.text import MAX_TITLE_LINES, Text, mostly
from autograder.errors import UserError
from labkit.corpus import Sentence

SEPARATORS = "\t;,| "
# What a header may call each column, the likeliest first.
WORD_NAMES = ("word", "token", "form", "words", "tokens", "wordform", "text")
TAG_NAMES = ("upos", "pos", "postag", "upostag", "tag", "tags", "xpos", "partofspeech", "label")
SENTENCE_NAMES = ("sentence", "sentenceid", "sentid", "sent", "sentenceno", "sentencenumber")
QUOTED = re.compile(r'"(?:[^"]|"")+"')


class Layout(NamedTuple):
    separator: str
    header_line: int  # 0 if there is no header
    width: int
    word: int
    tag: int
    sentence: int | None = None


def recognise(text: Text, tagset: str | None) -> Layout | None:
    """Which column holds what, if the file has this format. `tagset` is a name or a number."""
    sample = text.sample()
    has_tabs = mostly(["\t" in line.strip() for line in sample])
    for separator in "\t" if has_tabs else SEPARATORS:
        rows = [_split(line, separator) for line in sample]
        widths = [len(row) for row in rows]
        width = max(widths, key=widths.count, default=0)
        if width < 2 or not mostly([other == width for other in widths]):
            continue
        layout, names = _from_header(text, separator, width)
        layout = layout or _from_rows([row for row in rows if len(row) == width], separator)
        if layout and tagset:
            choices = {str(column + 1): column for column in range(width)}
            choices |= {name: column for column, name in enumerate(names)}
            if (choice := re.sub(r"[\W_]", "", tagset)) not in choices:
                raise UserError(
                    f"{text.name} has no column {tagset!r}. Choose from: {', '.join(choices)}."
                )
            return layout._replace(tag=choices[choice])
        if layout:
            return layout
    return None


def parse(text: Text, layout: Layout) -> list[Sentence]:
    sentences = [Sentence([], [])]
    header = text.lines[layout.header_line - 1] if layout.header_line else None
    sentence_id = ""
    for number, line in text.numbered(layout.header_line):
        fields = _split(line, layout.separator)
        if not any(fields) or fields[0] == "-DOCSTART-" or line == header:
            if layout.sentence is None:
                sentences.append(Sentence([], []))
            continue
        is_comment = line.startswith("#") and (len(fields) != layout.width or " = " in line)
        if is_comment:
            continue
        fields += [""] * (layout.width - len(fields))
        if len(fields) > layout.width or not fields[layout.word] or not fields[layout.tag]:
            at_the_top = number <= MAX_TITLE_LINES and not any(words for words, _ in sentences)
            if at_the_top and len(line.split()) > 1:
                continue  # a title
            raise text.error(
                number,
                f"expected {layout.width} columns, with the word in column {layout.word + 1} "
                f"and its tag in column {layout.tag + 1}, found {line[:60]!r}.",
            )
        if layout.sentence is not None and fields[layout.sentence] not in ("", sentence_id):
            sentence_id = fields[layout.sentence]
            sentences.append(Sentence([], []))
        sentences[-1].words.append(intern(fields[layout.word]))
        sentences[-1].tags.append(intern(fields[layout.tag]))
    sentences = [sentence for sentence in sentences if sentence.words]
    if len(sentences) > 10 and all(len(words) == 1 for words, _ in sentences):
        raise UserError(
            f"{text.name} has a blank line after every token. Keep only those that end a sentence."
        )
    return _at_full_stops(sentences[0]) if len(sentences) == 1 else sentences


def _from_header(text: Text, separator: str, width: int) -> tuple[Layout | None, list[str]]:
    for number, line in enumerate(text.lines[: MAX_TITLE_LINES + 1], 1):
        names = [re.sub(r"[\W_]", "", name.lower()) for name in _split(line[:2000], separator)]
        word, tag, sentence = (
            next((names.index(name) for name in known if name in names), None)
            for known in (WORD_NAMES, TAG_NAMES, SENTENCE_NAMES)
        )
        if word is not None and tag is not None and len(names) == width:
            return Layout(separator, number, width, word, tag, sentence), names
    return None, []


def _from_rows(rows: list[list[str]], separator: str) -> Layout | None:
    """Without a header: the word and its tag are the first two columns after any numbering."""
    columns = list(zip(*rows, strict=True))
    filled = [
        index
        for index, column in enumerate(columns)
        if mostly([field and not field.isdecimal() for field in column])
    ]
    if len(filled) < 2:
        return None
    word, tag = filled[:2]
    # Verse, too, may have the same number of words or commas on every line.
    if any(mostly([" " in field for field in columns[index]]) for index in (word, tag)):
        return None
    # So may a toy text of three-word sentences, which has few kinds of verb.
    could_be_text = separator == " " and len(columns) > 2
    for first, second in ((word, tag), (tag, word)):
        words, tags = columns[first], columns[second]
        few_kinds = not could_be_text and 2 < len(set(tags)) < 0.6 * len(set(words))
        if (few_kinds or _in_capitals(tags)) and not _in_capitals(words):
            return Layout(separator, 0, len(columns), first, second)
    return Layout(separator, 0, len(columns), word, tag) if separator == "\t" else None


def _in_capitals(column: tuple[str, ...]) -> bool:
    return mostly([field.isupper() and field != "I" for field in column])


def _at_full_stops(run: Sentence) -> list[Sentence]:
    """The sentences of a file that doesn't mark where they end."""
    ends = [place for place, word in enumerate(run.words[:-1], 1) if SENTENCE_END.fullmatch(word)]
    spans = pairwise([0, *ends, len(run.words)])
    return [Sentence(run.words[start:end], run.tags[start:end]) for start, end in spans]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    if '"' not in line:
        fields = line.split(separator)
    elif separator == "\t":
        # A lone " is a word in many corpora, so only whole fields count as quoted.
        fields = [
            field[1:-1].replace('""', '"') if QUOTED.fullmatch(field) else field
            for field in map(str.strip, line.split(separator))
        ]
    else:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields]
