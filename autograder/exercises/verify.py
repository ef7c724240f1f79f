"""What an author should know of a lab's cases, mistakes, notebook and release.

Each function yields a sentence for each problem that it finds.
"""

import ast
import contextlib
import gzip
import inspect
import io
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Function, Lab, full_marks
from autograder.notebooks import Json, cells_of, points_in, read_notebook
from autograder.submission.splitting import parse
from labkit.checking.cases import Outcome
from labkit.checking.judge import Verdict, judge

TELLING = 25  # characters, without spaces, from which a line gives something away


def unnamed_mistakes(lab: Lab, seeds: Sequence[int]) -> Iterator[str]:
    """Each known mistake must get its own name, and lose the same points under every seed."""
    names = Counter(
        known.name for exercise in lab.exercises.values() for known in exercise.mistakes
    )
    yield from (
        f"{count} mistakes are called {name}." for name, count in names.items() if count > 1
    )
    for exercise in lab.exercises.values():
        task, public = exercise.task, suites.cases(exercise, suites.PUBLIC_SEED)
        known = suites.mistakes(exercise, suites.PUBLIC_SEED)
        for place, way in enumerate(known):
            in_check = judge(task, public, way.outcomes, known)
            if in_check.passed:
                yield f"{way.name} passes `check`. Add a case that it fails."
            elif in_check.mistake != way.name:
                yield (
                    f"{way.name} doesn't get its name: it returns nothing on any case, or another "
                    "mistake has the same outputs. Add a case that tells them apart."
                )
            else:  # more cases can't undo what the public ones have told apart
                yield from _on_other_seeds(exercise, place, in_check, seeds)


def _on_other_seeds(
    exercise: Exercise, place: int, in_check: Verdict, seeds: Sequence[int]
) -> Iterator[str]:
    for seed in seeds:
        cases = suites.cases(exercise, suites.PUBLIC_SEED) + suites.cases(exercise, seed)
        way = suites.mistakes(exercise, suites.PUBLIC_SEED, seed)[place]
        graded = judge(exercise.task, cases, way.outcomes, [way])
        if (graded.mistake, graded.share) != (way.name, in_check.share):
            yield (
                f"{way.name} earns {in_check.share:.0%} in `check`, but {graded.share:.0%} under "
                f"seed {seed}. Make every draw of the cases expose it in the same way."
            )
            return


def rejected_answers(lab: Lab, seeds: Sequence[int]) -> Iterator[str]:
    """The answers, run again, and the other right answers must pass under every seed."""
    alternatives = lab.alternatives
    for name in alternatives.keys() - lab.exercises.keys():
        yield f"the alternatives name {name}, which isn't an exercise."
    for name, exercise in lab.exercises.items():
        cases = [
            case for seed in (suites.PUBLIC_SEED, *seeds) for case in suites.cases(exercise, seed)
        ]
        for functions in [exercise.answers, *([way] for way in alternatives.get(name, ()))]:
            with contextlib.redirect_stdout(io.StringIO()):
                outcomes = [exercise.run(functions, case.inputs) for case in cases]
            if not (verdict := judge(exercise.task, cases, outcomes, [])).passed:
                yield f"{functions[0].__name__} should be right, but isn't judged so:\n{verdict}"


def guessable_cases(lab: Lab, seeds: Sequence[int]) -> Iterator[str]:
    """Hidden cases must be of the public ones' kinds, and have other outputs."""
    for name, exercise in lab.exercises.items():
        public = suites.cases(exercise, suites.PUBLIC_SEED)
        table = [Outcome(case.expected) for case in public]
        for seed in seeds:
            hidden = suites.cases(exercise, seed)
            if [(c.label, c.edge) for c in hidden] != [(c.label, c.edge) for c in public]:
                yield (
                    f"the cases of {name} have other labels under seed {seed}. Draw the same kinds "
                    "each time, and keep values out of the labels, which students see."
                )
                break
            if share := judge(exercise.task, public + hidden, table * 2, []).share:
                yield (
                    f"a table of the public outputs earns {share:.0%} of {name} under seed {seed}. "
                    "Draw the inputs of its ordinary cases from `rng`, and from more choices."
                )
                break


