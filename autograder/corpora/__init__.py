"""Corpora by name or by path."""

from autograder.corpora.loader import load, read_words

__all__ = ["load", "read_words"]
