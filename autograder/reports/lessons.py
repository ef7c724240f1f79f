"""What there is to show of a group's mistake: its wrong numbers, and their effect on the whole."""

from autograder.exercises import nplm, viterbi
from autograder.reports import dp_tables, loss_curves
from autograder.reports.class_results import ClassResults
from autograder.reports.groups import Group, groups_behind
from autograder.reports.public import Judged, drawable_case, own_example, quoted_case


def wrong_numbers(graded: ClassResults, group: Group) -> Judged | None:
    judged = quoted_case(graded.lab, group.mark)
    if judged and judged.verdict.entry is not None:
        return judged
    # The first case that a mistake fails may raise, while a later one gives numbers.
    if graded.lab and group.known:
        return drawable_case(graded.lab.exercises[group.exercise], group.known.function)
    return None


def wrong_table(graded: ClassResults, group: Group) -> dp_tables.Marked | None:
    if graded.lab is not viterbi.LAB or not groups_behind(viterbi.LAB, dp_tables.TAGGING, [group]):
        return None
    table = dp_tables.own_table(group.sample)
    return table if table and table.first_wrong else None


def wrong_curve(graded: ClassResults, group: Group) -> Judged | None:
    test = loss_curves.TRAINING
    if graded.lab is not nplm.LAB or not groups_behind(nplm.LAB, test, [group]):
        return None
    return None if group.exercise == test else own_example(nplm.LAB, group.sample, test)


def mixed_with(graded: ClassResults, group: Group) -> list[str]:
    """The other mistakes that show in the table or the curve of the group's sample."""
    if graded.lab is None:
        return []
    test = dp_tables.TAGGING if graded.lab is viterbi.LAB else loss_curves.TRAINING
    others = [g for g in graded.groups if g is not group and group.sample.student in g.students]
    return [other.name for other in groups_behind(graded.lab, test, others)]
