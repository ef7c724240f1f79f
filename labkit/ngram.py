"""The model to beat: a language model that counts."""

from collections import Counter, defaultdict

import numpy as np

from labkit.windows import Windows

DISCOUNT = 0.75


class NGram:
    """Predicts from the last `order - 1` words, with interpolated Kneser-Ney smoothing.

    A little is taken off every count, and shared out as a context one word shorter predicts.
    """

    def __init__(self, train: Windows, vocab_size: int, order: int) -> None:
        self.vocab_size, self.order = vocab_size, order
        self.followers: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        for context, target in zip(train.contexts.tolist(), train.targets.tolist(), strict=True):
            for ending in reversed(self.endings(context)):
                self.followers[ending][target] += 1
                # A shorter context is consulted about new phrases, so only new phrases teach it.
                if self.followers[ending][target] > 1:
                    break
        self.totals = {ending: counts.total() for ending, counts in self.followers.items()}

    def endings(self, context: list[int]) -> list[tuple[int, ...]]:
        """The last 0, 1, 2, ... words of a context."""
        lengths = range(min(self.order, len(context) + 1))
        return [tuple(context[len(context) - length :]) for length in lengths]

    def probability(self, context: list[int], word: int) -> float:
        estimate = 1 / self.vocab_size
        for ending in self.endings(context):
            if counts := self.followers.get(ending):
                kept, spare = max(counts[word] - DISCOUNT, 0), DISCOUNT * len(counts)
                estimate = (kept + spare * estimate) / self.totals[ending]
        return estimate

    def target_probs(self, data: Windows) -> np.ndarray:
        """The probability that the model gives to each example's target."""
        examples = zip(data.contexts.tolist(), data.targets.tolist(), strict=True)
        return np.array([self.probability(context, target) for context, target in examples])
