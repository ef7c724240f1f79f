"""Commands that take grades out of a course."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.course import LabName


def export(
    lab: LabName,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write.")
    ],
) -> None:
    """Write the grade table: status, score, each cell's score, mistakes and notes."""
    from autograder.course import Course
    from autograder.files import write_whole
    from autograder.grade_table import grade_table

    table = grade_table(Course(), lab)
    write_whole(output, table.csv())
    counts = ", ".join(
        f"{n} {status}" for status, n in Counter(r.status for r in table.rows).items()
    )
    print(f"Wrote {output}: {counts or 'no students yet'}.")
    if unmarked := sum(bool(row.unmarked) for row in table.rows):
        print(
            f"{unmarked} have written answers that are not yet marked. Mark them in the formgrader."
        )
