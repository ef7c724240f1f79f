"""The paper quiz: both tables of three tokens, in whole numbers, and what follows from them."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.quiz import Problem, Table

TAGS = ["NOUN", "VERB"]
WORDS = ["fish", "watch", "park", "duck", "train", "book", "drink", "play", "walk", "plant"]
ROUND_TOTALS = (50, 100, 200)  # easy to divide by
AT_ONCE = 300  # models that are tried together, since few have a round total
TEXT = """\
Whole-number weights stand for probabilities here: multiply and add them, and take no logs. \
The sentence is the three words of B, in order. Fill in the forward table f, the backward table r \
(printed last word first), the posteriors γ, and the expected count of one transition."""

MISTAKES = [
    "forward-table-keeps-best",
    "forward-table-reads-a-backwards",
    "forward-table-no-start",
    "forward-table-previous-word",
    "backward-table-reads-a-backwards",
    "backward-table-this-word",
    "backward-table-emits-from-this-tag",
    "backward-table-one-token-ahead",
    "backward-table-ends-in-emission",
    "posteriors-forward-only",
    "posteriors-not-divided",
    "counts-pairs-independent",
    "counts-pairs-overwritten",
]


def draw(rng: Generator) -> Problem | None:
    start = rng.bit_generator.state
    if not (is_round := np.isin(_totals(*_models(rng, AT_ONCE)), ROUND_TOTALS)).any():
        return None
    rng.bit_generator.state = start  # draw only as far as that one, so AT_ONCE changes no variant
    pi, A, B = (each[-1] for each in _models(rng, int(is_round.argmax()) + 1))
    if A[0, 1] == A[1, 0] or _rows_alike(A):
        return None
    words = list(rng.choice(WORDS, 3, replace=False))
    model = (np.log(pi), np.log(A), np.log(B), np.arange(3))

    def solve(lab: Any) -> list[Table]:
        F, R = np.exp(lab.forward_table(*model)), np.exp(lab.backward_table(*model[1:]))
        return [
            Table("f", TAGS, words, F, by_columns=True),
            Table("r", TAGS, words[::-1], R[:, ::-1], by_columns=True),
            Table("γ", TAGS, words, lab.posteriors(*model), by_columns=True),
            Table("count", ["from NOUN"], ["to VERB"], lab.expected_counts(*model)[1][0, 1]),
        ]

    givens = [
        Table("π", TAGS, ["start"], pi),
        Table("A, from row to column", TAGS, TAGS, A),
        Table("B", TAGS, words, B),
    ]
    return Problem(TEXT, givens, solve)


def _models(rng: Generator, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    numbers = rng.integers(1, 4, (count, 2, 6))
    return numbers[..., 0], numbers[..., 1:3], numbers[..., 3:]


def _totals(pi: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The weight of the sentence under each model."""
    f = pi * B[..., 0]
    for word in (1, 2):
        f = (f[:, None] @ A)[:, 0] * B[..., word]
    return np.asarray(f.sum(axis=1))


def _rows_alike(A: np.ndarray) -> bool:
    """Then a tag says nothing about the next, and the backward table changes no posterior."""
    return bool(A[0, 0] * A[1, 1] == A[0, 1] * A[1, 0])
