"""How surprised a language model is by text that it hasn't seen."""

import numpy as np

from labkit.nplm import Arrays, forward
from labkit.windows import Windows

CHUNK = 256  # examples at a time, since each has a whole row of V probabilities


def target_probs(params: Arrays, data: Windows) -> np.ndarray:
    """The probability that the network gives to each example's target."""
    probs = []
    for start in range(0, len(data.targets), CHUNK):
        contexts, targets = data.take(slice(start, start + CHUNK))
        rows = forward(params, contexts)["probs"]
        probs += [row[target] for row, target in zip(rows, targets, strict=True)]
    return np.array(probs, dtype=float)


def perplexity(probs: np.ndarray) -> float:
    """One over the geometric mean of the probabilities given to the words that came."""
    with np.errstate(divide="ignore", over="ignore"):
        return float(2 ** -np.log2(probs).mean())
