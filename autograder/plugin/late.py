"""Late penalties, through nbgrader's plug-in for them."""

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy.orm import joinedload
from traitlets.config import Configurable


def apply_late_penalties(gradebook: Gradebook, assignment: str, parent: Configurable) -> None:
    """Bring every penalty up to date with the scores, the due date and extensions."""
    step = AssignLatePenalties(parent=parent)
    step.init_plugin()
    submissions = gradebook.db.query(SubmittedAssignment).filter_by(
        assignment_id=gradebook.find_assignment(assignment).id
    )
    for submission in submissions.options(joinedload(SubmittedAssignment.notebooks)):
        seconds_late = submission.total_seconds_late if submission.assignment.duedate else 0
        for notebook in submission.notebooks:
            penalty = None
            if seconds_late > 0 and step.enabled:
                score = notebook.score
                penalty = step.plugin_inst.late_submission_penalty(
                    submission.student_id, score, seconds_late
                )
                penalty = penalty and min(max(penalty, 0), score)
            notebook.late_submission_penalty = penalty
    gradebook.db.commit()
