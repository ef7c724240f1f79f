"""What a course tells its autograder on Gradescope."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from autograder.grading.job import Job
from autograder.submission.handout import Handout

ORDER_FILE = "course.json"
GIVEN_FOLDER = "given"


@dataclass(frozen=True)
class Order:
    job: Job
    memory_mb: int
    visibility: str

    def files(self) -> dict[str, bytes]:
        described = asdict(replace(self, job=replace(self.job, files={})))
        given = {f"{GIVEN_FOLDER}/{name}": data for name, data in self.job.files.items()}
        return {ORDER_FILE: json.dumps(described).encode(), **given}


def load_order(source: Path) -> Order:
    data, given = json.loads((source / ORDER_FILE).read_bytes()), source / GIVEN_FOLDER
    job = data.pop("job")
    job["handouts"] = [Handout(**handout) for handout in job["handouts"]]
    paths = filter(Path.is_file, given.rglob("*"))
    job["files"] = {path.relative_to(given).as_posix(): path.read_bytes() for path in paths}
    return Order(Job(**job), **data)
