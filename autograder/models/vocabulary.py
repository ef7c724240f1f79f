"""Words as numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

UNKNOWN = 0


class Vocabulary:
    """Numbers the words from 1. All other words share the number `UNKNOWN`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = ["<unk>", *words]
        self.ids = {word: number for number, word in enumerate(words, 1)}

    @classmethod
    def most_frequent(cls, tokens: Iterable[str], size: int | None = None) -> "Vocabulary":
        return cls([word for word, _ in Counter(tokens).most_common(size)])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, tokens: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.ids.get, tokens, repeat(UNKNOWN)), np.intp)
