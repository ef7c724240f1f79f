"""Guessing a word's tag from how it is written: its shape, its ending and its beginning."""

from collections.abc import Iterator

import numpy as np

from autograder.models.tagger.counts import TagCounts, smooth

SUFFIXES = [slice(-length, None) for length in range(1, 8)]
PREFIXES = [slice(length) for length in range(2, 5)]
STRENGTH = 5.0  # how many words it takes for a longer affix to count as much as the shorter one
PREFIX_WEIGHT = 0.6  # less than the suffix's 1, since in a short word they are the same letters


class SpellingModel:
    """Learns from rare words, because those are what unknown words resemble."""

    def __init__(self, words: list[str], tags: np.ndarray, tag_count: int) -> None:
        self.prior = smooth(np.bincount(tags, minlength=tag_count), 1 / tag_count, 1)
        once_each = np.ones(len(tags))
        self.tables = [TagCounts(keys, tags, once_each, tag_count) for keys in _clues(words)]

    def tag_probs(self, words: list[str]) -> np.ndarray:
        """P(tag | spelling), (words, N)."""
        counts = (table.rows(keys) for table, keys in zip(self.tables, _clues(words), strict=True))
        by_shape = by_suffix = by_prefix = smooth(next(counts), self.prior, STRENGTH)
        for _ in SUFFIXES:
            by_suffix = smooth(next(counts), by_suffix, STRENGTH)
        for _ in PREFIXES:
            by_prefix = smooth(next(counts), by_prefix, STRENGTH)
        probs = by_suffix * (by_prefix / by_shape) ** PREFIX_WEIGHT
        return probs / probs.sum(axis=1, keepdims=True)


def _clues(words: list[str]) -> Iterator[list[str]]:
    """For every word: its shape, then its shape with each suffix, then with each prefix."""
    shapes = [_shape(word) for word in words]
    lowered = [word.lower() for word in words]
    yield shapes
    for affix in SUFFIXES + PREFIXES:
        yield [shape + word[affix] for shape, word in zip(shapes, lowered, strict=True)]


def _shape(word: str) -> str:
    traits = (
        word[0].isupper(),
        word.isupper(),
        any(map(str.isdigit, word)),
        any(map(str.isalpha, word)),
        "-" in word,
        "@" in word or "." in word[1:-1],
    )
    return bytes(traits).decode()
