"""What grading stores about a submission. Reports and feedback are drawn from this alone."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from autograder.errors import UserError
from labkit.checking.cases import Outcome, Task
from labkit.checking.codec import decode, encode
from labkit.checking.judge import Verdict

FORMAT = 1
RESULT_FILE = "result.json"
MAX_STORED = 10_000  # entries of one output, or characters of one answer

Status = Literal["graded", "repaired", "unreadable", "grader-error"]


@dataclass(frozen=True)
class Mark:
    """One graded cell. Nothing in it comes from a hidden case, apart from the score."""

    notebook: str
    cell: str  # its grade id
    points: float
    score: float | None  # None until a person marks it
    answer: str = ""  # what the student wrote for it
    needs_person: bool = False
    verdict: Verdict | None = None
    # The outputs on the public case that the verdict quotes.
    wrong: dict[str, np.ndarray] = field(default_factory=dict)
    # The outputs on the first public case, by the student's own code throughout.
    example: dict[str, np.ndarray] = field(default_factory=dict)
    # Equal for two students whose outputs agree on every public case.
    signature: str = ""


@dataclass(frozen=True)
class Result:
    student: str
    status: Status
    marks: list[Mark] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)  # why a person is needed
    # What was graded and by what. A submission is graded again when either changes.
    submission_digest: str = ""
    grader_digest: str = ""

    @property
    def is_graded(self) -> bool:
        return self.status in ("graded", "repaired")

    @property
    def mistakes(self) -> list[str]:
        return [m.verdict.mistake for m in self.marks if m.verdict and m.verdict.mistake]

    def pack(self) -> bytes:
        return encode({"format": FORMAT, **vars(self)})


def load_result(folder: Path) -> Result | None:
    """The result in a student's autograded folder, or None if there is no whole one."""
    try:
        data = decode((folder / RESULT_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if data.pop("format") > FORMAT:
        raise UserError(f"{folder / RESULT_FILE} was written by a newer nlplab. Upgrade this one.")
    return Result(**{**data, "marks": [_mark(mark) for mark in data["marks"]]})


def _mark(data: dict[str, Any]) -> Mark:
    return Mark(**{**data, "verdict": data["verdict"] and Verdict(**data["verdict"])})


def storable(outcome: Outcome) -> dict[str, np.ndarray]:
    return {name: value for name, value in outcome.values.items() if value.size <= MAX_STORED}


def signature(task: Task, outcomes: list[Outcome]) -> str:
    """A digest of the outputs to three figures. Pointers are left out where scores go with them."""
    digest = hashlib.sha256()
    for outcome in outcomes:
        error = outcome.failure.message.partition(":")[0] if outcome.failure else ""
        digest.update(repr((error, sorted(outcome.unusable))).encode())
        for part in task.parts:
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
