"""Telling a file's format from its contents."""

from autograder.corpora import columns, conllu, inline, plain
from autograder.corpora.text import Text
from autograder.errors import UserError
from labkit.corpus import Sentence

NO_TAGS = "none"  # the tagset that reads any file as plain text


def read_sentences(text: Text, tagset: str | None = None) -> list[Sentence]:
    """The file's sentences, with their tags unless it is plain text."""
    tagged = read_tagged(text, tagset)
    if tagged is not None:
        return tagged
    return [Sentence(words, []) for words in plain.sentences(text.lines)]


def read_tagged(text: Text, tagset: str | None = None) -> list[Sentence] | None:
    """The sentences of a tagged file, or None for plain text."""
    if tagset == NO_TAGS:
        return None
    if conllu.recognise(text):
        return conllu.parse(text, tagset)
    separator = inline.recognise(text)
    if not separator and (layout := columns.recognise(text, tagset)):
        return columns.parse(text, layout)
    if tagset:
        has = "one tag for each word" if separator else "no tags"
        raise UserError(f"{text.name} has {has}, so the tagset {tagset!r} can't be chosen.")
    return inline.parse(text, separator) if separator else None
