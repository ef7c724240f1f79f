"""nlplab inside nbgrader. A course's nbgrader_config.py calls `install`."""

from autograder.plugin.install import install

__all__ = ["install"]
