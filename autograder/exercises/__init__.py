"""The labs' exercises: their cases and their known mistakes."""

import importlib
import pkgutil

from autograder.errors import UserError
from autograder.exercises import nplm, viterbi
from autograder.exercises.declare import Lab

LABS = {lab.name: lab for lab in (viterbi.LAB, nplm.LAB)}

# A mistake adds itself to its exercise when its module is imported.
for module in pkgutil.iter_modules(__path__):
    if module.name.endswith("_mistakes"):
        importlib.import_module(f"{__name__}.{module.name}")


def find_lab(name: str) -> Lab:
    if name not in LABS:
        raise UserError(f"there is no lab called {name!r}. The labs are {' and '.join(LABS)}.")
    return LABS[name]
