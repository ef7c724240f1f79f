"""Commands that show how the class did."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from autograder.cli.course import LabName
from autograder.cli.outputs import course_if_any, open_course, output_option
from autograder.cli.term import ids_of
from autograder.errors import UserError
from autograder.pages import PAGE, PICTURE


def report(
    context: Context,
    lab: LabName,
    output: Annotated[Path, output_option("The page to write.", *PAGE)],
    anonymous: Annotated[
        bool, Option("--anonymous", help="Leave out students' ids, names and code, for projecting.")
    ] = False,
    section: Annotated[
        str | None, Option(metavar="NAME", help="Only this section of the roster.")
    ] = None,
) -> None:
    """Put the class on one HTML page."""
    from autograder import reports
    from autograder.reports.report import to_decide

    graded = reports.load(lab, open_course(context), section)
    reports.write_report(graded, output, anonymous)
    if not graded.results:
        print(f"Wrote {output}, but nothing is graded yet. Next: nbgrader autograde {lab}")
        return
    named = sum(group.is_named for group in graded.groups)
    print(
        f"Wrote {output}. Graded: {len(graded.graded)}. Named mistakes: {named}. "
        f"Unnamed: {len(graded.groups) - named}. Need you: {len(to_decide(graded))}."
    )
    rows = graded.table.rows
    final, pending = sum(row.is_final for row in rows), sum(bool(row.pending) for row in rows)
    print(f"Scores: {final} final, {pending} pending.")


def plot(
    context: Context,
    lab: LabName,
    output: Annotated[Path, output_option("Ends in .png, .svg or .pdf.", *PICTURE)],
    student: Annotated[str | None, Option(metavar="ID", help="Draw this student's.")] = None,
    mistake: Annotated[
        str | None, Option(metavar="NAME", help="Draw this mistake, as the report names it.")
    ] = None,
    reference: Annotated[bool, Option("--reference", help="Draw the right one alone.")] = False,
    sentence: Annotated[
        str | None, Option(metavar="TEXT", help="Draw the table of this sentence.")
    ] = None,
    corpus: Annotated[
        str | None,
        Option(metavar="NAME_OR_PATH", help="The HMM for --sentence.  [default: the students']"),
    ] = None,
    blank: Annotated[
        bool, Option("--blank", help="A worksheet, with the numbers to fill it in from.")
    ] = False,
) -> None:
    """Draw DP tables or loss curves.

    By default the class's, or the reference if nothing is graded yet.
    """
    from autograder import reports
    from autograder.course.folder import course_above

    is_sentence = sentence is not None or blank
    if sum([student is not None, mistake is not None, reference, is_sentence]) > 1:
        raise UserError(
            "choose one of --student, --mistake, --reference and --sentence or --blank."
        )
    if corpus and sentence is None:
        raise UserError("--corpus goes with --sentence.")
    remark, is_course = "", course_if_any(context) is not None
    where = course_above() or "the course folder"
    if is_sentence:
        figure = reports.plot_sentence(
            sentence, corpus or _students_corpus(context, lab), blank, lab
        )
        if sentence is not None and not (corpus or is_course):
            remark = f" It uses the starter corpus. For your students', run this in {where}."
    elif reference or (student is None and mistake is None and not is_course):
        figure = reports.plot_reference(lab)
        if not reference:
            remark = f" It shows the reference alone. For the class, run this in {where}."
    else:
        graded = reports.load(lab, open_course(context))
        if student:
            (student,) = ids_of(open_course(context), lab, student)
        figure = reports.plot(graded, student=student, mistake=mistake)
        if not graded.graded:
            remark = " It shows the reference alone, since nothing is graded yet."
    reports.save(figure, output)
    print(f"Wrote {output}.{remark}")


def _students_corpus(context: Context, assignment: str) -> str:
    """The corpus that the course in the current folder released, or else the starter."""
    from labkit.corpus import CORPUS_FILE

    if not (course := course_if_any(context)):
        return "starter"
    packed = course.folder("release", assignment) / "labkit" / "data" / CORPUS_FILE
    return str(packed) if packed.is_file() else "starter"


COMMANDS = (report, plot)
