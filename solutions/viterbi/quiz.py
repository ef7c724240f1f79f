"""The paper quiz: a table of three tokens, in whole numbers, on which the greedy tagger fails."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.quiz import Problem, Table, written

from .answers import backtrace, viterbi_table

TAGS = ["NOUN", "VERB", "ADJ"]
WORDS = ["back", "light", "round", "fine", "cool", "clean", "open", "level", "square", "calm"]
TEXT = """\
The numbers are rounded log-probabilities. The sentence is the three words, in order. \
Fill in D a column at a time. After the first column, write each score with the previous tag that \
it comes from, as in “−9 from VERB”. Then give the best tags."""

MISTAKES = [
    "init-start-missing",
    "step-transitions-transposed",
    "step-emission-missing",
    "step-emission-on-previous",
    "step-greedy-predecessor",
    "step-min-for-max",
    "step-prev-missing",
    "step-transition-missing",
    "table-previous-word",
    "backtrace-best-of-each-column",
    "backtrace-not-reversed",
]


def draw(rng: Generator, N: int = 3) -> Problem | None:
    log_pi, log_A, log_B = (-1.0 * rng.integers(1, 7, shape) for shape in (N, (N, N), (N, 3)))
    model = (log_pi, log_A, log_B, np.arange(3))
    if (greedy := _greedy(log_pi, log_A, log_B)) is None:
        return None
    D, back = viterbi_table(*model)
    ways_in = [D[:, i] + log_A[:, j] for i in (0, 1) for j in range(N)]
    if greedy == list(backtrace(D, back)) or any(map(_is_tied, [*ways_in, *D.T])):
        return None
    tags, words = TAGS[:N], list(rng.choice(WORDS, 3, replace=False))

    def solve(lab: Any) -> list[Table]:
        D, back = lab.viterbi_table(*(array.copy() for array in model))
        cells = [
            [written(D[j, i]) + (f" from {tags[back[j, i]]}" if i else "") for i in range(3)]
            for j in range(N)
        ]
        best = [tags[j] for j in lab.backtrace(D, back)]
        return [
            Table("D", tags, words, cells, by_columns=True),
            Table("Best tags", [""], words, best),
        ]

    givens = [
        Table("log_pi", tags, ["start"], log_pi),
        Table("log_A, from row to column", tags, tags, log_A),
        Table("log_B", tags, words, log_B),
    ]
    return Problem(TEXT, givens, solve)


def draw_for_bug(rng: Generator) -> Problem | None:
    return draw(rng, N=2)


def _is_tied(scores: np.ndarray) -> bool:
    *_, second, best = sorted(scores.tolist())
    return bool(second == best)


def _greedy(log_pi: np.ndarray, log_A: np.ndarray, log_B: np.ndarray) -> list[int] | None:
    """The tags of a tagger that commits to each in turn, or None if it meets a tie."""
    tags: list[int] = []
    for emissions in log_B.T:
        scores = (log_A[tags[-1]] if tags else log_pi) + emissions
        if _is_tied(scores):
            return None
        tags.append(int(scores.argmax()))
    return tags
