"""What you get beside a lab notebook: a corpus, given model code, plots and `check`."""

from labkit.checking.notebook import check, example
from labkit.checking.show import soften_unsolved_errors
from labkit.corpus import load_corpus

__all__ = ["check", "example", "load_corpus"]

soften_unsolved_errors()
