"""A graded class as data, figures and pages. No student code runs.

from autograder import reports

viterbi = reports.load("viterbi", "path/to/course")
reports.plot(viterbi, student="bao")
"""

from autograder.reports.class_results import ClassResults, load
from autograder.reports.figures import plot, plot_reference, save
from autograder.reports.groups import Group
from autograder.reports.report import write_report
from autograder.reports.sentence import plot_sentence

__all__ = [
    "ClassResults",
    "Group",
    "load",
    "plot",
    "plot_reference",
    "plot_sentence",
    "save",
    "write_report",
]
