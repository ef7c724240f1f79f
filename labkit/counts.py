"""Everything that an HMM learns from tagged text: three tables of counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labkit.corpus import Sentence
from labkit.vocabulary import UNKNOWN_ID, Vocabulary, frequent_words, word_counts


class Counts(NamedTuple):
    tags: list[str]
    vocabulary: Vocabulary
    starts: np.ndarray  # (N,)    [j]: sentences that begin with tag j
    transitions: np.ndarray  # (N, N)  [k, j]: times that tag j follows tag k
    emissions: np.ndarray  # (N, V)  [j, w]: times that word w has tag j


def count(sentences: Sequence[Sentence], max_words: int | None = None) -> Counts:
    """Count tags and words. All but the `max_words` most frequent words count as unknown."""
    tags = sorted({tag for sentence in sentences for tag in sentence.tags})
    if not tags:
        raise ValueError("A tagger learns from tagged sentences, and these have no tags.")
    tag_ids = {tag: number for number, tag in enumerate(tags)}
    vocabulary = Vocabulary(frequent_words(sentences, max_words))
    frequency = word_counts(sentences)

    N, V = len(tags), len(vocabulary)
    starts, transitions, emissions = np.zeros(N), np.zeros((N, N)), np.zeros((N, V))
    for sentence in sentences:
        previous = None
        for word, name in zip(sentence.words, sentence.tags, strict=True):
            tag, word_id = tag_ids[name], vocabulary.ids.get(word, UNKNOWN_ID)
            if previous is None:
                starts[tag] += 1
            else:
                transitions[previous, tag] += 1
            emissions[tag, word_id] += 1
            # Words seen once are our best guide to words never seen, so they count for both.
            if frequency[word] == 1 and word_id != UNKNOWN_ID:
                emissions[tag, UNKNOWN_ID] += 1
            previous = tag
    return Counts(tags, vocabulary, starts, transitions, emissions)
