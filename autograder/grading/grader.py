"""Grade one submission, from its folder to its result and its marked notebooks."""

import dataclasses
import hashlib
import json
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from autograder.exercises import LABS
from autograder.exercises.declare import Exercise
from autograder.grading.asserts import grade_asserts
from autograder.grading.attempts import Examiner
from autograder.grading.marked import marked_notebook
from autograder.grading.results import Mark, Result, Status
from autograder.grading.runner import Runner
from autograder.sandbox.readable import HIDDEN_PACKAGES
from autograder.sandbox.session import Sandbox
from autograder.submission.answers import Answer, find_answer
from autograder.submission.choose import BOOKKEEPING, choose
from autograder.submission.files import Files, read_files
from autograder.submission.handout import Handout
from autograder.submission.notebook import Unreadable
from autograder.submission.program import Program
from labkit.checking.cases import Outcome
from labkit.checking.judge import Verdict

MAX_STORED = 10_000  # entries of one output, or characters of one answer


@dataclass(frozen=True, eq=False)
class Job:
    """What is the same for every submission of an assignment."""

    handouts: list[Handout]
    seed: int
    cpu_seconds: float = 4  # for one exercise's public cases, and again for its hidden ones
    cell_seconds: float = 30  # for one statement of an assignment that isn't a lab
    files: Mapping[str, bytes] = field(default_factory=dict)  # the instructor's, for those
    digest: str = ""


@dataclass(frozen=True)
class Graded:
    result: Result
    files: dict[str, bytes]  # for the student's autograded folder
    fault: str = ""  # the traceback of a fault in the grader


@dataclass
class _Sheet:
    """The findings on one notebook."""

    handout: Handout
    program: Program | None = None
    marks: list[Mark] = field(default_factory=list)
    answers: dict[int, Answer] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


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
    job: Job, student: str, status: Status, sheets: list[_Sheet], files: Files, fault: str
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
    return "".join(char if char.isprintable() else " " for char in text[:500])


def _ungraded(job: Job, cause: str) -> list[_Sheet]:
    return [_blank_sheet(handout, cause) for handout in job.handouts]


def _blank_sheet(handout: Handout, cause: str) -> _Sheet:
    marks = [
        Mark(handout.name, cell, points, None, needs_person=True)
        for cell, points in handout.points.items()
    ]
    return _Sheet(handout, marks=marks, attention=[cause])


def _grade_notebook(job: Job, sandbox: Sandbox, files: Files, handout: Handout) -> _Sheet:
    try:
        work = choose(files, handout, [other for other in job.handouts if other is not handout])
    except Unreadable as cause:
        return _blank_sheet(handout, str(cause))
    program = work.program
    sheet = _Sheet(handout, program, repairs=work.repairs, attention=work.doubts)
    for place in handout.places.values():
        if handout.marks(place).get("solution"):
            sheet.answers[place] = answer = find_answer(program, place)
            sheet.repairs += filter(None, [answer.repair])

    seconds = job.cpu_seconds if handout.lab else job.cell_seconds
    runner = Runner(sandbox, {**work.helpers, **job.files}, seconds)
    marks = _exercise_marks(job, program, runner, sheet) if handout.lab else {}
    if names := [name for name in handout.tests if name not in marks]:
        verdicts = grade_asserts(program, runner, names, job.cell_seconds)
        missing = {failure.missing_module for failure in runner.failed.values()} - {""}
        for name, verdict in verdicts.items():
            marks[name] = _automatic_mark(sheet, name, verdict, missing)
    sheet.marks = [marks.get(name) or _manual_mark(sheet, name) for name in handout.points]
    sheet.repairs += _changed_tests(program) + _skipped(program, runner)
    if runner.is_exhausted:
        sheet.attention.append("its top-level code used up all its time, so not all of it was run")
    sandbox.stop()
    return sheet


