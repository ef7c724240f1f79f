"""Bengio's neural language model, and the n-gram that it is measured against."""
