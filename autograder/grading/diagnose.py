"""Get a wrong answer's findings from a student process that has seen no hidden case."""

import ast
import dataclasses
from functools import cache
from typing import Any

from autograder.errors import printable
from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Lab
from autograder.exercises.evidence import evidence, least_evidence
from autograder.grading.run_cases import Plan
from autograder.grading.run_statements import Runner
from autograder.grading.stand_ins import stand_ins
from autograder.sandbox.messages import pack
from autograder.submission.splitting import parse
from labkit.checking.cases import Suite
from labkit.diagnosis import patterns, variations
from labkit.diagnosis.finding import Finding
from labkit.diagnosis.source import is_long
from labkit.diagnosis.wording import WORDING

SECONDS = 5  # of CPU time: twice what an honest process can take
MAX_FINDINGS = 2
MAX_QUOTED = 300


def findings(
    runner: Runner, lab: Lab, exercise: Exercise, plan: Plan, named: bool
) -> list[Finding]:
    """Whatever goes wrong here costs only the findings."""
    if named and not _may_be_long(lab, exercise, plan, runner):
        return []  # as the process would say, but this spares starting it
    own = runner.copy()  # the submission's record of time and failures stays as grading left it
    try:
        request, words = _request(lab, exercise, named)
        answer = stand_ins(lab, plan.stand_ins) if plan.stand_ins else None
        if not runner.is_clean:
            runner.sandbox.stop()
        own.load(plan.steps, plan.stand_ins, answer, plan.optional)
        reply = runner.sandbox.ask(request, SECONDS, answer)
        return [checked(data, words) for data in reply["findings"][:MAX_FINDINGS]]
    except Exception:
        return []
    finally:
        runner.sandbox.stop()  # edited code has run in it


def _may_be_long(lab: Lab, exercise: Exercise, plan: Plan, runner: Runner) -> bool:
    others = lab.answers.keys() - set(exercise.task.functions)
    own = [s.statement for s in plan.steps if not (s.is_given or s.statement.binds & others)]
    trees = [tree for each in own if isinstance(tree := parse(each.source), ast.Module)]
    return is_long(trees) or any(name.endswith(".py") for name in runner.files)


@cache
def _request(lab: Lab, exercise: Exercise, named: bool) -> tuple[bytes, frozenset[str]]:
    """The request, and the lab's words that the reply may use."""
    known = least_evidence(lab) if named else evidence(lab, exercise)
    suite = Suite(exercise.task, 0, suites.cases(exercise, suites.PUBLIC_SEED), [], known)
    return pack({"do": "diagnose", "suite": suite, "named": named}), vocabulary(suite)


def vocabulary(suite: Suite) -> frozenset[str]:
    words = {"", *patterns.WORDS, *variations.PROBES, *variations.MISREADINGS}
    words |= {part.name for part in suite.task.parts}
    for case in suite.cases:
        words |= {case.label, *(variations.name_of(p) for p, _ in variations.leaves(case.inputs))}
    words |= {law["text"] for law in suite.evidence.get("laws", ())}
    words |= {m[key] for m in suite.evidence.get("mistakes", ()) for key in ("cause", "hint")}
    return frozenset(words)


def checked(data: dict[str, Any], words: frozenset[str]) -> Finding:
    """A finding from an untrusted process. Raises an error unless it is one that we could make."""
    finding = Finding(**data)
    ours = {finding.output, finding.input, finding.case, finding.about, finding.hint}
    is_line = type(finding.line) is int and 0 <= finding.line < 100_000
    if finding.kind not in WORDING or not ours <= words or not is_line:
        raise ValueError("not a finding")
    return dataclasses.replace(
        finding,
        numbers=[float(number) for number in finding.numbers[:2]],
        function=printable(finding.function[:MAX_QUOTED]),
        code=printable(finding.code[:MAX_QUOTED]),
        quote=printable(finding.quote[:MAX_QUOTED]),
    )
