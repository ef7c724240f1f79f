"""The labs' exercises: their cases and their known mistakes."""

from autograder.errors import UserError
from autograder.exercises import nplm, nplm_mistakes, viterbi, viterbi_mistakes
from autograder.exercises.declare import Lab

__all__ = ["LABS", "find_lab", "nplm_mistakes", "viterbi_mistakes"]

LABS = {lab.name: lab for lab in (viterbi.LAB, nplm.LAB)}


def find_lab(name: str) -> Lab:
    if name not in LABS:
        raise UserError(f"there is no lab called {name!r}. The labs are {' and '.join(LABS)}.")
    return LABS[name]
