"""An instructor's own corpus: a file, or a folder of them."""

import re
import zlib
from pathlib import Path

from autograder.corpora.formats import read_sentences
from autograder.corpora.splits import complete, split_of
from autograder.corpora.text import Text, check_size
from autograder.errors import UserError
from labkit.corpus import Corpus, Sentence, load_corpus

LICENCE = re.compile(r"licen[cs]e|copying|copyright", re.IGNORECASE)
NOTES = re.compile(r"(readme|changelog|changes|contents|contributing|citation)\b", re.IGNORECASE)
TEXT_SUFFIXES = re.compile(
    r"(\.(txt|text|tsv|csv|tab|conll\w*|pos|tag\w*|tt|tokens|train|dev|valid|test[ab]?))?"
)


def load(path: Path, tagset: str | None) -> Corpus:
    if is_packed(path):
        return _unpack(path, tagset)
    name = path.resolve().name if path.is_dir() else path.stem
    return Corpus(name, _credit(path), *complete(str(path), read_splits(path, tagset)))


def is_packed(path: Path) -> bool:
    return path.name.lower().endswith(".json.gz")


def read_splits(path: Path, tagset: str | None) -> dict[str, list[Sentence]]:
    """The sentences of a file or folder, under the split that each file's name gives."""
    files = _corpus_files(path) if path.is_dir() else [path]
    check_size(str(path), sum(file.stat().st_size for file in files))
    splits: dict[str, list[Sentence]] = {}
    example: dict[bool, Path] = {}  # a file with tags, and one without
    for file in files:
        if sentences := read_sentences(Text.read(file), tagset):
            example.setdefault(bool(sentences[0].tags), file)
            splits.setdefault(split_of(file.relative_to(path)), []).extend(sentences)
    if not example:
        raise UserError(f"There is no text in {path}.")
    if len(example) > 1:
        raise UserError(
            f"{example[True]} has tags but {example[False]} has none. "
            "Keep only one kind in the corpus's folder."
        )
    _unify_case([tags for sentences in splits.values() for _, tags in sentences])
    return splits


def _unify_case(taggings: list[list[str]]) -> None:
    """Read Noun and noun as NOUN where the corpus has that too."""
    names = set().union(*taggings)
    # Letters only: positional tagsets, which have digits and dashes, give case a meaning.
    slips = {tag for tag in names if tag.isalpha() and tag != tag.upper() and tag.upper() in names}
    for tags in taggings if slips else ():
        tags[:] = [tag.upper() if tag in slips else tag for tag in tags]


def _corpus_files(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if TEXT_SUFFIXES.fullmatch(file.suffix.lower())
        and not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
        and not (LICENCE.search(file.name) or NOTES.match(file.name))
        and file.is_file()
    ]
    # A treebank keeps the same sentences as .txt beside its .conllu files, and drafts below them.
    treebank = [file for file in files if file.suffix.lower() == ".conllu"]
    return [file for file in treebank if file.parent == folder] or treebank or files


def _credit(path: Path) -> str:
    folder = path if path.is_dir() else path.parent
    licences = [
        "\n".join(Text.read(file).lines).strip()
        for file in sorted(folder.iterdir())
        if LICENCE.search(file.name)
        and file.suffix.lower() in ("", ".txt", ".md", ".rst")
        and file.is_file()
        and file != path
    ]
    return "\n\n".join(licences) or "Supplied by the instructor, without a licence file."


def _unpack(path: Path, tagset: str | None) -> Corpus:
    if tagset:
        raise UserError(f"{path} was packed with its tags, so a tagset can't be chosen.")
    try:
        return load_corpus(path)
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged, or is not a corpus that nlplab packed.") from error
