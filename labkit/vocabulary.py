"""Words as numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from labkit.corpus import Sentence

UNKNOWN = "<unk>"
UNKNOWN_ID = 0


class Vocabulary:
    """A numbering of some words. Every other word shares id 0, the unknown word."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(dict.fromkeys([UNKNOWN, *words]))
        self.ids = {word: number for number, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.ids

    def encode(self, words: Iterable[str]) -> np.ndarray:
        return np.array([self.ids.get(word, UNKNOWN_ID) for word in words], dtype=int)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[number] for number in ids]


def word_counts(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in sentence.words)


def frequent_words(
    sentences: Sequence[Sentence], limit: int | None = None, min_count: int = 1
) -> list[str]:
    """At most `limit` words that occur at least `min_count` times, the most frequent first."""
    return [word for word, count in word_counts(sentences).most_common(limit) if count >= min_count]
