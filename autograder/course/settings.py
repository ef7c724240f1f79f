"""A course's settings: `c.NlpLab.<name>` in nbgrader_config.py."""

import math
import sys
from collections.abc import Collection
from datetime import tzinfo

from traitlets import Bool, Dict, Enum, Float, Int, List, Unicode
from traitlets.config import Configurable

from autograder.course.times import course_zone
from autograder.errors import UserError, did_you_mean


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
        4, min=0.1, help="Time for one exercise's public cases, and again for its hidden ones."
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
    slip_days = Int(0, min=0, help="Late days that cost a student nothing, for the term.").tag(
        config=True
    )
    lms_applies_late_penalty = Bool(
        False,
        help="True leaves the penalty to the LMS, for work that it marked late or didn't time.",
    ).tag(config=True)
    timezone = Unicode(help="The zone of any time that states none, such as Europe/Paris.").tag(
        config=True
    )
    check_key = Bool(
        True, help="False grades a class even if the solved notebook loses points."
    ).tag(config=True)
    data_folders = List(Unicode(), help="Folders that student code may read.").tag(config=True)
    show_rubric = Bool(False, help="True shows students the rubric lines that they earned.").tag(
        config=True
    )
    # nbgrader drops a config file that raises, whole, and carries on. This tells us if it did.
    loaded = Bool(False, help="Set by install(). Leave it alone.").tag(config=True)

    @property
    def zone(self) -> tzinfo:
        """UTC stands in until one is stated."""
        return course_zone(self.timezone)

    @property
    def stated_zone(self) -> tzinfo | None:
        return self.zone if self.timezone.strip() else None

    def check(self) -> None:
        if not self.loaded:
            raise UserError(
                "nbgrader_config.py failed to load, so its settings are lost. Nothing was done. "
                "Fix the error shown above, and run this again."
            )
        names = self.trait_names(config=True)
        for name in self.config.NlpLab.keys() - set(names):
            raise UserError(f"c.NlpLab.{name} is not a setting.{did_you_mean(name, names)}")
        if not all(map(math.isfinite, self.points.values())):
            raise UserError("c.NlpLab.points must hold ordinary numbers.")

    def points_for(self, cells: Collection[str]) -> dict[str, float]:
        """The points that are set for these grade ids. A test goes by its exercise's name."""
        return {
            cell: points
            for name, points in self.points.items()
            if (cell := name if name in cells else f"test_{name}") in cells
        }
