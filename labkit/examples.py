"""Two hidden Markov models that are small enough to work through by hand."""

from typing import NamedTuple

import numpy as np


class Example(NamedTuple):
    """A sentence and a model to tag it with."""

    tags: list[str]  # the name of each tag
    words: list[str]  # the tokens of the sentence
    word_ids: np.ndarray  # (T,) their columns in log_B
    log_pi: np.ndarray  # (N,)
    log_A: np.ndarray  # (N, N)
    log_B: np.ndarray  # (N, V)


def fish() -> Example:
    """The sentence "watch fish swim", with two tags and the words cats, fish, swim and watch."""
    pi = [0.6, 0.4]
    A = [[0.4, 0.6], [0.7, 0.3]]
    B = [[0.5, 0.3, 0.0, 0.2], [0.0, 0.2, 0.4, 0.4]]
    words = ["watch", "fish", "swim"]
    return Example(["NOUN", "VERB"], words, np.array([3, 1, 2]), log(pi), log(A), log(B))


def janet() -> Example:
    """The sentence "Janet will back the bill".

    The figures are from Jurafsky and Martin, *Speech and Language Processing*. They are excerpts
    from a larger model, so the rows don't sum to 1.
    """
    tags = ["NNP", "MD", "VB", "JJ", "NN", "RB", "DT"]
    words = ["Janet", "will", "back", "the", "bill"]
    pi = [0.2767, 0.0006, 0.0031, 0.0453, 0.0449, 0.0510, 0.2026]
    A = [
        [0.3777, 0.0110, 0.0009, 0.0084, 0.0584, 0.0090, 0.0025],
        [0.0008, 0.0002, 0.7968, 0.0005, 0.0008, 0.1698, 0.0041],
        [0.0322, 0.0005, 0.0050, 0.0837, 0.0615, 0.0514, 0.2231],
        [0.0366, 0.0004, 0.0001, 0.0733, 0.4509, 0.0036, 0.0036],
        [0.0096, 0.0176, 0.0014, 0.0086, 0.1216, 0.0177, 0.0068],
        [0.0068, 0.0102, 0.1011, 0.1012, 0.0120, 0.0728, 0.0479],
        [0.1147, 0.0021, 0.0002, 0.2157, 0.4744, 0.0102, 0.0017],
    ]
    B = [
        [0.000032, 0, 0, 0.000048, 0],
        [0, 0.308431, 0, 0, 0],
        [0, 0.000028, 0.000672, 0, 0.000028],
        [0, 0, 0.000340, 0, 0],
        [0, 0.000200, 0.000223, 0, 0.002337],
        [0, 0, 0.010446, 0, 0],
        [0, 0, 0, 0.506099, 0],
    ]
    return Example(tags, words, np.arange(len(words)), log(pi), log(A), log(B))


def log(probabilities: list[float] | list[list[float]]) -> np.ndarray:
    with np.errstate(divide="ignore"):  # log 0 = -inf, which is what we mean
        return np.log(probabilities)
