"""Run a student's statements, skipping those that fail, and remembering those that do harm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.sandbox.session import Answerer, Sandbox, Stopped
from autograder.submission.program import Step
from labkit.checking.cases import Failure

# All the statements that are run only on the chance that an answer depends on them get this long.
SPARE_SECONDS = 3.0
SPARE_SECONDS_EACH = 1.0


@dataclass
class Runner:
    """One submission's use of a sandbox."""

    sandbox: Sandbox
    files: Mapping[str, bytes]
    seconds: float  # for one import or definition
    spare: float = SPARE_SECONDS  # what is left for all other statements
    spare_each: float = SPARE_SECONDS_EACH
    failed: dict[Step, Failure] = field(default_factory=dict)
    # False once the process has seen a hidden case: it could smuggle one out in anything it says.
    is_clean: bool = True

    def load(
        self,
        steps: Sequence[Step],
        stand_ins: Sequence[str] = (),
        answer: Answerer | None = None,
        essential: Sequence[Step] | None = None,
    ) -> dict[Step, Failure]:
        """Run the steps in an empty namespace, and return how each one that failed did so."""
        while True:
            if not self.sandbox.running:
                self.sandbox.restart(self.files)
                self.is_clean = True
            self.sandbox.reset(stand_ins)
            failures = {}
            for step in steps:
                if failure := self.run(step, answer, essential is None or step in essential):
                    failures[step] = failure
                if not self.sandbox.running:
                    break
            else:
                return failures

    def run(
        self, step: Step, answer: Answerer | None = None, is_essential: bool = True
    ) -> Failure | None:
        """Run one step. If it takes the process down, it is never run again."""
        statement = step.statement
        if step in self.failed and self.failed[step].kind == "stopped":
            return self.failed[step]
        if is_essential and (statement.is_import or statement.is_definition or not statement.uses):
            seconds, is_spare = self.seconds, False
        else:
            seconds, is_spare = min(self.spare_each, self.spare), True
        if seconds <= 0 and not is_essential:
            return None
        try:
            # With the spare time used up, a constant such as `-np.inf` still needs its moment.
            failure, _ = self.sandbox.run(statement.source, max(seconds, 0.1), answer)
        except Stopped as cause:
            failure = Failure("stopped", str(cause))
            self.spare -= 0.1  # starting again isn't free
        self.spare -= self.sandbox.spent * is_spare
        if failure and (self.is_clean or failure.kind == "stopped"):
            self.failed[step] = failure
        elif failure and failure.missing_module and failure.missing_module in statement.source:
            self.failed[step] = Failure(
                "raised", "a missing package", missing_module=failure.missing_module
            )
        return failure
