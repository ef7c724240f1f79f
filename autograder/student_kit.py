"""The files that go to students beside a lab's notebook."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import labkit
from autograder import corpora
from autograder.bundled import HANDOUTS
from autograder.exercises.declare import Lab
from autograder.exercises.suites import public_suite
from labkit.checking.cases import pack_suites
from labkit.checking.notebook import CASES_ENDING
from labkit.corpus import CORPUS_FILE, Corpus

NEEDS_TAGS = {"viterbi"}


def student_kit(
    lab: Lab, points: Mapping[str, float], corpus: str, course: Path
) -> dict[str, bytes]:
    """Contents by path: labkit, the public cases, the corpus and its licence, an environment."""
    source = Path(labkit.__file__).parent
    files = {
        path.relative_to(source.parent).as_posix(): path.read_bytes()
        for path in source.rglob("*.py")
    }
    suites = [
        public_suite(exercise, points.get(exercise.test_id, exercise.points))
        for exercise in lab.exercises.values()
    ]
    text = _corpus(str(course / corpus) if (course / corpus).exists() else corpus)
    if lab.name in NEEDS_TAGS and not text.tagged:
        text = _corpus("starter")
    return files | {
        f"labkit/data/{lab.name}{CASES_ENDING}": pack_suites(suites),
        f"labkit/data/{CORPUS_FILE}": text.pack(),
        "labkit/data/corpus-licence.txt": f"{text.credit}\n".encode(),
        "environment.yml": (HANDOUTS / "environment.yml").read_bytes(),
    }


@cache
def _corpus(name_or_path: str) -> Corpus:
    return corpora.load(name_or_path)
