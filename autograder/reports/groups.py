"""Which students went wrong in the same way."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from autograder.exercises.declare import KnownMistake, Lab
from autograder.grading.results import Mark, Result
from autograder.submission.splitting import split_cell
from labkit.checking.judge import Verdict


@dataclass(frozen=True, repr=False)
class Group:
    """Students with the same named mistake, or else the same finding, or else the same outputs."""

    name: str  # the mistake's, or such as backtrace-unnamed-2
    students: Sequence[str]
    # One of them to show, with as little else wrong as possible, and their mark for the exercise.
    sample: Result
    mark: Mark
    verdict: Verdict
    known: KnownMistake | None = None

    @property
    def exercise(self) -> str:
        return self.verdict.task

    @property
    def is_named(self) -> bool:
        return bool(self.verdict.mistake)

    @property
    def topic(self) -> str:
        """What was found in each of these answers, in words that are no student's."""
        return _topic(self.verdict)

    def __repr__(self) -> str:
        return f"<{self.name} ({len(self.students)})>"


def find_groups(lab: Lab | None, results: Iterable[Result]) -> list[Group]:
    members: dict[tuple[str, ...], list[tuple[Result, Mark, Verdict]]] = defaultdict(list)
    for result in results:
        for mark, verdict in faults(lab, result):
            way = verdict.mistake or _topic(verdict) or mark.signature or verdict.summary
            members[mark.notebook, mark.cell, way].append((result, mark, verdict))

    known = lab.known_mistakes if lab else {}
    groups, unnamed = [], Counter[str]()
    for found in sorted(members.values(), key=len, reverse=True):
        sample, mark, verdict = min(found, key=lambda member: _clutter(lab, member[0]))
        unnamed[verdict.task] += not verdict.mistake
        name = verdict.mistake or f"{verdict.task}-unnamed-{unnamed[verdict.task]}"
        students = [result.student for result, _, _ in found]
        groups.append(Group(name, students, sample, mark, verdict, known.get(verdict.mistake)))
    return groups


def _topic(verdict: Verdict) -> str:
    return verdict.findings[0].topic if verdict.findings and not verdict.mistake else ""


def _clutter(lab: Lab | None, result: Result) -> tuple[int, int, int]:
    """What would spoil a picture of one mistake: first, all else that the end-to-end tests use."""
    tests = [name for name, e in lab.exercises.items() if e.driver] if lab else []
    used = {name for test in tests if lab for name in _upstream(lab, test)}
    wrong = [verdict.task for _, verdict in faults(lab, result)]
    return len(used.intersection(wrong)), len(used & unwritten(result)), len(wrong)


def unwritten(result: Result) -> set[str]:
    return {mark.verdict.task for mark in result.marks if mark.verdict and mark.verdict.unsolved}


def faults(lab: Lab | None, result: Result) -> list[tuple[Mark, Verdict]]:
    """The wrong answers, without those not attempted and those that only follow from another."""
    failed = [(m, m.verdict) for m in result.marks if m.verdict and not m.verdict.passed]
    names = {verdict.task for _, verdict in failed}
    return [
        (mark, verdict)
        for mark, verdict in failed
        if not verdict.unsolved and not (lab and _runs_any(lab, verdict.task, names, result))
    ]


def _runs_any(lab: Lab, name: str, exercises: set[str], result: Result) -> bool:
    """Whether one of these is `_upstream`, or is used there by this student's own answers."""
    code = {mark.verdict.task: mark.answer for mark in result.marks if mark.verdict}
    found = list(_upstream(lab, name))
    for caller in found:
        if exercises.intersection(found):
            return True
        used = {name for statement in split_cell(code.get(caller, "")) for name in statement.uses}
        found += (used & lab.answers.keys()) - {*found}
    return False


@cache
def _upstream(lab: Lab, name: str) -> set[str]:
    """The exercises whose mistakes show in this one. Elsewhere, correct functions stand in."""
    exercise = lab.exercises.get(name)
    return lab.functions_behind(*exercise.task.functions) if exercise and exercise.driver else set()


def behind(lab: Lab, test: str) -> set[str]:
    """The exercises whose mistakes can show in an end-to-end test, itself included."""
    return {test, *_upstream(lab, test)}


def groups_behind(lab: Lab, test: str, groups: Iterable[Group]) -> list[Group]:
    return [group for group in groups if group.exercise in behind(lab, test)]
