"""The staff side of nlplab: it loads labs, grades them inside nbgrader, and reports on a class."""

__version__ = "0.3.0"
