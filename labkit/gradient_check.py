"""Testing a backward pass against gradients that need no calculus."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

import numpy as np

from labkit.nplm import Arrays, Backward, forward, init_params
from labkit.windows import Windows

Loss = Callable[[np.ndarray, np.ndarray], float]
Gradient = Callable[[Callable[[np.ndarray], float], np.ndarray], np.ndarray]

BACKWARD_ORDER = ("b_o", "U", "W", "b_h", "H", "C")
TOLERANCE = 1e-3  # a real mistake is far above this, and rounding error far below


def tiny_problem(seed: int = 0) -> tuple[Arrays, Windows]:
    """A network and a batch whose sizes all differ: B = 5, n = 2, m = 3, h = 4 and V = 7."""
    rng = np.random.default_rng(seed)
    # Large weights and biases, because near zero tanh is a straight line and hides mistakes.
    params = init_params(V=7, n=2, m=3, h=4)
    params = {name: rng.normal(0, 0.5, value.shape) for name, value in params.items()}
    contexts = np.array([[0, 1], [1, 1], [2, 0], [4, 2], [5, 1]])  # word 1 repeats; 3 and 6 absent
    return params, Windows(contexts, np.array([2, 6, 3, 2, 0]))


def numerical_backward(numerical_gradient: Gradient, cross_entropy: Loss) -> Backward:
    """A slow but sure stand-in for `backward`, made from two of your other functions."""

    def backward(params: Arrays, cache: Arrays, targets: np.ndarray) -> Arrays:
        def loss_with(name: str, value: np.ndarray) -> float:
            logits = forward({**params, name: np.asarray(value)}, cache["contexts"])["logits"]
            return cross_entropy(logits, targets.copy())

        return {
            name: np.asarray(numerical_gradient(partial(loss_with, name), value.copy()))
            for name, value in params.items()
        }

    return backward


def relative_error(a: np.ndarray, b: np.ndarray) -> float:
    """0 when the arrays agree, and 1 when one is the other's negative, or all zero."""
    return float(np.linalg.norm(a - b) / (np.linalg.norm(a) + np.linalg.norm(b) + 1e-12))


def gradient_check(backward: Backward, trusted: Backward, params: Arrays, batch: Windows) -> None:
    """Print one line for each parameter, in the order in which the backward pass meets them."""
    arguments = (params, forward(params, batch.contexts), batch.targets)
    grads, expected = backward(*deepcopy(arguments)), trusted(*deepcopy(arguments))
    for name in BACKWARD_ORDER:
        if name not in grads:
            print(f"✗ {name:<4} is missing")
        elif np.shape(grads[name]) != params[name].shape:
            print(f"✗ {name:<4} has shape {np.shape(grads[name])}, not {params[name].shape}")
        else:
            error = relative_error(np.asarray(grads[name]), expected[name])
            sign = "✓" if error < TOLERANCE else "✗"
            print(f"{sign} {name:<4} {params[name].shape!s:<8} relative error {error:.0e}")
