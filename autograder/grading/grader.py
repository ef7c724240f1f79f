"""Grade one submission, from its folder to its result and its marked notebooks."""

import json
import traceback
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.grading.job import Job
from autograder.grading.marked import marked_notebook
from autograder.grading.results import Result, Status
from autograder.grading.sheet import Sheet, graded_sheet, ungraded_sheet
from autograder.sandbox.session import Sandbox
from autograder.submission.choose import BOOKKEEPING, choose
from autograder.submission.files import Files, read_files
from autograder.submission.handout import Handout
from autograder.submission.notebook import Unreadable
from autograder.wording import printable


@dataclass(frozen=True)
class Graded:
    result: Result
    files: dict[str, bytes]  # for the student's autograded folder
    fault: str = ""  # the traceback of a fault in the grader


def grade(
    job: Job, sandbox: Sandbox, student: str, folder: Path, unless: str = ""
) -> Graded | None:
    """Grade the submission in `folder`, unless its digest is the one given."""
    files, fault = Files(), ""
    status: Status = "graded"
    try:
        files = read_files(folder)
        if files.digest == unless:
            return None
        sheets = [_grade_notebook(job, sandbox, files, handout) for handout in job.handouts]
        if not any(sheet.program for sheet in sheets):
            raise Unreadable("; ".join(sheet.attention[0] for sheet in sheets))
    except Unreadable as cause:
        status, sheets = "unreadable", _ungraded(job, str(cause))
    except Exception as error:
        status, fault = "grader-error", traceback.format_exc()
        sheets = _ungraded(job, f"a fault in the grader: {error!r}")
    finally:
        sandbox.stop()
    return _bound(job, student, status, sheets, files, fault)


def grader_error(job: Job, student: str, cause: str) -> Graded:
    return _bound(job, student, "grader-error", _ungraded(job, cause), Files(), cause)


def _bound(
    job: Job, student: str, status: Status, sheets: list[Sheet], files: Files, fault: str
) -> Graded:
    repairs = [_line(repair) for sheet in sheets for repair in sheet.repairs]
    attention = [_line(reason) for sheet in sheets for reason in sheet.attention]
    result = Result(
        student,
        "repaired" if status == "graded" and repairs else status,
        [mark for sheet in sheets for mark in sheet.marks],
        list(dict.fromkeys(repairs))[:50],
        list(dict.fromkeys(attention))[:50],
        files.digest,
        job.digest,
    )
    written = {name: files.contents.get(PurePosixPath(name), b"")[:200] for name in BOOKKEEPING}
    for sheet in sheets:
        notes = [*result.attention, *result.repairs]
        notebook = marked_notebook(sheet.handout, sheet.program, sheet.answers, sheet.marks, notes)
        written[f"{sheet.handout.name}.ipynb"] = json.dumps(notebook).encode()
    return Graded(result, {name: data for name, data in written.items() if data}, fault)


def _line(text: str) -> str:
    return printable(text[:500])


def _ungraded(job: Job, cause: str) -> list[Sheet]:
    return [ungraded_sheet(handout, cause) for handout in job.handouts]


def _grade_notebook(job: Job, sandbox: Sandbox, files: Files, handout: Handout) -> Sheet:
    try:
        work = choose(files, handout, [other for other in job.handouts if other is not handout])
    except Unreadable as cause:
        return ungraded_sheet(handout, str(cause))
    return graded_sheet(job, sandbox, work)
