"""From what the user typed to a corpus."""

from pathlib import Path

from autograder.corpora import named, own
from autograder.errors import UserError
from labkit.corpus import Corpus


def load(name_or_path: str, tagset: str | None = None) -> Corpus:
    """A named corpus, or the one in a file or folder. `ewt:xpos` also gives the tagset."""
    source, tagset = locate(name_or_path, tagset)
    return own.load(source, tagset) if isinstance(source, Path) else named.load(source, tagset)


def locate(name_or_path: str, tagset: str | None = None) -> tuple[str | Path, str | None]:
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
