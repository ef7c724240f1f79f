"""AdamW on one vector of parameters."""

import numpy as np

from autograder.models.cores import ForEach, blocks

BETAS = (0.9, 0.999)
# Well above the usual 1e-8, with which Adam drives down the words that training never shows.
EPSILON = 1e-5
BLOCK_SIZE = 2**18  # small enough for the cache, large enough to hide the cost of a call


class AdamW:
    def __init__(self, params: np.ndarray, weight_decay: float) -> None:
        self.params, self.weight_decay = params, weight_decay
        # Decaying sums, not means: their factors of 1 - beta go into the step's scalars.
        self.sums, self.squares = np.zeros((2, len(params)), params.dtype)
        self.blocks = blocks(len(params), BLOCK_SIZE)
        self.steps = 0

    def step(self, gradient: np.ndarray, rate: float, for_each: ForEach) -> None:
        """Move the parameters. `gradient` is used as scratch space."""
        self.steps += 1
        beta1, beta2 = BETAS
        to_mean = (1 - beta1) / (1 - beta1**self.steps)
        to_rms = ((1 - beta2) / (1 - beta2**self.steps)) ** 0.5

        def update(index: int) -> None:
            block = self.blocks[index]
            params, sums, squares = self.params[block], self.sums[block], self.squares[block]
            scratch = gradient[block]
            sums *= beta1
            sums += scratch
            squares *= beta2
            squares += np.square(scratch, out=scratch)
            np.sqrt(squares, out=scratch)
            scratch += EPSILON / to_rms
            np.divide(sums, scratch, out=scratch)
            scratch *= rate * to_mean / to_rms
            params *= 1 - rate * self.weight_decay
            params -= scratch

        for_each(update, len(self.blocks))
