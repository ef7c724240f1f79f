"""Run a student's statements, skipping those that fail, and remembering those that do harm."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.sandbox.session import Answerer, Sandbox, Stopped
from autograder.submission.program import Step
from labkit.checking.cases import Failure

# The statements that are run only on the chance that an answer depends on them share this long.
SPARE_SECONDS = 3.0
SPARE_SECONDS_EACH = 1.0
# All of a submission's statements share this many times the limit of one.
TOTAL_FACTOR = 10
RESTART_SECONDS = 0.1  # what a statement is charged for taking the process down


@dataclass
class Runner:
    """One submission's use of a sandbox."""

    sandbox: Sandbox
    files: Mapping[str, bytes]
    seconds: float  # for one statement
    spare: float = SPARE_SECONDS
    spent: float = 0
    failed: dict[Step, Failure] = field(default_factory=dict)
    # False once the process has seen a hidden case: it could smuggle one out in anything it says.
    is_clean: bool = True

    @property
    def is_exhausted(self) -> bool:
        return self.spent > TOTAL_FACTOR * self.seconds

    def load(
        self,
        steps: Sequence[Step],
        stand_ins: Sequence[str] = (),
        answer: Answerer | None = None,
        optional: Collection[Step] = (),
    ) -> dict[Step, Failure]:
        """Run the steps in an empty namespace, and return how each one that failed did so."""
        while True:
            if not self.sandbox.running:
                self.sandbox.restart(self.files)
                self.is_clean = True
            self.sandbox.reset(stand_ins)
            failures = {}
            for step in steps:
                if failure := self.run(step, answer, step in optional):
                    failures[step] = failure
                if not self.sandbox.running:
                    break
            else:
                return failures

    def run(
        self, step: Step, answer: Answerer | None = None, is_optional: bool = False
    ) -> Failure | None:
        """Run one step. If it takes the process down, it is never run again."""
        source = step.statement.source
        if step in self.failed and self.failed[step].kind == "stopped":
            return self.failed[step]
        seconds = min(SPARE_SECONDS_EACH, self.spare) if is_optional else self.seconds
        if seconds <= 0 or self.is_exhausted:
            return None
        try:
            failure, _ = self.sandbox.run(source, seconds, answer)
            cost = self.sandbox.spent
        except Stopped as cause:
            failure, cost = Failure("stopped", str(cause)), self.sandbox.spent + RESTART_SECONDS
        self.spent += cost
        self.spare -= cost * is_optional
        if failure and (self.is_clean or failure.kind == "stopped"):
            self.failed[step] = failure
        elif failure and (module := failure.missing_module) and module in source:
            self.failed[step] = Failure("raised", "a missing package", missing_module=module)
        return failure
