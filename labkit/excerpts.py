"""Cutting a corpus down, so that an experiment takes seconds however large the corpus is."""

from collections.abc import Sequence

import numpy as np

from labkit.corpus import Sentence


def token_count(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def excerpt(sentences: Sequence[Sentence], max_tokens: int, seed: int = 0) -> list[Sentence]:
    """Randomly chosen sentences, `max_tokens` tokens in all, or every sentence if that is fewer.

    The last one may be cut short. With the same seed, a larger excerpt contains a smaller one.
    """
    chosen, room = [], max_tokens
    for index in np.random.default_rng(seed).permutation(len(sentences)):
        if room <= 0:
            break
        words, tags = sentences[index]
        chosen.append(Sentence(words[:room], tags[:room]))
        room -= len(words)
    return chosen
