"""A function that can be stored as data, for exercises that take a function as an argument."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Landscape:
    """A scalar function of an array: ripples, a bowl that couples the entries, and creases."""

    ripples: np.ndarray
    bowl: np.ndarray
    creases: np.ndarray
    creases_at: np.ndarray

    def __call__(self, x: np.ndarray) -> float:
        x = np.asarray(x)
        if x.shape != self.bowl.shape:
            raise ValueError(f"f takes an array of shape {self.bowl.shape}, not {x.shape}")
        return (
            (self.ripples * np.sin(x)).sum()
            + (self.bowl * x).sum() ** 2 / 2
            + (self.creases * abs(x - self.creases_at)).sum()
        )
