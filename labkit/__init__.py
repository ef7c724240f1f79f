"""What you get beside a lab notebook: a corpus, given model code, plots and `check`."""

from labkit.corpus import load_corpus

__all__ = ["load_corpus"]
