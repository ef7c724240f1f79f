"""How often a tagger is right, on words that it knows and on words that it doesn't."""

from collections.abc import Container, Sequence
from itertools import chain
from typing import Any

import numpy as np

from autograder.models.tagger.model import Tagger
from labkit.corpus import Corpus, Sentence

Scores = dict[str, float | None]


def scores(gold: Sequence[Sentence], guesses: Sequence[str], known: Container[str]) -> Scores:
    """The fraction right among all, known and unknown tokens; None where there are none."""
    tags = chain.from_iterable(tags for _, tags in gold)
    right = np.array([guess == tag for guess, tag in zip(guesses, tags, strict=True)])
    is_known = np.array([word in known for words, _ in gold for word in words])
    groups = {"accuracy": right, "known": right[is_known], "unknown": right[~is_known]}
    return {name: float(group.mean()) if len(group) else None for name, group in groups.items()}


def evaluate(tagger: Tagger, corpus: Corpus, split: str) -> dict[str, Any]:
    """The figures that `nlplab tag --json` prints."""
    gold: list[Sentence] = getattr(corpus, split)
    sentences = [words for words, _ in gold]
    words = list(chain.from_iterable(sentences))
    return {
        "corpus": corpus.name,
        "split": split,
        "tags": len(tagger.tags),
        "tokens": len(words),
        "unknown_tokens": sum(word not in tagger.known for word in words),
        **scores(gold, list(chain.from_iterable(tagger.tag(sentences))), tagger.known),
        "baseline": scores(gold, tagger.tag_by_frequency(words), tagger.known),
    }


def describe(figures: dict[str, Any]) -> str:
    heading = (
        "{corpus}, {tags} tags. Accuracy on the {tokens:,} {split} tokens, "
        "of which {unknown_tokens:,} are unknown words:"
    )
    rows = {"HMM tagger": figures, "most frequent tag": figures["baseline"]}
    return f"{heading.format(**figures)}\n{table(rows)}"


def table(rows: dict[str, Scores]) -> str:
    lines = [f"{'':<20}{'all':>9}{'known':>9}{'unknown':>9}"]
    for name, row in rows.items():
        cells = (row[key] for key in ("accuracy", "known", "unknown"))
        lines.append(f"{name:<20}" + "".join(_percent(cell).rjust(9) for cell in cells))
    return "\n".join(lines)


def _percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.2%}"
