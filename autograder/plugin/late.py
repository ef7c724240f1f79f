"""Late penalties, through nbgrader's plug-in for them."""

import math
from collections import defaultdict
from datetime import timedelta
from functools import cached_property

from nbgrader.api import Gradebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import bindparam, select, update
from traitlets.config import Configurable

from autograder.plugin.gradebook import NOTEBOOKS, SUBMISSIONS, Ledger
from autograder.plugin.settings import NlpLab

HOUR = 3600
DAY = 24 * HOUR


class PercentPerDay(LateSubmissionPlugin):
    """A share of the score for each day, or part of one, after the grace period."""

    @cached_property
    def settings(self) -> NlpLab:
        return NlpLab(parent=self)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        seconds = total_seconds_late - self.settings.late_grace_hours * HOUR
        if seconds <= 0:
            return None
        if self.penalty_method == "zero":  # nbgrader's own policy
            return score
        return score * math.ceil(seconds / DAY) * self.settings.late_percent_per_day / 100


def apply_late_penalties(
    gradebook: Gradebook, assignment: str, parent: Configurable
) -> dict[str, dict[str, float]]:
    """Bring every penalty up to date, and return them by student and notebook."""
    step, found = AssignLatePenalties(parent=parent), gradebook.find_assignment(assignment)
    step.init_plugin()
    due = found.duedate if step.enabled else None
    # nbgrader's own `score` is a query of all the grades for each notebook.
    entries = Ledger(gradebook, assignment).entries() if due else {}
    names = {notebook.id: notebook.name for notebook in found.notebooks}
    query = (
        select(NOTEBOOKS, *SUBMISSIONS.c["student_id", "timestamp", "extension"])
        .select_from(NOTEBOOKS.join(SUBMISSIONS))
        .where(SUBMISSIONS.c.assignment_id == found.id)
    )
    changes = []
    penalties: dict[str, dict[str, float]] = defaultdict(dict)
    for row in gradebook.db.execute(query).all():
        penalty = None
        if due and row.timestamp and row.timestamp > (own := due + (row.extension or timedelta())):
            cells = entries.get(row.student_id, {}).items()
            score = sum(e.score or 0 for (name, _), e in cells if name == names[row.notebook_id])
            seconds = (row.timestamp - own).total_seconds()
            penalty = step.plugin_inst.late_submission_penalty(row.student_id, score, seconds)
            penalty = min(max(round(penalty, 2), 0), score) if penalty else None
        penalties[row.student_id][names[row.notebook_id]] = penalty or 0
        if penalty != row.late_submission_penalty:
            changes.append({"notebook": row.id, "late_submission_penalty": penalty})
    if changes:
        change = update(NOTEBOOKS).where(NOTEBOOKS.c.id == bindparam("notebook"))
        gradebook.db.execute(change, changes)
    gradebook.db.commit()
    return penalties
