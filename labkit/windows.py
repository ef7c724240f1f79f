"""Text as examples for a language model: a window of n words, and the word that comes next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labkit.corpus import Sentence
from labkit.vocabulary import Vocabulary, frequent_words

BOUNDARY = "<s>"  # fills the context before a sentence, and is the word that ends it


class Windows(NamedTuple):
    contexts: np.ndarray  # (examples, n) word ids, oldest first
    targets: np.ndarray  # (examples,)

    def take(self, rows: np.ndarray | slice) -> "Windows":
        return Windows(self.contexts[rows], self.targets[rows])


def lm_vocabulary(sentences: Sequence[Sentence], max_words: int) -> Vocabulary:
    """Words seen only once are left out, so that the model learns to expect unknown words."""
    return Vocabulary([BOUNDARY, *frequent_words(sentences, max_words, min_count=2)])


def windows(sentences: Sequence[Sentence], vocabulary: Vocabulary, n: int) -> Windows:
    """One example for each token and for the end of each sentence."""
    rows = []
    for sentence in sentences:
        ids = vocabulary.encode([BOUNDARY] * n + sentence.words + [BOUNDARY])
        rows += [ids[start : start + n + 1] for start in range(len(ids) - n)]
    table = np.array(rows, dtype=int).reshape(-1, n + 1)
    return Windows(table[:, :n], table[:, n])
