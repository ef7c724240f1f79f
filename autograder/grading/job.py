"""What is the same for every submission of an assignment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.submission.handout import Handout


@dataclass(frozen=True, eq=False)
class Job:
    handouts: list[Handout]
    seed: int
    cpu_seconds: float = 4  # for one exercise's public cases, and again for its hidden ones
    cell_seconds: float = 30  # for a statement of an ordinary test, or of any cell outside a lab
    files: Mapping[str, bytes] = field(default_factory=dict)  # the instructor's, from source/
    digest: str = ""
