"""The corpora that have a name: one that ships with nlplab, and two that it downloads."""

import os
import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from autograder.corpora import inline
from autograder.corpora.by_path import SPLITS
from autograder.corpora.formats import Options, read_sentences
from autograder.corpora.text import Text
from autograder.errors import UserError
from autograder.files import DATASETS
from labkit.corpus import Corpus, Sentence

TABLE = DATASETS / "corpora.toml"
# Where the training and the validation text end in Bengio et al. (2003), in tokens.
BROWN_SPLIT = (800_000, 1_000_000)

Entry = dict[str, Any]
Splits = list[list[Sentence]]


def load(name: str, tagset: str | None) -> Corpus:
    entry = tomllib.loads(TABLE.read_text(encoding="utf-8"))[name]
    default, *_ = tagsets = entry["tagsets"]
    tagset = tagset or default
    # Two names for the same idea, so that nobody has to remember which corpus uses which.
    if tagset in ("upos", "universal"):
        tagset = default
    if tagset not in tagsets:
        raise UserError(f"{name} has no tagset {tagset!r}. It has: {', '.join(tagsets)}.")
    title = name if tagset == default else f"{name}:{tagset}"
    return Corpus(title, entry["credit"], *READERS[name](entry, tagset))


def _starter(entry: Entry, tagset: str) -> Splits:
    paths = [DATASETS / "starter" / f"{split}.txt" for split in SPLITS]
    return [read_sentences(Text.read(path), Options()) for path in paths]


def _ewt(entry: Entry, tagset: str) -> Splits:
    paths = _fetch(entry["address"], entry["files"])
    return [read_sentences(Text.read(path), Options(tagset)) for path in paths]


def _brown(entry: Entry, tagset: str) -> Splits:
    texts, maps = _fetch(entry["address"], entry["files"])
    with ZipFile(texts) as archive:
        names = sorted(name for name in archive.namelist() if re.fullmatch(r"brown/c\w\d\d", name))
        full = [
            sentence
            for name in names
            for sentence in inline.parse(Text.decode(name, archive.read(name)), "/").sentences
        ]
    renamed = {tag: tag.upper() for tag in set().union(*(tags for _, tags in full))}
    if tagset == "universal":
        with ZipFile(maps) as archive:
            pairs = archive.read("universal_tagset/en-brown.map").decode().splitlines()
        universal = dict(map(str.split, pairs))
        renamed = {tag: universal[upper] for tag, upper in renamed.items()}
    sentences = [Sentence(words, [renamed[tag] for tag in tags]) for words, tags in full]
    ends = list(accumulate(len(words) for words, _ in sentences))
    dev, test = (bisect_left(ends, tokens) + 1 for tokens in BROWN_SPLIT)
    return [sentences[:dev], sentences[dev:test], sentences[test:]]


def _fetch(address: str, checksums: dict[str, str]) -> list[Path]:
    """The local copy of each file. The keys are paths below `address`, the values SHA-256s."""
    import pooch  # a quarter of a second that the other corpora don't need

    folder = Path(os.environ.get("NLPLAB_DATA") or pooch.os_cache("nlplab")).expanduser()
    paths = {remote: folder / PurePosixPath(remote).name for remote in checksums}
    missing = [remote for remote, path in paths.items() if not path.is_file()]
    for remote, path in paths.items():
        if remote not in missing and pooch.file_hash(path) != checksums[remote]:
            # It may be the user's own copy of another release, so it isn't ours to replace.
            raise UserError(
                f"{path} is not the expected file: its checksum differs. Move it away, and "
                f"nlplab will download {address}{remote}"
            )
    for place, remote in enumerate(missing):
        try:
            pooch.retrieve(
                address + remote, checksums[remote], paths[remote].name, folder, progressbar=True
            )
        except (OSError, ValueError) as error:
            wanted = "".join(f"\n  {address}{remote}" for remote in missing[place:])
            raise UserError(
                f"Couldn't download {paths[remote].name}: {_cause(error)}. Fetch{wanted}\n"
                f"some other way into {folder}, or set NLPLAB_DATA to a folder that has them."
            ) from error
    return list(paths.values())


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "there is no connection"
    if isinstance(error, ValueError) and not isinstance(error, requests.RequestException):
        return "what arrived has the wrong checksum"
    return str(error)


READERS: dict[str, Callable[[Entry, str], Splits]] = {
    "starter": _starter,
    "brown": _brown,
    "ewt": _ewt,
}
