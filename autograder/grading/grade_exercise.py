"""Give an answer every fair chance: at its check or at the end, with stand-ins or without."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.exercises import suites
from autograder.exercises.declare import Exercise, Lab
from autograder.grading.diagnose import findings
from autograder.grading.judging import verdict_on
from autograder.grading.run_cases import Plan, run_cases
from autograder.grading.run_statements import Runner
from autograder.submission.program import Program, Step
from labkit.checking.cases import Failure, Outcome
from labkit.checking.judge import Verdict, built_on_shortcut, caused_by

# Hidden cases are there to catch an answer that knows only the public ones, and that fails on every
# draw. One that fails on an unlucky draw alone is given what `check` showed it.
DRAWS = 4


@dataclass(frozen=True)
class Trial:
    """One way of running an answer, and how it went."""

    plan: Plan
    verdict: Verdict
    public: list[Outcome]
    missing_modules: frozenset[str] = frozenset()
    was_stopped: bool = False

    @property
    def returned(self) -> bool:
        return any(outcome.values for outcome in self.public)

    @property
    def merit(self) -> tuple[float, bool, bool, bool]:
        """Of two that earn the same, the better tells the student more about their own mistake."""
        verdict = self.verdict
        return verdict.share, not verdict.unsolved, bool(verdict.mistake), self.returned


class Examiner:
    """Takes one submission through a lab's exercises, in order."""

    def __init__(self, lab: Lab, seed: int, program: Program, runner: Runner) -> None:
        self.lab, self.seed, self.program, self.runner = lab, seed, program, runner
        self.best: dict[str, Trial] = {}
        self.own: dict[str, Trial] = {}  # the first one without stand-ins

    def grade_exercise(self, exercise: Exercise) -> Trial:
        name, tried = exercise.task.name, set()
        trials: list[Trial] = []
        for plan in self._plans(exercise, trials):
            if plan in tried:
                continue
            tried.add(plan)
            trials.append(trial := self._trial(exercise, plan))
            if not plan.stand_ins and (name not in self.own or trial.verdict.passed):
                self.own[name] = trial
            if trial.verdict.passed:
                break
        # Stand-ins win a tie: without them, the verdict may be about an earlier mistake.
        best = max(trials, key=lambda a: (*a.merit, bool(a.plan.stand_ins)))
        if exercise.task.driver:
            best = dataclasses.replace(best, verdict=self._end_to_end(exercise, best.verdict))
        self.best[name] = self._with_findings(exercise, best)
        return self.best[name]

    def accept(self, exercise: Exercise, verdict: Verdict) -> None:
        """Take it from an earlier run that the student's own code passes."""
        self.best[exercise.task.name] = self.own[exercise.task.name] = Trial(Plan(()), verdict, [])

    def _with_findings(self, exercise: Exercise, trial: Trial) -> Trial:
        verdict, plan, own = trial.verdict, trial.plan, self.own.get(exercise.task.name)
        if not verdict.wants_findings:
            return trial
        others = plan.stand_ins or self.lab.functions_behind(*exercise.task.functions)
        earlier = [self.own[n] for n in others if n in self.own and n != exercise.task.name]
        if all(each.verdict.passed for each in earlier):
            if own and own.merit == trial.merit:
                plan = own.plan  # as in `check`, and much quicker than asking stand-ins
        elif exercise.task.driver:
            return trial
        found = findings(self.runner, self.lab, exercise, plan, named=bool(verdict.mistake))
        return dataclasses.replace(trial, verdict=dataclasses.replace(verdict, findings=found))

    def _end_to_end(self, exercise: Exercise, verdict: Verdict) -> Verdict:
        """What the earlier verdicts show about a test that runs those functions."""
        for name in filter(self.own.__contains__, exercise.task.functions):
            if self.own[name].verdict.problem == "shortcut":
                return built_on_shortcut(exercise.task, self.own[name].verdict)
        if verdict.passed or verdict.unsolved:
            return verdict
        behind = self.lab.functions_behind(*exercise.task.functions)
        earlier = [trial.verdict for name, trial in self.best.items() if name in behind]
        # Those that were right only once an earlier function of theirs had been replaced.
        tripped = [
            v.task for v in earlier if v.task in self.own and not self.own[v.task].verdict.passed
        ]
        suspects = [v for v in earlier if v.cautions and v.task not in tripped]
        suspects = [v for v in suspects if v.task in self.lab.functions_behind(*tripped)]
        if len(suspects) == 1 and all(v.passed for v in earlier):
            return caused_by(verdict, suspects[0])
        return verdict

    def _plans(self, exercise: Exercise, so_far: Sequence[Trial]) -> Iterator[Plan]:
        program, functions = self.program, exercise.task.functions
        points = program.checkpoints(exercise.task.name, functions)
        for point in points:
            needed = program.needed(functions, point)
            if _adds_only_given_code(needed, so_far):
                continue
            # Any statement can change a list or a global, so then all of them count.
            has_state = any(step.statement.makes_state and not step.is_given for step in needed)
            plan = self._with_all_own(functions, point) if has_state else Plan(needed)
            yield from self._with_stand_ins(exercise, plan, so_far)
            if plan.optional and not so_far[-1].returned:  # scratch work may have left a mess
                yield from self._with_stand_ins(exercise, Plan(needed), so_far)
        # An answer can also depend on a statement in a way that its names don't show.
        for point in points:
            is_settled = any(a.verdict.mistake or a.was_stopped for a in so_far)
            if is_settled or self.runner.spare <= 0 or all(a.verdict.unsolved for a in so_far):
                return
            plan = self._with_all_own(functions, point)
            if _adds_only_given_code(plan.steps, so_far):
                continue
            if not all(s.statement.is_inert or s.statement.is_import for s in plan.optional):
                yield from self._with_stand_ins(exercise, plan, so_far)

    def _with_all_own(self, functions: Sequence[str], point: int) -> Plan:
        steps = self.program.all_own(functions, point)
        return Plan(steps, frozenset(steps).difference(self.program.needed(functions, point)))

    def _with_stand_ins(
        self, exercise: Exercise, plan: Plan, so_far: Sequence[Trial]
    ) -> Iterator[Plan]:
        # A stand-in for a shortcut would hide what the answer does with it.
        earlier = [name for name in self.lab.earlier(exercise) if name not in exercise.shortcuts]
        if not any(name.endswith(".py") for name in self.runner.files):
            earlier = [n for n in earlier if any(n in step.statement.uses for step in plan.steps)]
        failing = [self.best[name] for name in earlier if name in self.best]
        failing = [trial for trial in failing if not trial.verdict.passed]
        helped = dataclasses.replace(plan, stand_ins=tuple(earlier))
        if any(trial.was_stopped for trial in failing):
            yield helped  # first, so as not to wait for the same endless loop again
        yield plan
        if earlier and (failing or not (so_far and so_far[-1].verdict.mistake)):
            yield helped

    def _trial(self, exercise: Exercise, plan: Plan) -> Trial:
        best = self._draw(exercise, plan, self.seed)
        if best.verdict.passed:
            return best
        in_check = verdict_on(exercise, self.seed, best.public).share
        for draw in range(1, DRAWS):
            if best.verdict.share < in_check:
                again = self._draw(exercise, plan, self.seed + (draw << 64))
                best = max(best, again, key=lambda trial: trial.verdict.share)
        return best

    def _draw(self, exercise: Exercise, plan: Plan, seed: int) -> Trial:
        public_cases = suites.cases(exercise, suites.PUBLIC_SEED)
        cases = public_cases + suites.cases(exercise, seed)
        errors: list[Failure] = []
        if unwritten := self._unwritten(exercise, plan):
            outcomes = [Outcome(failure=Failure("unsolved", "", unwritten))] * len(cases)
        else:
            if self._is_bound_to_fail(exercise, plan):
                self.runner.make_clean()  # or the failure would be run a second time, to quote it
            outcomes, errors = run_cases(self.runner, self.lab, exercise, plan, seed)
        verdict = verdict_on(exercise, seed, outcomes)
        errors += [o.failure for o in outcomes[: len(public_cases)] if o.failure]
        return Trial(
            plan,
            verdict,
            outcomes[: len(public_cases)],
            frozenset(error.missing_module for error in errors if error.missing_module),
            any(outcome.failure and outcome.failure.kind == "stopped" for outcome in outcomes),
        )

    def _is_bound_to_fail(self, exercise: Exercise, plan: Plan) -> bool:
        """Whether it runs on an earlier function of the student's that has failed."""
        return any(
            name not in plan.stand_ins and not trial.verdict.passed
            for name, trial in self.own.items()
            if name != exercise.task.name and any(name in s.statement.binds for s in plan.steps)
        )

    def _unwritten(self, exercise: Exercise, plan: Plan) -> str:
        """A function of this exercise that no statement of the plan could define."""
        functions = exercise.task.functions
        return next(
            (f for f in functions if set(self.program.writes(f)).isdisjoint(plan.steps)), ""
        )


def _adds_only_given_code(steps: Sequence[Step], so_far: Sequence[Trial]) -> bool:
    """Later experiments are slow, and can help only an answer that raised for want of them."""
    if not so_far or any(outcome.failure for trial in so_far for outcome in trial.public):
        return False
    tried = {step for trial in so_far for step in trial.plan.steps}
    return all(step.is_given for step in steps if step not in tried)
