"""Run a student's statements, skipping those that fail, and remembering those that do harm."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from autograder.sandbox.session import Answerer, Sandbox, Stopped
from autograder.sandbox.watchdog import TICK
from autograder.submission.program import Step
from labkit.checking.cases import Failure

# Statements that are run only on the chance that they matter share this long. Each gets a second
# at first; near the end, only a moment, so that slow ones can't crowd out the quick ones below.
SPARE_SECONDS = 5.0
LAST_SECONDS = 2.5
# All of a submission's other statements share this many times the limit of one.
TOTAL_FACTOR = 10
RESTART_SECONDS = 0.05  # what a statement is charged for taking the process down


@dataclass
class Runner:
    """One submission's use of a sandbox."""

    sandbox: Sandbox
    files: Mapping[str, bytes]
    seconds: float  # for one statement
    spare: float = SPARE_SECONDS
    spent: float = 0
    failed: dict[Step, Failure] = field(default_factory=dict)  # of the statements that mattered
    # False once the process has been used: it could smuggle a hidden case out in anything it says.
    is_clean: bool = True
    _dropped: set[Step] = field(default_factory=set)  # optional ones that took the process down
    _has_failed: bool = False  # steps that were tried all at once

    @property
    def is_exhausted(self) -> bool:
        return self.spent > TOTAL_FACTOR * self.seconds

    def copy(self) -> Self:
        return replace(self, failed=dict(self.failed), _dropped=set(self._dropped))

    def load(
        self,
        steps: Sequence[Step],
        stand_ins: Sequence[str] = (),
        answer: Answerer | None = None,
        optional: Collection[Step] = (),
    ) -> dict[Step, Failure]:
        """Run the steps in an empty namespace, and return how those that matter failed."""
        if self._are_plain(steps, optional):
            self._reset(stand_ins)
            failure, cost = self._run(_without_replaced_stubs(steps), self.seconds, answer)
            self.spent += cost
            if not failure:
                return {}
            self._has_failed = True
        while True:
            self._reset(stand_ins)
            failures = {}
            for step in steps:
                if step in optional:
                    self._try(step, answer)
                elif failure := self.run(step, answer):
                    failures[step] = failure
                if not self.sandbox.running:
                    break
            else:
                return failures

    def make_clean(self) -> None:
        """End the process if it has been used. The next `load` starts another."""
        if not self.is_clean:
            self.sandbox.stop()

    def _are_plain(self, steps: Sequence[Step], optional: Collection[Step]) -> bool:
        """Whether to try them all at once: definitions and given imports hardly ever fail."""
        return not (optional or self._has_failed or self.is_exhausted) and all(
            step.statement.is_inert or (step.statement.is_import and step.is_given)
            for step in steps
        )

    def _reset(self, stand_ins: Sequence[str]) -> None:
        if not self.sandbox.running:
            self.sandbox.restart(self.files)
            self.is_clean = True
        self.sandbox.reset(stand_ins)

    def run(self, step: Step, answer: Answerer | None = None) -> Failure | None:
        """Run one step. If it takes the process down, it is never run again."""
        if step in self.failed and self.failed[step].kind == "stopped":
            return self.failed[step]
        if self.is_exhausted:
            return None
        failure, cost = self._run([step], self.seconds, answer)
        self.spent += cost
        if failure and (self.is_clean or failure.kind == "stopped"):
            self.failed[step] = failure
        elif failure and (module := failure.missing_module) and module in step.statement.source:
            self.failed[step] = Failure("raised", "a missing package", missing_module=module)
        return failure

    def _try(self, step: Step, answer: Answerer | None) -> None:
        if self.spare > 0 and step not in self._dropped:
            self.spare -= self._run([step], 1 if self.spare > LAST_SECONDS else TICK, answer)[1]
            if not self.sandbox.running:
                self._dropped.add(step)

    def _run(
        self, steps: Sequence[Step], seconds: float, answer: Answerer | None
    ) -> tuple[Failure | None, float]:
        sources = [step.statement.source for step in steps]
        try:
            return self.sandbox.run(sources, seconds, answer), self.sandbox.spent
        except Stopped as cause:
            return Failure(
                "stopped", str(cause), limit=cause.limit
            ), self.sandbox.spent + RESTART_SECONDS


def _without_replaced_stubs(steps: Sequence[Step]) -> list[Step]:
    """The handout's stub matters only if the student's own definition fails."""
    own = {name for step in steps if step.cell >= 0 for name in step.statement.binds}
    return [
        s for s in steps if not (s.cell < 0 and s.statement.is_stub and s.statement.binds <= own)
    ]
