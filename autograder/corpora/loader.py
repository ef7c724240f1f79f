"""From what the user typed to a corpus."""

from pathlib import Path

from autograder.corpora import named, own
from autograder.corpora.formats import read_sentences
from autograder.corpora.splits import SPLITS
from autograder.corpora.text import Text
from autograder.errors import UserError
from labkit.corpus import Corpus


def load(name_or_path: str, tagset: str | None = None) -> Corpus:
    """A named corpus, or the one in a file or folder. `ewt:xpos` also gives the tagset."""
    source, tagset = _locate(name_or_path, tagset)
    return own.load(source, tagset) if isinstance(source, Path) else named.load(source, tagset)


def read_words(name_or_path: str) -> list[str]:
    """All the tokens of a corpus in order, however few. `-` is standard input."""
    if name_or_path == "-":
        parts = [read_sentences(Text.standard_input())]
    else:
        source, tagset = _locate(name_or_path, None)
        if isinstance(source, Path) and not own.is_packed(source):
            splits = own.read_splits(source, tagset)
            parts = [splits.get(split, []) for split in SPLITS]
        else:
            corpus = load(name_or_path)
            parts = [corpus.train, corpus.dev, corpus.test]
    return [word for sentences in parts for words, _ in sentences for word in words]


def _locate(name_or_path: str, tagset: str | None) -> tuple[str | Path, str | None]:
    """The name or the path that is meant, and the tagset in lower case."""
    tagset = tagset.lower() if tagset else None
    if source := _find(name_or_path):
        return source, tagset
    stem, _, suffix = name_or_path.rpartition(":")
    if source := _find(stem):
        if suffix and tagset not in (None, suffix.lower()):
            raise UserError(f"Two tagsets were given, {suffix} and {tagset}. Choose one.")
        return source, suffix.lower() or tagset
    raise UserError(
        f"{name_or_path!r} is not a file, a folder or the name of a corpus "
        f"({', '.join(named.READERS)})."
    )


def _find(text: str) -> str | Path | None:
    if text.lower() in named.READERS:
        return text.lower()
    path = Path(text).expanduser()
    return path if text and path.exists() else None
