"""Choose the findings for a wrong answer: what is wrong with it, and where."""

import contextlib
import io
import itertools
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from labkit.checking.calling import call, same_everywhere
from labkit.checking.cases import Suite
from labkit.checking.compare import all_right, same_outcome
from labkit.checking.time_limit import OutOfTime
from labkit.diagnosis import events, patterns
from labkit.diagnosis.attempt import FailedAttempt
from labkit.diagnosis.behaviour import Behaviour
from labkit.diagnosis.bench import Spent
from labkit.diagnosis.finding import Finding
from labkit.diagnosis.repair import RepairSearch
from labkit.diagnosis.source import CannotCopy, is_long
from labkit.diagnosis.values import Values

# Budgets of work, for each stage.
CASES = 700_000
BEHAVIOUR = 80_000
REPAIR = 500_000
VALUES = 120_000
NAMED = 120_000  # all that is spent on finding the line of a mistake that has a name

Functions = Sequence[Callable[..., Any]]


def diagnose(suite: Suite, functions: Functions, named: bool = False) -> list[Finding]:
    """At most two findings, and none if it passes the public cases. This never raises."""
    try:
        return findings_for(suite, functions, named)
    except (Exception, OutOfTime):  # a fault here must not hide the verdict
        return []


def findings_for(suite: Suite, functions: Functions, named: bool = False) -> list[Finding]:
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        same_everywhere(),
        _without_logging(),
        contextlib.suppress(CannotCopy, Spent),
    ):
        attempt = FailedAttempt(suite, functions)
        if named and not is_long(definition.node for definition in attempt.answer.own):
            return []
        for finding in events.chance(attempt):
            return [finding] if _fails(attempt, functions) else []
        attempt.bench.left = NAMED if named else CASES
        attempt.run_cases(until_wrong=named)
        if attempt.failing and _is_faithful(attempt, functions):
            return _line_of_named(attempt) if named else _findings(attempt)
        if not named:
            return list(itertools.islice(events.memory(attempt), 2))
    return []


@contextlib.contextmanager
def _without_logging() -> Iterator[None]:
    """A decorator that logs each call would fill the notebook."""
    usual = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(usual)


def _fails(attempt: FailedAttempt, functions: Functions) -> bool:
    task = attempt.task
    return not all(all_right(task, c, call(task, functions, c.inputs)) for c in attempt.cases)


def _is_faithful(attempt: FailedAttempt, functions: Functions) -> bool:
    """Whether the copy does what the answer does. Chance or stored state can make them differ."""
    index = attempt.failing[0]
    case, copied = attempt.cases[index], attempt.outcomes[index]
    if copied.failure and copied.failure.kind == "stopped":
        return True
    outcome = call(attempt.task, functions, case.inputs)
    if outcome.failure or copied.failure:
        error = type(attempt.errors.get(index)).__name__
        return outcome.failure is not None and outcome.failure.error == error
    return same_outcome(attempt.task, case, outcome, copied)


def _line_of_named(attempt: FailedAttempt) -> list[Finding]:
    return list(RepairSearch(attempt, Values(attempt)).repairs(most=1))


def _findings(attempt: FailedAttempt) -> list[Finding]:
    def first(budget: int, *means: Callable[[], Iterator[Finding]]) -> Finding | None:
        attempt.bench.left = budget
        with contextlib.suppress(Spent):
            return next(itertools.chain.from_iterable(each() for each in means), None)
        return None

    if cache := first(CASES, lambda: events.caches(attempt)):
        return [cache]
    behaviour = Behaviour(attempt) if attempt.samples else None

    def by_evidence(method: Callable[[Behaviour], Iterator[Finding]]) -> Any:
        return lambda: method(behaviour) if behaviour else iter(())

    values = Values(attempt)
    search = RepairSearch(attempt, values)
    event = first(CASES, lambda: events.errors(attempt), lambda: events.arithmetic(attempt))
    what = event or first(
        BEHAVIOUR,
        by_evidence(Behaviour.known_mistakes),
        lambda: patterns.relations(attempt),
        by_evidence(Behaviour.dependence),
        by_evidence(Behaviour.misreadings),
    )
    what = what or first(BEHAVIOUR, lambda: patterns.places(attempt), by_evidence(Behaviour.laws))
    search.output = what.output if what else ""
    where = (
        first(REPAIR, lambda: search.repairs(most=5))
        or first(VALUES, lambda: search.partial_repairs(outputs=2))
        or first(VALUES, values.first_wrong)
        # An edit that mends one output alone may only make up for a mistake further up.
        or first(VALUES, lambda: search.partial_repairs(outputs=1))
        or first(VALUES, search.repairs_by_the_simplest_case)
        or first(
            BEHAVIOUR,
            lambda: events.endings(attempt, values),
            lambda: events.branches(attempt, values),
            values.first_wrong_entry,
            values.first_wrong_shape,
            lambda: events.short_cuts(attempt, values),
        )
    )
    # These narrow the search less, so they only fill a gap.
    if not (what and where):
        vaguer: list[Any] = [
            lambda: patterns.kinds_of_case(attempt),
            lambda: patterns.outputs(attempt),
        ]
        vaguer += [] if where else [by_evidence(Behaviour.simpler_inputs)]
        where = where or first(BEHAVIOUR, values.first_strange)
        extra = None if what and where else first(BEHAVIOUR, *vaguer)
        what, where = (what, where or extra) if what else (extra, where)
    return [finding for finding in (what, where) if finding]
