"""Corpora by name or by path."""

from autograder.corpora.loader import load

__all__ = ["load"]
