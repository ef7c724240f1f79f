"""The files that go to students beside a lab's notebook."""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from pathlib import Path

from autograder.exercises.declare import Lab
from autograder.exercises.evidence import evidence
from autograder.exercises.reference_results import Recording, record
from autograder.exercises.suites import public_suite
from autograder.files import HANDOUTS, files_in
from autograder.notebooks import Json, cells_of, load_notebook, points_in
from autograder.sandbox.limits import LABKIT
from autograder.submission.splitting import parse, split_cell
from labkit.cells import CELLS_FILE
from labkit.checking.cases import CPU_SECONDS, Suite, pack_suites
from labkit.checking.codec import encode
from labkit.checking.running import CASES_ENDING
from labkit.corpus import CORPUS_FILE, Corpus


def _to_terminal(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def student_kit(
    lab: Lab,
    notebook: Json,
    source: Path,
    corpus: str,
    course: Path,
    warn: Callable[[str], None] = _to_terminal,
    seconds: float = CPU_SECONDS,
) -> dict[str, bytes]:
    """Contents by path: labkit, the public cases, the corpus, its results, an environment.

    `source` is the notebook's folder. Nothing is shipped for an exercise that the notebook lacks.
    """
    suites = _suites(lab, notebook, seconds)
    files, recording = _start(lab, notebook, source, corpus, course, suites)
    if lab.corpus == "tagged" and not (text := _corpus(corpus, course)).tagged:
        warn(
            f"{lab.name} needs tagged text, and the corpus {text.name} has no tags. "
            "Its experiments use the starter corpus instead."
        )
    files[f"labkit/data/{lab.name}{CASES_ENDING}"] = pack_suites(suites)
    files[f"labkit/data/{CELLS_FILE}"], problems = recording.result()
    for problem in problems:
        warn(f"{lab.name}: {problem}")
    return files


def start_experiments(labs: Iterable[Lab], corpus: str, course: Path) -> None:
    """Set these labs' own notebooks running side by side, so that their releases wait less."""
    for lab in labs:
        notebook = load_notebook(lab.given / f"{lab.name}.ipynb")
        _start(lab, notebook, lab.given, corpus, course, _suites(lab, notebook, CPU_SECONDS))


def _suites(lab: Lab, notebook: Json, seconds: float) -> list[Suite]:
    points = points_in(notebook)
    exercises = [exercise for exercise in lab.exercises.values() if exercise.test_id in points]
    return [
        replace(public_suite(each, points[each.test_id], seconds), evidence=evidence(lab, each))
        for each in exercises
    ]


def _start(
    lab: Lab, notebook: Json, source: Path, corpus: str, course: Path, suites: list[Suite]
) -> tuple[dict[str, bytes], Future[Recording]]:
    """The files that the experiments run on, and what they will show."""
    code = [s.source for c in cells_of(notebook) if c.kind == "code" for s in split_cell(c.source)]
    given = {path: data for path, data in files_in(source).items() if not path.endswith(".ipynb")}
    scripts = [data for path, data in given.items() if path.endswith(".py")]
    code += [data.decode("utf-8-sig", errors="replace") for data in scripts]
    # Drivers, and inputs that are functions, are stored as "module:name".
    named = re.findall(r'"(labkit[\w.]*):', encode([(s.task, s.cases) for s in suites]).decode())
    files = _modules(["labkit", *named, *(name for text in code for name in _imports(text))])
    files["environment.yml"] = (HANDOUTS / "environment.yml").read_bytes()
    if lab.corpus != "none":
        text = _corpus(corpus, course)
        if lab.corpus == "tagged" and not text.tagged:
            text = _corpus("starter", None)
        files[f"labkit/data/{CORPUS_FILE}"] = text.pack()
        files["labkit/data/corpus-licence.txt"] = f"{text.credit}\n".encode()
    return files, record(lab, notebook, given | files)


def _modules(names: Iterable[str]) -> dict[str, bytes]:
    """These modules of labkit, their packages, and all that they import from it."""
    files, waiting = {}, list(names)
    for name in waiting:
        base = Path(*name.split("."))
        for path in (base.with_suffix(".py"), base / "__init__.py"):
            if (LABKIT.parent / path).is_file() and path.as_posix() not in files:
                files[path.as_posix()] = data = (LABKIT.parent / path).read_bytes()
                waiting += [*_imports(data.decode()), name.rpartition(".")[0] or name]
    return files


def _imports(source: str) -> Iterator[str]:
    """The names in labkit that this code imports. Some of them are modules."""
    tree = parse(source)
    for node in ast.walk(tree) if isinstance(tree, ast.Module) else ():
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        yield from (name for name in names if name.partition(".")[0] == "labkit")


@cache
def _corpus(name_or_path: str, folder: Path | None) -> Corpus:
    from autograder import corpora  # slow to import, and grading doesn't need it

    return corpora.load(name_or_path, folder=folder)