def mismatched_cells(lab: Lab, notebook: Json) -> Iterator[str]:
    """Stubs must have their answers' parameters, and written questions a rubric that adds up."""
    cells, points = cells_of(notebook), points_in(notebook)
    ids = {own for cell in cells for own in (cell.id, cell.grade_id)}
    for name, exercise in lab.exercises.items():
        if exercise.points not in (None, worth := points.get(exercise.test_id, exercise.points)):
            yield (
                f"{name} is worth {worth:g}, as its test cell says, but is declared with "
                f"points={exercise.points:g}. Delete that, and set its points in the cell."
            )
    for cell in cells:
        name, answer = cell.grade_id, lab.answers.get(cell.grade_id)
        if cell.is_answer and answer:
            tree, wanted = parse(cell.source), list(inspect.signature(answer).parameters)
            stubs = [
                n
                for n in getattr(tree, "body", ())
                if isinstance(n, ast.FunctionDef) and n.name == name
            ]
            if not stubs or [argument.arg for argument in stubs[-1].args.args] != wanted:
                yield f"the cell {name} should define {name}({', '.join(wanted)})."
            if name in lab.exercises and lab.exercises[name].test_id not in points:
                yield f"{name} has an answer cell, but no test cell with the id test_{name}."
        elif cell.is_answer and cell.points is not None and name not in lab.questions:
            yield f"the question {name} has no rubric in questions.py."
        elif question := lab.questions.get(name):
            total = full_marks(question.rubric)
            if total != round(cell.points or 0, 2):
                yield f"the rubric of {name} adds up to {total:g}, but its cell has {cell.points}."
            for missing in set(question.outputs) - ids:
                yield (
                    f"{name} asks about the outputs of {missing}, but no cell has that id. "
                    "Make the cell Read-only in nbgrader's panel, and give it the id there."
                )


def leaks(labs: Iterable[Lab], release: Mapping[str, bytes]) -> Iterator[str]:
    """No file of a release may hold a telling part of these labs' answers, mistakes or guides."""
    texts = {path: _squeezed(_text(path, data)) for path, data in release.items()}
    secrets: dict[str, str] = {}
    for lab in labs:
        for name, answer in lab.answers.items():
            secrets |= dict.fromkeys(_telling_lines(answer), f"a line of the answer to {name}")
        for exercise in lab.exercises.values():
            secrets |= {
                f"def {m.function.__name__}(": f"the code of {m.name}" for m in exercise.mistakes
            }
        for name, question in lab.questions.items():
            sentences = [text for text in question.guide.split(". ") if len(text) > 60]
            secrets |= dict.fromkeys(sentences, f"a part of the guide to {name}")
    for secret, what in secrets.items():
        squeezed = _squeezed(secret)
        yield from (f"{path} holds {what}: {secret}" for path in texts if squeezed in texts[path])


def _telling_lines(function: Function) -> list[str]:
    """The long lines of its body, or the whole body if it is one statement."""
    source = textwrap.dedent(inspect.getsource(function))
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    body = definition.body[bool(ast.get_docstring(definition)) :]
    lines = [line.partition("#")[0].strip() for line in source.split("\n")[body[0].lineno - 1 :]]
    if len(body) == 1:
        return [" ".join(lines).strip()]
    return [
        line
        for line in lines
        if len(_squeezed(line)) >= TELLING and not line.startswith(("for ", "with "))
    ]


def _text(path: str, data: bytes) -> str:
    if path.endswith(".ipynb"):
        return "".join(cell.source for cell in read_notebook(data).cells)
    return (gzip.decompress(data) if path.endswith(".gz") else data).decode(errors="replace")


def _squeezed(text: str) -> str:
    return re.sub(r"\s", "", text)
