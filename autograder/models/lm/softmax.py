"""The output layer, softmax(features @ weights.T), and its cross-entropy.

It is taken a block of words at a time, so that a block's logits stay in the cache while they
are used and blocks can go to different cores. The (V, B) probabilities are never formed: the
totals divide the small operand of each product instead.
"""

import threading

import numpy as np

from autograder.models.cores import ForEach, blocks

BLOCK_WORDS = 1024
SAFE_SUM = 1e15  # sums of exponentials within this factor of 1 are far from float32's limits


class _Scratch(threading.local):
    """Memory to use again at each step: clearing fresh pages would take a tenth of the time."""

    memory = np.empty(0, np.uint8)

    def matrix(self, rows: int, columns: int, dtype: np.dtype) -> np.ndarray:
        size = rows * columns * dtype.itemsize
        if len(self.memory) < size:
            self.memory = np.empty(size, np.uint8)
        return self.memory[:size].view(dtype).reshape(rows, columns)


_scratch = _Scratch()


def log_probs(weights: np.ndarray, features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """log P(target) for each row of features (B, K). Weights are (V, K)."""
    exps = np.empty((min(BLOCK_WORDS, len(weights)), len(features)), weights.dtype)
    log_sums = [
        _exponentiate(weights[words], features, exps[: words.stop - words.start])[1]
        for words in blocks(len(weights), BLOCK_WORDS)
    ]
    return np.vecdot(features, weights[targets]) - _log_sum_exp(np.array(log_sums))


def backward(
    weights: np.ndarray,
    features: np.ndarray,
    targets: np.ndarray,
    d_weights: np.ndarray,
    for_each: ForEach,
) -> tuple[float, np.ndarray]:
    """Fill in `d_weights`, and return the mean loss and the gradient of the features."""
    batch, parts = len(targets), blocks(len(weights), BLOCK_WORDS)
    exps = _scratch.matrix(len(weights), batch, weights.dtype)
    shifts, log_sums = np.empty((2, len(parts), batch), weights.dtype)
    d_features = np.empty((len(parts), *features.shape), weights.dtype)

    def before_totals(part: int) -> None:
        words = parts[part]
        shifts[part], log_sums[part] = _exponentiate(weights[words], features, exps[words])
        np.matmul(exps[words].T, weights[words], out=d_features[part])

    def after_totals(part: int) -> None:
        words = parts[part]
        np.matmul(exps[words], features * scales[part], out=d_weights[words])
        d_features[part] *= scales[part]

    for_each(before_totals, len(parts))
    log_totals = _log_sum_exp(log_sums)
    scales = np.exp(shifts - log_totals)[:, :, None] / batch
    for_each(after_totals, len(parts))

    add_rows(d_weights, targets, features / -batch)
    loss = (log_totals - np.vecdot(features, weights[targets])).mean()
    return float(loss), d_features.sum(axis=0) - weights[targets] / batch


def add_rows(matrix: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """`np.add.at(matrix, rows, values)`, by its far quicker one-dimensional route."""
    width = matrix.shape[1]
    places = rows[:, None] * width + np.arange(width)
    np.add.at(matrix.reshape(-1), places.ravel(), values.ravel())


def _exponentiate(
    weights: np.ndarray, features: np.ndarray, out: np.ndarray
) -> tuple[np.ndarray | float, np.ndarray]:
    """Write exp(logits - shift) into `out`. Return the shift and the logits' log-sum-exp."""
    ones = np.ones(len(out), out.dtype)  # BLAS sums columns twice as fast as `sum` does
    np.matmul(weights, features.T, out=out)
    with np.errstate(over="ignore", invalid="ignore"):
        sums = ones @ np.exp(out, out=out)
    # Shifting by the max takes two more passes, so it waits until it proves necessary.
    if sums.min() > 1 / SAFE_SUM and sums.max() < SAFE_SUM:
        return 0.0, np.log(sums)
    shift = np.matmul(weights, features.T, out=out).max(axis=0)
    out -= shift
    return shift, shift + np.log(ones @ np.exp(out, out=out))


def _log_sum_exp(rows: np.ndarray) -> np.ndarray:
    peak = rows.max(axis=0)
    return peak + np.log(np.exp(rows - peak).sum(axis=0))
