"""The text that the experiments run on."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from labkit.files import data_files

CORPUS_FILE = "corpus.json.gz"
FORMAT = 1


class Sentence(NamedTuple):
    """Tokens and their tags. `tags` is empty in a corpus of plain text."""

    words: list[str]
    tags: list[str]


@dataclass(frozen=True, repr=False)
class Corpus:
    """Sentences in three fixed splits: learn from train, tune on dev, report on test."""

    name: str
    credit: str  # who made it, and its licence
    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]

    @property
    def tagged(self) -> bool:
        return bool(self.train[0].tags)

    def __repr__(self) -> str:
        splits = {"train": self.train, "dev": self.dev, "test": self.test}
        sizes = [
            f"  {split:<5} {len(sentences):>7,} sentences "
            f"{sum(len(sentence.words) for sentence in sentences):>10,} tokens"
            for split, sentences in splits.items()
        ]
        return "\n".join([f"Corpus {self.name}", *sizes])

    def pack(self) -> bytes:
        """The contents of a file that `load_corpus` reads."""
        text = json.dumps({"format": FORMAT, **vars(self)}, separators=(",", ":"))
        return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def load_corpus(path: Path | None = None) -> Corpus:
    """The corpus that came with this lab."""
    packed = json.loads(gzip.decompress((path or data_files(CORPUS_FILE)[0]).read_bytes()))
    if packed["format"] > FORMAT:
        raise ValueError("this corpus was packed by a newer nlplab")
    train, dev, test = (
        [Sentence(*sentence) for sentence in packed[split]] for split in ("train", "dev", "test")
    )
    return Corpus(packed["name"], packed["credit"], train, dev, test)
