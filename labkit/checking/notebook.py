"""`check`: judge your answer on the public cases, in the notebook."""

import contextlib
import copy
import dataclasses
import io
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any

from labkit.checking.calling import call
from labkit.checking.cases import Outcome, Suite, load_suites
from labkit.checking.judge import Verdict, judge
from labkit.checking.show import show_verdict, stop
from labkit.files import data_files

CASES_ENDING = ".cases.json.gz"
PRINTED_LINES = 15

Function = Callable[..., Any]


def check(*functions: Function, test: str | None = None) -> None:
    """Try your function on the public cases. If it is wrong, say how, and stop "Run All" here.

    `test` names an end-to-end test, which takes one or more of your functions.
    """
    namespace = sys._getframe(1).f_globals
    name = test or _exercise_name(functions, namespace)
    suite = _suites_with(name)[name]
    if len(functions) != len(suite.task.functions):
        raise TypeError(f"this check takes {' and '.join(suite.task.functions)}")
    verdict, outcomes, printed = _run(suite, functions)

    notes = list(verdict.notes)
    is_wrong = not verdict.passed and not verdict.unsolved
    uses = _reachable(suite.task.functions, namespace) - {name}
    if is_wrong and (earlier := first_failing(uses, namespace)):
        advice = [f"It uses {earlier}, which fails its own check. Fix that first."]
        verdict = dataclasses.replace(verdict, mistake="", advice=advice)
        if not suite.task.driver:
            notes += [f"The grader also tries it with a correct {earlier}, so it may earn more."]
    if verdict.case is not None:
        notes += _printed(printed[verdict.case])
        notes += [f'To get these inputs: labkit.example("{verdict.task}", {verdict.case})']
    verdict = dataclasses.replace(verdict, notes=notes)
    show_verdict(verdict, suite, outcomes)
    if not verdict.passed and suite.points:
        failure = outcomes[0].failure if verdict.unsolved else None
        stop(verdict, failure.function if failure else "")


def example(exercise: str, case: int = 0) -> dict[str, Any]:
    """The inputs of one public case, by argument name: `f(**example("f"))` runs it."""
    cases = _suites_with(exercise)[exercise].cases
    if not -len(cases) <= case < len(cases):
        raise IndexError(f"the cases of {exercise} are numbered 0 to {len(cases) - 1}")
    return copy.deepcopy(cases[case].inputs)


def first_failing(names: Iterable[str], namespace: Mapping[str, Any], written: bool = False) -> str:
    """The earliest exercise that these names lead to and that fails its check, if there is one.

    With `written`, pass over those that haven't been started.
    """
    used = _reachable(names, namespace)
    for suites in _labs():
        for name, suite in suites.items():
            if name in used and not suite.task.driver and callable(namespace.get(name)):
                verdict = _run(suite, [namespace[name]])[0]
                if not verdict.passed and not (written and verdict.unsolved):
                    return name
    return ""


def _labs() -> list[dict[str, Suite]]:
    return [load_suites(path) for path in data_files(f"*{CASES_ENDING}")]


def _suites_with(name: str) -> dict[str, Suite]:
    for suites in _labs():
        if name in suites:
            return suites
    known = ", ".join(name for suites in _labs() for name in suites)
    raise ValueError(f"there is no exercise called {name}. The exercises are: {known}")


def _exercise_name(functions: Sequence[Function], namespace: Mapping[str, object]) -> str:
    if len(functions) != 1 or not callable(functions[0]):
        raise TypeError("give `check` the function itself, without brackets: check(my_function)")
    own_name = getattr(functions[0], "__name__", "")
    exercises = [name for suites in _labs() for name in suites]
    # A lambda or a decorated function has another __name__, so ask what it is called here.
    bound = [name for name in exercises if namespace.get(name) is functions[0]]
    return bound[0] if bound and own_name not in exercises else own_name


def _run(suite: Suite, functions: Sequence[Function]) -> tuple[Verdict, list[Outcome], list[str]]:
    outcomes, printed = [], []
    for case in suite.cases:
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            outcomes.append(call(suite.task, functions, case.inputs))
        printed.append(output.getvalue())
    return judge(suite.task, suite.cases, outcomes, suite.mistakes), outcomes, printed


def _reachable(names: Iterable[str], namespace: Mapping[str, Any]) -> set[str]:
    """These names, and those that the notebook's functions among them use, and so on."""
    found = list(names)
    for name in found:
        function = namespace.get(name)
        if isinstance(function, FunctionType) and function.__globals__ is namespace:
            found += _names_used(function.__code__).difference(found)
    return set(found)


def _names_used(code: CodeType) -> set[str]:
    inner = [_names_used(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)


def _printed(text: str) -> list[str]:
    lines = [f"  | {line[:200]}" for line in text.splitlines()[: PRINTED_LINES + 1]]
    if len(lines) > PRINTED_LINES:
        lines[-1] = "  | ..."
    return ["On this case it printed:", *lines] if lines else []
