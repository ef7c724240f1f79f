"""Viterbi decoding of a whole corpus. It is exact, and quick for two reasons.

Many sentences advance together, a column at a time. And the recurrence skips each previous tag
that is so far behind the column's leader that no transition could make up the difference.
"""

from itertools import pairwise

import numpy as np

GROUP_CELLS = 2**21  # the size of the tables held at one time
FEW_CELLS = 700


class Decoder:
    def __init__(self, log_pi: np.ndarray, log_A: np.ndarray) -> None:
        self.log_pi, self.log_A = log_pi, log_A
        self.into = np.ascontiguousarray(log_A.T)
        # catch_up[leader, k]: the most that one transition can win tag k against the leader.
        with np.errstate(invalid="ignore"):
            self.catch_up = np.array([np.fmax.reduce(log_A - row, axis=1) for row in log_A])

    def decode(self, emissions: np.ndarray, words: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The best tag for each of `words`, which is sentences of these `lengths` end to end.

        `emissions` is log_B transposed: a row for each word.
        """
        tags = np.empty(len(words), np.intp)
        starts = np.cumsum(lengths) - lengths
        longest_first = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        groups = np.cumsum(lengths[longest_first]) * len(self.log_pi) // GROUP_CELLS
        for group in np.split(longest_first, np.flatnonzero(np.diff(groups)) + 1):
            # Longest first, so the sentences that reach a column are always the first few.
            reaching = len(group) - np.cumsum(np.bincount(lengths[group]))[:-1]
            first = starts[group]
            columns = [first[:count] + i for i, count in enumerate(reaching)]
            self._backtrace(self._table(emissions, words, columns), columns, tags)
        return tags

    def _table(
        self, emissions: np.ndarray, words: np.ndarray, columns: list[np.ndarray]
    ) -> list[np.ndarray]:
        """For each column, the scores of the sentences that reach it: (sentences, N)."""
        table: list[np.ndarray] = []
        with np.errstate(invalid="ignore"):
            for positions in columns:
                scores = emissions.take(words[positions], axis=0)
                scores += self._best_arrivals(table[-1][: len(positions)]) if table else self.log_pi
                table.append(scores)
        return table

    def _best_arrivals(self, prev: np.ndarray) -> np.ndarray:
        """The max over k of prev[s, k] + log_A[k, j], for each sentence s and tag j."""
        count, n = prev.shape
        if prev.size <= FEW_CELLS:  # finding the rivals would take longer than trying them all
            possible = np.flatnonzero(prev.max(axis=0) > -np.inf)
            return (prev[:, possible, None] + self.log_A[possible]).max(axis=1, initial=-np.inf)
        leaders = prev.argmax(axis=1)
        lead = prev[np.arange(count), leaders, None]
        best = self.log_A.take(leaders, axis=0) + lead
        rivals = np.flatnonzero(prev + self.catch_up.take(leaders, axis=0) > lead)
        sentences, previous = np.divmod(rivals, n)
        # Each sentence's first rival, then its second, so that no row is written twice at once.
        turns = np.arange(len(rivals)) - np.searchsorted(sentences, sentences)
        order = np.argsort(turns)
        sentences, previous, scores = sentences[order], previous[order], prev.take(rivals[order])
        for start, end in pairwise([0, *np.cumsum(np.bincount(turns)).tolist()]):
            rows = sentences[start:end]
            candidates = self.log_A.take(previous[start:end], axis=0)
            candidates += scores[start:end, None]
            best[rows] = np.maximum(candidates, best.take(rows, axis=0), out=candidates)
        return best

    def _backtrace(
        self, table: list[np.ndarray], columns: list[np.ndarray], tags: np.ndarray
    ) -> None:
        """Only the pointers along the best path are needed, so they are worked out here."""
        following = np.empty(0, np.intp)
        for scores, positions in zip(reversed(table), reversed(columns), strict=True):
            scores[: len(following)] += self.into.take(following, axis=0)
            tags[positions] = following = scores.argmax(axis=1)
