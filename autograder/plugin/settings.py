"""A course's settings: `c.NlpLab.<name>` in nbgrader_config.py."""

import difflib
import math
import sys

from traitlets import Bool, Dict, Enum, Float, Int, Unicode
from traitlets.config import Configurable

from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.exercises.declare import Lab


class NlpLab(Configurable):
    points = Dict(
        key_trait=Unicode(),
        value_trait=Float(min=0),
        help="Points by exercise or question, where they differ from ours. 0 makes one optional.",
    ).tag(config=True)
    corpus = Unicode("starter", help="The corpus that goes into a release: a name or a path.").tag(
        config=True
    )
    workers = Int(0, min=0, help="Submissions graded at once. 0 means one for each core.").tag(
        config=True
    )
    cpu_seconds = Float(
        4, min=0.1, help="CPU time for one exercise's public cases, and again for its hidden ones."
    ).tag(config=True)
    memory_mb = Int(1024, min=256, help="Memory for one student's process.").tag(config=True)
    confined = Bool(
        True, help="False runs student code with your own rights, where it can't be confined."
    ).tag(config=True)
    start_method = Enum(
        ("fork", "spawn"),
        "fork" if sys.platform == "linux" else "spawn",
        help="How student processes are started.",
    ).tag(config=True)
    late_percent_per_day = Float(
        0, min=0, max=100, help="The share of a score lost for each day late, or part of one."
    ).tag(config=True)
    late_grace_hours = Float(
        0, min=0, help="How long after the due date the first late day starts."
    ).tag(config=True)
    timezone = Unicode(
        help="The zone of the times in an LMS's download, such as Europe/Paris. By default, UTC."
    ).tag(config=True)
    # nbgrader drops a config file that raises, whole, and carries on. This tells us if it did.
    loaded = Bool(False, help="Set by install(). Leave it alone.").tag(config=True)

    def check(self) -> None:
        if not self.loaded:
            raise UserError(
                "nbgrader_config.py failed to load, so its settings are lost. Nothing was done. "
                "Fix the error shown above, and run this again."
            )
        names = self.trait_names(config=True)
        for name in self.config.NlpLab.keys() - set(names):
            raise UserError(f"c.NlpLab.{name} is not a setting.{_suggestion(name, names)}")
        exercises = [name for lab in LABS.values() for name in lab.exercises]
        for name, points in self.points.items():
            if name.removeprefix("test_") not in exercises and not name.startswith("q_"):
                raise UserError(
                    f"c.NlpLab.points names {name!r}, which isn't an "
                    f"exercise.{_suggestion(name, exercises)}"
                )
            if not math.isfinite(points):
                raise UserError(f"c.NlpLab.points gives {name!r} {points} points.")

    def points_of(self, lab: Lab) -> dict[str, float]:
        """The points of a lab's test cells, and of any questions that are set here, by grade id."""
        points = {exercise.test_id: exercise.points for exercise in lab.exercises.values()}
        for name, value in self.points.items():
            points[name if name.startswith(("q_", "test_")) else f"test_{name}"] = value
        return points


def _suggestion(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""
