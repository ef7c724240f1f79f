"""`nbgrader export`: nbgrader's columns, with a blank for any score that isn't final."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import CsvExportPlugin

from autograder.course.folder import Course
from autograder.course.gradebook import people
from autograder.course.roster import load_roster
from autograder.course.run_summary import needs_deciding, routine_pending
from autograder.course.scores import gradebook_table, no_formula, one_for_each_person
from autograder.errors import UserError
from autograder.files import write_whole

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
            with Course(self.parent) as course:
                for assignment in gradebook.assignments:
                    if not wanted or assignment.name in wanted:
                        writer.writerows(self._rows(course, assignment))
            write_whole(Path(destination), text.getvalue().encode())
        except (UserError, OSError) as error:
            self.parent.fail("%s", error)

    def _rows(self, course: Course, assignment: Assignment) -> Iterator[list[object]]:
        table = gradebook_table(course, assignment.name)
        wanted, roster = set(map(str, self.student)), load_roster(course.root)
        shown = one_for_each_person(table.rows, roster)
        rows = {row.student: row for row in shown if not wanted or row.student in wanted}
        for student in people(course.gradebook):
            if not (row := rows.get(student.id)):
                continue
            who = (student.id, student.last_name, student.first_name, student.email)
            scores: list[float | None] = [None] * 3
            if row.is_final and (total := row.total()):
                scores = [round(float(n), 2) for n in (*total, total.score)]
            elif why := needs_deciding(row):
                self.log.warning("No score for %s on %s: %s", student.id, assignment.name, why)
            yield [
                *(no_formula(assignment.name), assignment.duedate, row.lateness.handed_in),
                *(no_formula(text or "") for text in who),
                *scores,
                float(row.max_score),
            ]
        for line in routine_pending(list(rows.values())):
            self.log.warning("Left blank on %s. %s", assignment.name, line)
