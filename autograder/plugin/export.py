"""`nbgrader export`: nbgrader's columns, with a blank for what wasn't graded."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import CsvExportPlugin
from sqlalchemy import select

from autograder.errors import UserError
from autograder.files import write_whole
from autograder.grade_table import as_text, gradebook_table
from autograder.plugin.gradebook import STUDENTS, SUBMISSIONS
from autograder.plugin.settings import NlpLab

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class LabExport(CsvExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        destination, wanted = self.to or "grades.csv", set(map(str, self.assignment))
        self.log.info("Exporting grades to %s", destination)
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(COLUMNS)
        try:
            NlpLab(parent=self).check()
            for assignment in gradebook.assignments:
                if not wanted or assignment.name in wanted:
                    writer.writerows(self._rows(gradebook, assignment))
            write_whole(Path(destination), text.getvalue().encode())
        except (UserError, OSError) as error:
            self.parent.fail("%s", error)

    def _rows(self, gradebook: Gradebook, assignment: Assignment) -> Iterator[list[object]]:
        table = gradebook_table(self.parent, gradebook, assignment.name)
        rows, wanted = {row.student: row for row in table.rows}, set(map(str, self.student))
        query = select(*SUBMISSIONS.c["student_id", "timestamp"])
        times = dict(gradebook.db.execute(query.filter_by(assignment_id=assignment.id)).all())
        in_order = select(STUDENTS).order_by(*STUDENTS.c["last_name", "first_name", "id"])
        for student in gradebook.db.execute(in_order).all():
            if wanted and student.id not in wanted:
                continue
            row = rows[student.id]
            who = (student.id, student.last_name, student.first_name, student.email)
            scores: list[float | None] = [None] * 3
            if row.score is not None:
                earned = sum(score or 0 for score in row.cells.values())
                scores = [round(float(n), 2) for n in (earned, row.late_penalty, row.score)]
            elif row.status != "missing":
                self.log.warning("No score for %s on %s: %s", student.id, assignment.name, row.why)
            yield [
                *(as_text(assignment.name), assignment.duedate, times.get(student.id)),
                *(as_text(text or "") for text in who),
                *scores,
                float(row.max_score),
            ]
