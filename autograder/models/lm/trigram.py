"""The baseline of Bengio et al. (2003): a trigram model with deleted interpolation."""

import numpy as np

from autograder.models.lm.training import Examples

ORDERS = 4  # uniform, unigram, bigram and trigram
DOUBLINGS = 32  # more than any count has
BINS = DOUBLINGS**2
EM_ROUNDS = 30


class Trigram:
    """Counts from examples whose contexts have at least two words.

    Contexts that were seen about as often share a bin, and so their weights. The paper goes by
    the count of the last two words; `fine_bins` also goes by that of the last word alone.
    """

    def __init__(self, examples: Examples, vocabulary_size: int, fine_bins: bool = True) -> None:
        self.size, self.fine_bins = vocabulary_size, fine_bins
        self.tables = [np.unique(keys, return_counts=True) for keys in self._keys(examples)]
        self.total = len(examples.targets)

    def fit_weights(self, held_out: Examples) -> np.ndarray:
        """The weight of each order in each bin, (BINS, ORDERS), by EM on text not counted."""
        estimates, bins = self._estimates(held_out)
        weights = np.full((BINS, ORDERS), 1 / ORDERS)
        for _ in range(EM_ROUNDS):
            shares = estimates * weights[bins]
            shares /= shares.sum(axis=1, keepdims=True)
            weights = np.stack([np.bincount(bins, share, BINS) + 0.1 for share in shares.T], 1)
            weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def log_probs(self, examples: Examples, weights: np.ndarray) -> np.ndarray:
        estimates, bins = self._estimates(examples)
        return np.log(np.vecdot(estimates, weights[bins]))

    def _estimates(self, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        """Each order's P(target | context), (count, ORDERS), and each context's bin."""
        word, last, bigram, last_two, trigram = (
            _look_up(keys, *table)
            for keys, table in zip(self._keys(examples), self.tables, strict=True)
        )
        estimates = [np.full(len(word), 1 / self.size), word / self.total]
        for seen, context in ((bigram, last), (trigram, last_two)):
            # After a context never seen, an order has nothing to add to the one below it.
            estimates.append(np.where(context, seen / np.maximum(context, 1), estimates[-1]))
        coarse, fine = np.log2([last_two + 1, last + 1]).astype(int)
        return np.stack(estimates, axis=1), coarse * DOUBLINGS + fine * self.fine_bins

    def _keys(self, examples: Examples) -> list[np.ndarray]:
        word, last = examples.targets, examples.contexts[:, -1]
        last_two = examples.contexts[:, -2] * self.size + last
        return [word, last, last * self.size + word, last_two, last_two * self.size + word]


def _look_up(wanted: np.ndarray, keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, counts[places], 0)
