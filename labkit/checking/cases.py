"""What a check is made of: a task, its cases, and the outputs of known mistakes. All are data."""

import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from labkit.checking.codec import decode, encode

FORMAT = 2  # of a file of suites
CPU_SECONDS = 4.0
Limit = Literal["", "time", "memory", "threads", "disk", "exit", "crash", "reply"]


@dataclass(frozen=True)
class Part:
    """One of the values that a function returns. Each carries an equal share of the points."""

    name: str
    axes: Sequence[str] = ()  # what each axis counts, such as "row" or "word"
    # "values": a number or an array of them. "choices": an array of indices. "chain": a row of
    # indices, each chosen given the one before. "text": strings and numbers, in lists and dicts.
    kind: Literal["values", "choices", "chain", "text"] = "values"
    # Wide enough for float32 arithmetic.
    rtol: float = 1e-4
    atol: float = 1e-5
    # How it is computed. The first wrong entry in this order is the one that is shown.
    order: Literal["rows", "columns", "backwards"] = "rows"
    curve: bool = False  # draw it as a line, not as a row of cells
    among: str = ""  # for choices and chains: the kind of axis that they index
    scores: str = ""  # for choices: the part that holds the score of each one


@dataclass(frozen=True)
class Task:
    """How to call an answer, and what comes back."""

    name: str
    parts: Sequence[Part]
    functions: Sequence[str]  # the student's functions that it calls
    keyed: bool = False  # the parts come in a dict, not in a tuple
    driver: str = ""  # end-to-end tasks: given code that takes the functions, then the inputs

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Task":
        return cls(**{**data, "parts": [Part(**part) for part in data["parts"]]})


@dataclass(frozen=True)
class Leeway:
    """What else is right, besides the expected output, for one part on one case."""

    # [..., k]: whether k is right at each entry. For a chain, [i, j, k]: whether k is right at
    # entry i when the entry computed before it is j. The first to be computed is alike for all j.
    choices: np.ndarray | None = None
    anything: np.ndarray | None = None  # a mask of the entries that may be anything
    pooled: np.ndarray | None = None  # a mask of entries that may split their total in any way
    # Two ways of making one mistake may choose differently here, so the choices don't identify it.
    arbitrary: bool = False


@dataclass(frozen=True)
class Case:
    """One call, and what it should return."""

    label: str
    inputs: dict[str, Any]
    names: dict[str, list[str]] = field(default_factory=dict)  # names along each kind of axis
    edge: bool = False  # an unusual input: failing only such cases costs half
    leeway: dict[str, Leeway] = field(default_factory=dict)  # by part
    # For gradients that must be derived. Some entries of each part are below 1e-14, though not 0.
    faint: bool = False
    scored: bool = True  # False for a case that only tells known mistakes apart
    expected: dict[str, Any] = field(default_factory=dict)

    def leeway_of(self, part: Part) -> Leeway:
        return self.leeway.get(part.name, _NO_LEEWAY)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Case":
        leeway = {name: Leeway(**fields) for name, fields in data["leeway"].items()}
        return cls(**{**data, "leeway": leeway})


_NO_LEEWAY = Leeway()


def running_order(cases: Sequence[Case]) -> list[int]:
    """Ordinary cases first, so that an endless loop on an edge case costs only half."""
    return sorted(range(len(cases)), key=lambda i: (not cases[i].scored, cases[i].edge))


@dataclass(frozen=True)
class Failure:
    """Why a call returned nothing."""

    kind: Literal["unsolved", "raised", "stopped"]
    message: str
    function: str = ""  # the student's innermost function, and its line
    line: str = ""
    missing_module: str = ""
    error: str = ""  # the name of the exception's type
    missing_name: str = ""  # of a NameError
    limit: Limit = ""  # what stopped it
    family: str = ""  # of errors that one mistake can raise, depending on how it is written
    callers: Sequence[str] = ()  # the student's lines that led to that one, nearest first

    @property
    def symptom(self) -> str:
        """The kind of failure, with nothing of the code that caused it."""
        return self.family or self.error if self.kind == "raised" else self.kind


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one call gave. Each part is in `values` or in `unusable`, unless the call failed."""

    values: dict[str, Any] = field(default_factory=dict)  # arrays of floats, or text
    unusable: dict[str, str] = field(default_factory=dict)
    failure: Failure | None = None
    changed_inputs: Sequence[str] = ()
    not_integers: Sequence[str] = ()  # the parts that are indices, but came as floats or None
    was_run: bool = True  # False if it only shares the failure of a case that had to be stopped
    nudged: Sequence[str] = ()  # the parts that come from dividing by a step, if that was tested
    rounds: bool = False  # its code rounds or uses float32, if that was tested

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Outcome":
        return cls(**{**data, "failure": data["failure"] and Failure(**data["failure"])})


@dataclass(frozen=True)
class Mistake:
    """A known mistake, recognised by its outcome on every case."""

    name: str
    cause: str  # completes "Your result is what you get by ..."
    hint: str
    outcomes: Sequence[Outcome]


@dataclass(frozen=True)
class Suite:
    """All that is needed to judge one task."""

    task: Task
    points: float
    cases: Sequence[Case]
    mistakes: Sequence[Mistake]
    evidence: dict[str, Any] = field(default_factory=dict)  # plain data, for `labkit.diagnosis`
    seconds: float = CPU_SECONDS  # the grader's limit for all of these cases
    shortcuts: Sequence[str] = ()  # using one of these names leaves the points to a person

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Suite":
        mistakes = [
            Mistake(**{**known, "outcomes": [Outcome.from_data(o) for o in known["outcomes"]]})
            for known in data["mistakes"]
        ]
        task, cases = Task.from_data(data["task"]), [Case.from_data(c) for c in data["cases"]]
        return cls(**{**data, "task": task, "cases": cases, "mistakes": mistakes})


def pack_suites(suites: Iterable[Suite]) -> bytes:
    data = encode({"format": FORMAT, "suites": list(suites)})
    return gzip.compress(data, compresslevel=6, mtime=0)


@cache
def load_suites(path: Path) -> dict[str, Suite]:
    """The suites in a file written from `pack_suites`, by name and in the lab's order."""
    stored = decode(gzip.decompress(path.read_bytes()))
    if not isinstance(stored, dict) or stored["format"] != FORMAT:
        raise ValueError(f"{path.name} is from another version of labkit. Unzip the lab again.")
    return {suite.task.name: suite for suite in map(Suite.from_data, stored["suites"])}
