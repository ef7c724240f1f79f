"""Right answers written in other ways than ours, by exercise name. Each must earn full marks.

A function's body can be pasted into a notebook: it imports what it needs, except `np`, and calls
earlier exercises by their own names.
"""

from collections.abc import Callable
from typing import Any

from solutions.alternatives import decoding, gradients, loss, scoring

ALTERNATIVES: dict[str, list[Callable[..., Any]]] = {
    **scoring.ANSWERS,
    **decoding.ANSWERS,
    **loss.ANSWERS,
    **gradients.ANSWERS,
}
