"""The command `similar`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from autograder.cli.course import LabName
from autograder.cli.outputs import open_course, output_option
from autograder.errors import UserError, printable
from autograder.files import write_whole
from autograder.pages import PAGE


def similar(
    context: Context,
    lab: LabName,
    output: Annotated[Path | None, output_option("A page with the evidence.", *PAGE)] = None,
    section: Annotated[
        str | None, Option(metavar="NAME", help="Only groups with a student of this section.")
    ] = None,
) -> None:
    """List the students whose work shares what honest work doesn't. It changes no score."""
    from autograder.course.roster import load_roster
    from autograder.course.run_summary import some_of
    from autograder.course.scores import grade_table
    from autograder.similarity.page import Comparison, name_of, said

    course = open_course(context)
    members = None if section is None else load_roster(course.root).in_section(section)
    table, handouts = grade_table(course, lab), course.handouts(lab)
    found = Comparison(table, handouts, course.labs.first_of(handouts.values()), members)
    if not found.works:
        raise UserError(f"nothing is graded yet. Run: nbgrader autograde {lab}")

    for number, group in enumerate(found.groups, 1):
        print(printable(f"{number}. {', '.join(map(name_of, group.works))}"))
        for evidence in group.evidence:
            is_all = len(evidence.quotes) == len(group.works)
            who = "" if is_all else f": {', '.join(map(name_of, evidence.quotes))}"
            print(printable(f"   {said(evidence)}{who}"))
    within = f" with a student of section {section}" if section else ""
    print(f"Submissions compared: {len(found.works)}. Groups{within}: {len(found.groups)}.")
    compared = {student for work in found.works for student in work.students}
    if left := [
        r.student for r in table.rows if r.status != "missing" and r.student not in compared
    ]:
        print(printable(f"Not graded, so not compared: {some_of(left)}."))
    if found.groups:
        print("This accuses nobody. Read the evidence before you draw a conclusion.")
    if output:
        write_whole(output, found.page(f"{lab}, section {section}" if section else lab))
        print(f"Wrote {output}.")
    elif found.groups:
        print(f"Next: nlplab similar {lab} -o similar.html")


COMMANDS = (similar,)
