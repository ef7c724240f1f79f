"""Commands for one student's case: their deadline, their time, their attempt or their doubts."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.course import LabName
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course

WHO = "Their id in the grade table, or their name, login or email address on the roster."
Student = Annotated[str, typer.Argument(metavar="STUDENT", help=WHO)]


def ids_of(course: "Course", lab: str, *typed: str) -> list[str]:
    from autograder.lms.student_ids import students_meant

    return students_meant(course, lab, typed)


def extend(
    lab: LabName,
    student: Student,
    days: Annotated[
        float | None,
        typer.Option(metavar="N", help="Days after the due date. 0 takes an extension away."),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help='Their deadline, like "2026-10-04 23:59".')
    ] = None,
) -> None:
    """Give a student, and their team, a later deadline. They needn't have handed in yet."""
    if (days is None) == (until is None):
        raise UserError("give either --days or --until.")
    if days is not None and not 0 <= days <= 1000:
        raise UserError("--days should be from 0 to 1000.")

    from autograder.course import decisions
    from autograder.course.folder import Course

    with Course() as course:
        (student,) = ids_of(course, lab, student)
        print(*decisions.extend(course, lab, student, days or 0, until), sep="\n")


def resolve(
    lab: LabName, students: Annotated[list[str], typer.Argument(metavar="STUDENT...", help=WHO)]
) -> None:
    """Say that you have looked at these students' doubts, and that their marks stand."""
    from autograder.course import decisions
    from autograder.course.folder import Course

    with Course() as course:
        for student in ids_of(course, lab, *students):
            print(*decisions.resolve(course, lab, student), sep="\n")


def handed_in(
    lab: LabName,
    students: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDENT]...",
            help="By default, all whose work has neither a time nor a late mark.",
        ),
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help='When it came, like "2026-10-02 09:15".')
    ] = None,
    on_time: Annotated[bool, typer.Option("--on-time", help="It came by their deadline.")] = False,
) -> None:
    """Say when work came in, where nothing else says it."""
    if on_time == (at is not None):
        raise UserError("give either --at or --on-time.")

    from autograder.course import decisions
    from autograder.course.folder import Course

    with Course() as course:
        students = ids_of(course, lab, *students or ())
        print(*decisions.give_time(course, lab, students, at), sep="\n")


def attempt(
    lab: LabName,
    student: Student,
    number: Annotated[
        int | None,
        typer.Argument(
            metavar="[N]", help="The attempt to grade, from the list. 0 keeps the present one."
        ),
    ] = None,
) -> None:
    """List the attempts that `collect` kept for a student, or choose the one to grade."""
    from autograder.course.folder import Course
    from autograder.lms.attempt_store import choose_attempt

    with Course() as course:
        (student,) = ids_of(course, lab, student)
        print(*choose_attempt(course, lab, student, number), sep="\n")


COMMANDS = (extend, handed_in, attempt, resolve)
