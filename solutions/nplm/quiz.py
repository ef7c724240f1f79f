"""The paper quiz: one backward pass, through three words, two of context and one hidden unit."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.quiz import Problem, Table
from labkit.nplm import Arrays, forward

WORDS = ["cat", "dog", "owl", "fox", "hen", "eel", "ant", "elk"]
INPUTS = ["x[0]", "x[1]"]
TEXT = """\
Each word's embedding is one number, and x holds those of the two context words.
The forward pass was \
hidden = tanh(x H + b_h),   logits = hidden U + x W + b_o,   probs = softmax(logits).
The loss is −log probs[target]. Give its gradient for each parameter, from left to right."""

MISTAKES = [
    "logits-one-hot-missing",
    "logits-sign-reversed",
    "tanh-derivative-missing",
    "tanh-sigmoid-derivative",
    "tanh-plus-for-minus",
    "tanh-upstream-dropped",
    "embedding-repeats-dropped",
    "embedding-first-word-only",
    "direct-route-missing",
    "hidden-route-missing",
]


def network(rng: Generator) -> tuple[Arrays, np.ndarray, np.ndarray]:
    """Parameters, contexts and targets. The biases are chosen to make the forward pass round."""
    weights = [-2.0, -1.0, 1.0, 2.0]
    params = {
        "C": rng.choice(weights, (3, 1), replace=False),
        "H": rng.choice(weights, (2, 1)),
        "U": rng.choice(weights, (1, 3)),
        "W": rng.choice([-1.0, 0.0, 0.0, 1.0], (2, 3)),
    }
    contexts = rng.integers(3, size=(1, 2))
    x, hidden = params["C"][contexts[0], 0], rng.choice([-0.5, 0.5], 1)
    cuts = np.sort(rng.choice(np.arange(1, 10), 2, replace=False))
    probs = np.diff([0, *cuts, 10]) / 10
    params["b_h"] = np.arctanh(hidden) - x @ params["H"]
    params["b_o"] = np.log(probs) - hidden @ params["U"] - x @ params["W"]
    return params, contexts, rng.integers(3, size=1)


def draw(rng: Generator) -> Problem | None:
    params, contexts, targets = network(rng)
    cache = forward(params, contexts)
    d_logits = cache["probs"][0] - np.eye(3)[targets[0]]
    d_hidden, direct = round(10 * float(params["U"][0] @ d_logits)), params["W"] @ d_logits
    # Three quarters of d_hidden is then a number of tenths, and each route adds something to d_x.
    if d_hidden % 4 or not d_hidden or np.isclose(direct, 0).any():
        return None
    words = list(rng.choice(WORDS, 3, replace=False))

    def solve(lab: Any) -> list[Table]:
        own = ({name: array.copy() for name, array in each.items()} for each in (params, cache))
        grads = lab.backward(*own, targets.copy())
        return [
            Table("d_b_o", words, [""], grads["b_o"]),
            Table("d_U", words, [""], grads["U"]),
            Table("d_W", words, INPUTS, np.transpose(grads["W"])),
            Table("d_b_h", [""], [""], grads["b_h"]),
            Table("d_H", INPUTS, [""], grads["H"]),
            Table("d_C", words, [""], grads["C"]),
        ]

    example = [
        " ".join(words[word] for word in contexts[0]),
        words[targets[0]],
        cache["hidden"][0, 0],
    ]
    by_word = np.column_stack([params["C"], params["U"].T, params["W"].T, cache["probs"].T])
    givens = [
        Table("This example", ["context", "target", "hidden"], [""], example),
        Table("For each word", words, ["C", "U", "W from x[0]", "W from x[1]", "probs"], by_word),
        Table("H", INPUTS, [""], params["H"]),
    ]
    return Problem(TEXT, givens, solve)
