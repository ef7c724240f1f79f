"""Run one exercise's public and hidden cases in a student's process."""

from dataclasses import dataclass, replace
from functools import cache

from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Lab
from autograder.grading.judging import is_worth_repeating, needs_no_more_cases
from autograder.grading.run_statements import Runner
from autograder.grading.stand_ins import likely_replies, stand_ins
from autograder.sandbox.messages import call_request
from autograder.sandbox.session import Stopped
from autograder.submission.program import Step
from labkit.checking.cases import Failure, Outcome, running_order


@dataclass(frozen=True)
class Plan:
    """One way to run an answer."""

    steps: tuple[Step, ...]
    optional: frozenset[Step] = frozenset()  # run only on the chance that they matter
    stand_ins: tuple[str, ...] = ()


def run_cases(
    runner: Runner, lab: Lab, exercise: Exercise, plan: Plan, seed: int
) -> tuple[list[Outcome], list[Failure]]:
    """The outcomes on the public cases and then any hidden ones, and the statements' errors.

    A process is used again while all goes well, which saves most of the forks. A failure in a used
    one is repeated in a new one: it may be another exercise's doing, and only a process that has
    seen no hidden case may be quoted.
    """
    outcomes: list[Outcome] = []
    answer = stand_ins(lab, plan.stand_ins) if plan.stand_ins else None
    failures = runner.load(plan.steps, plan.stand_ins, answer, plan.optional)
    is_quotable, is_hopeless = runner.is_clean, False
    stop: Outcome | None = None
    for batch_seed in (suites.PUBLIC_SEED, seed):
        cases, done = suites.cases(exercise, batch_seed), {}
        # Once an edge case has cost the process, only the ordinary ones can change the score.
        order, request = _batch(lab, exercise, plan.stand_ins, batch_seed, with_edges=stop is None)
        if not is_hopeless:
            if stop:
                runner.load(plan.steps, plan.stand_ins, answer, plan.optional)
            runner.is_clean &= batch_seed == suites.PUBLIC_SEED
            calls = runner.sandbox.call(exercise.task, request, len(order), runner.seconds, answer)
            try:
                for position, outcome in enumerate(calls):
                    done[order[position]] = outcome
            except Stopped as cause:
                case = cases[last := order[min(len(done), len(order) - 1)]]
                message = f"{cause} on the case: {case.label}"
                done[last] = Outcome(failure=Failure("stopped", message, limit=cause.limit))
                stop = replace(done[last], was_run=False)
                is_hopeless = not case.edge
        batch = [done.get(index) or stop or Outcome() for index in range(len(cases))]
        if not is_quotable and is_worth_repeating(exercise, batch_seed, batch):
            runner.sandbox.stop()
            return run_cases(runner, lab, exercise, plan, seed)
        outcomes += [_explained(outcome, failures) for outcome in batch]
        is_public = batch_seed == suites.PUBLIC_SEED
        if is_quotable and is_public and needs_no_more_cases(exercise, batch_seed, outcomes):
            runner.is_clean = False  # it may have left a mess
            break
    return outcomes, list(failures.values()) if is_quotable else []


@cache
def _batch(
    lab: Lab, exercise: Exercise, helpers: tuple[str, ...], seed: int, with_edges: bool
) -> tuple[list[int], bytes]:
    """Which cases to run, ordinary ones first, and the request for them."""
    cases = suites.cases(exercise, seed)
    order = [i for i in running_order(cases) if with_edges or not cases[i].edge]
    is_derived = seed == suites.PUBLIC_SEED and any(case.faint for case in cases)
    inputs = [cases[i].inputs for i in order]
    foreseen = likely_replies(lab, exercise, helpers, inputs) if helpers else {}
    return order, call_request(exercise.task, inputs, is_derived, foreseen)


def _explained(outcome: Outcome, failures: dict[Step, Failure]) -> Outcome:
    """If a call failed for want of a name, blame the statement that should have defined it."""
    if failure := outcome.failure:
        for step, cause in failures.items():
            for name in step.statement.binds:
                is_stub = failure.kind == "unsolved" and failure.function == name
                if is_stub or failure.missing_name == name:
                    return Outcome(failure=cause)
    return outcome