def _exercise_marks(job: Job, program: Program, runner: Runner, sheet: _Sheet) -> dict[str, Mark]:
    handout = program.handout
    lab = LABS[handout.lab]
    examiner, marks = Examiner(lab, job.seed, program, runner), {}
    for name, exercise in lab.exercises.items():
        if exercise.test_id not in handout.tests:
            continue
        best, own = examiner.examine(exercise), examiner.own.get(name)
        verdict = best.verdict
        if best.plan.stand_ins and (own is None or own.merit != best.merit):
            note = "Judged with correct versions of your earlier functions standing in."
            verdict = dataclasses.replace(verdict, notes=[*verdict.notes, note])
        if exercise.task.driver and not verdict.passed and not verdict.unsolved:
            note = "This test uses your own functions throughout, so an earlier mistake shows here."
            verdict = dataclasses.replace(verdict, notes=[*verdict.notes, note])
        places = [handout.places.get(function) for function in exercise.task.functions]
        marks[exercise.test_id] = dataclasses.replace(
            _automatic_mark(sheet, exercise.test_id, verdict, set(best.missing_modules)),
            answer="\n\n".join(sheet.answers[p].text for p in places if p in sheet.answers)[
                :MAX_STORED
            ],
            wrong={} if verdict.case is None else _storable(best.public[verdict.case]),
            example=_storable(own.public[0]) if own else {},
            signature="" if verdict.passed else _signature(exercise, best.public),
        )
    return marks


def _automatic_mark(sheet: _Sheet, cell: str, verdict: Verdict, missing: set[str]) -> Mark:
    points = sheet.handout.points[cell]
    missing = (
        set() if verdict.passed or not points else {name.partition(".")[0] for name in missing}
    )
    for name in sorted(missing):
        if name in HIDDEN_PACKAGES:
            sheet.attention.append(f"its code tries to import the staff's package {name}")
        else:
            sheet.attention.append(f"its code needs the package {name}, which the grader lacks")
    score = round(verdict.share * points, 2)
    return Mark(
        sheet.handout.name, cell, points, score, needs_person=bool(missing), verdict=verdict
    )


def _manual_mark(sheet: _Sheet, cell: str) -> Mark:
    handout = sheet.handout
    answer = sheet.answers.get(handout.places[cell])
    if answer and answer.is_lost:
        sheet.attention.append(f"the answer to {cell} can't be found")
    is_blank = answer is not None and not answer.text and not answer.is_lost
    text = answer.text[:MAX_STORED] if answer else ""
    return Mark(
        handout.name, cell, handout.points[cell], 0 if is_blank else None, text, not is_blank
    )


def _changed_tests(program: Program) -> list[str]:
    handout, notes = program.handout, []
    for name in handout.tests:
        place = handout.places[name]
        own = [
            c.source.strip()
            for c, found in zip(program.cells, program.places, strict=True)
            if found == place
        ]
        if own != [handout.cells[place].source.strip()]:
            notes.append(
                f"{name} was {'edited or copied' if own else 'deleted'}, and ours was used"
            )
    return notes


def _skipped(program: Program, runner: Runner) -> list[str]:
    causes = {step: "a syntax error" for step in program.steps if step.statement.is_broken}
    causes |= {step: failure.message for step, failure in runner.failed.items()}
    return [
        f"a statement in cell {step.cell + 1} was skipped: {cause}"
        for step, cause in causes.items()
        if step.cell >= 0
    ][:10]


def _storable(outcome: Outcome) -> dict[str, np.ndarray]:
    return {name: value for name, value in outcome.values.items() if value.size <= MAX_STORED}


def _signature(exercise: Exercise, outcomes: list[Outcome]) -> str:
    """A digest of the outputs to three figures. Pointers are left out where scores go with them."""
    digest = hashlib.sha256()
    for outcome in outcomes:
        error = outcome.failure.message.partition(":")[0] if outcome.failure else ""
        digest.update(repr((error, sorted(outcome.unusable))).encode())
        for part in exercise.task.parts:
            if part.name in outcome.values and part.kind != "pointers":
                value = np.nan_to_num(
                    outcome.values[part.name], nan=np.inf, posinf=np.inf, neginf=-np.inf
                )
                mantissa, exponent = np.frexp(np.where(abs(value) < part.atol, 0, value))
                digest.update(
                    repr(value.shape).encode()
                    + (mantissa.round(3) + 0).tobytes()
                    + exponent.tobytes()
                )
    return digest.hexdigest()[:16]
