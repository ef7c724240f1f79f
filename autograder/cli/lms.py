"""Commands for an LMS or Gradescope."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.course import LabName
from autograder.cli.grades import Encoding, WorksheetName
from autograder.cli.outputs import open_course, output_option
from autograder.errors import UserError
from autograder.files import write_whole

ZipFile = Annotated[Path | None, output_option("The zip to write.")]


def roster(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="Your LMS's gradebook, or a CSV or .xlsx sheet with any of the columns student, "
            "name, email, section and team.",
        ),
    ],
    teams_for: Annotated[
        list[str] | None,
        typer.Option(metavar="LAB", help="The sheet's teams are this lab's, and no other's."),
    ] = None,
    no_teams_for: Annotated[
        list[str] | None, typer.Option(metavar="LAB", help="Students do this lab alone.")
    ] = None,
    worksheet: WorksheetName = "",
    encoding: Encoding = "",
) -> None:
    """Say who is in the course, and in which section and team. Run it again as that changes."""
    from autograder.lms.recognise import open_sheets

    sheets = open_sheets(file, encoding, worksheet)  # first, so that a bad one is refused at once

    from autograder.course.folder import Course
    from autograder.lms.roster_import import import_roster

    summary, notices = import_roster(Course(), sheets, teams_for or (), no_teams_for or ())
    print(summary)
    notices.show()


def collect(
    lab: LabName,
    download: Annotated[
        Path, typer.Argument(metavar="ZIP", help="The LMS's download, or a folder.")
    ],
    lms: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="canvas, moodle, blackboard, brightspace or plain, if the names mislead.",
        ),
    ] = "",
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Grade these attempts, whatever others are here and whichever lab they name.",
        ),
    ] = False,
) -> None:
    """Put a download from Canvas, Moodle, Blackboard or Brightspace into submitted/."""
    from autograder.course.folder import Course
    from autograder.lms.collect import Collection

    course = Course()
    run = Collection(course, lab, force)
    run.collect(download, lms)
    if total := run.placements.total():
        counts = ", ".join(f"{number} {placement}" for placement, number in run.placements.items())
        print(f"Collected {total} from a {run.lms} download: {counts}.")
    run.notices.show()
    if not total:
        raise UserError(
            f"nothing was collected from {download}. It should be an LMS's download of one "
            "assignment, or hold a folder, notebook or zip named after each student."
        )
    if run.timed and not course.settings.timezone:
        print("Its times state no zone. A late penalty that depends on it needs c.NlpLab.timezone.")
    print(f"Next: nbgrader autograde {lab}")


def feedback(context: typer.Context, lab: LabName, output: ZipFile = None) -> None:
    """Zip each student's feedback page, as the marks are now, named as the LMS expects."""
    from autograder.lms.feedback import pack_feedback

    course, output = open_course(context), output or Path(f"{lab}-feedback.zip")
    parcel = pack_feedback(course, lab)
    write_whole(output, parcel.data)
    print(f"Wrote {output}, with feedback for {parcel.students}.", *parcel.advice)
    parcel.notices.show()


def gradescope(
    context: typer.Context,
    lab: LabName,
    output: ZipFile = None,
    visibility: Annotated[
        Literal["visible", "after_due_date", "after_published"],
        typer.Option(help="When students see their scores and hints."),
    ] = "visible",
    packages: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="PACKAGE", help="A further package for students' code."),
    ] = None,
) -> None:
    """Write a Gradescope autograder. It holds the answers and the course's seed."""
    from autograder.gradescope.bundle import build_bundle

    course, output = open_course(context), output or Path(f"{lab}-gradescope.zip")
    data, points = build_bundle(course, lab, visibility, packages or [])
    write_whole(output, data, mode=0o600)
    print(f"Wrote {output}. It holds the answers: keep it from students.")
    print(f"Next: upload it to a programming assignment with {points:g} autograder points.")


COMMANDS = (roster, collect, feedback, gradescope)
