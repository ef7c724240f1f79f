"""What a check is made of: a task, its cases, and the outputs of known mistakes. All are data."""

import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from labkit.checking.codec import decode, encode


@dataclass(frozen=True)
class Part:
    """One of the values that a function returns. Each carries an equal share of the points."""

    name: str
    axes: Sequence[str] = ()  # what each axis counts, such as "tag" or "token"
    kind: Literal["values", "pointers", "path"] = "values"
    # Wide enough for float32 arithmetic.
    rtol: float = 1e-4
    atol: float = 1e-5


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
class Case:
    """One call, and what it should return."""

    label: str
    inputs: dict[str, Any]
    names: dict[str, list[str]] = field(default_factory=dict)  # names along each kind of axis
    edge: bool = False  # an unusual input: failing only such cases costs half
    ties: bool = False  # several pointers or paths are equally right
    expected: dict[str, np.ndarray] = field(default_factory=dict)
    # pointers[..., k] says whether k is a best previous tag there. ends[j] says whether tag j may
    # end a best path, or whether word j ties for best.
    pointers: np.ndarray | None = None
    ends: np.ndarray | None = None


@dataclass(frozen=True)
class Failure:
    """Why a call returned nothing."""

    kind: Literal["unsolved", "raised", "stopped"]
    message: str
    function: str = ""
    line: str = ""
    missing_module: str = ""


@dataclass(frozen=True)
class Outcome:
    """What one call gave. Each part is in `values` or in `unusable`, unless the call failed."""

    values: dict[str, np.ndarray] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)
    failure: Failure | None = None
    changed_inputs: Sequence[str] = ()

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


def pack_suites(suites: Iterable[Suite]) -> bytes:
    return gzip.compress(encode(list(suites)), compresslevel=6, mtime=0)


@cache
def load_suites(path: Path) -> dict[str, Suite]:
    """The suites in a file written from `pack_suites`, by name and in the lab's order."""
    suites = {}
    for data in decode(gzip.decompress(path.read_bytes())):
        task = Task.from_data(data["task"])
        mistakes = [
            Mistake(**{**known, "outcomes": [Outcome.from_data(o) for o in known["outcomes"]]})
            for known in data["mistakes"]
        ]
        cases = [Case(**case) for case in data["cases"]]
        suites[task.name] = Suite(task, data["points"], cases, mistakes)
    return suites
