"""The one place where nbgrader's converters are replaced by ours.

nbgrader has no setting for finding notebooks, deciding whom to skip or running in parallel. Its
commands and its formgrader each import the converters by name, so those names are rebound.
"""

import glob
import os
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import nbgrader.api
from nbgrader import dbutil, utils
from nbgrader.apps import (
    api,
    autogradeapp,
    generateassignmentapp,
    generatefeedbackapp,
    generatesolutionapp,
)
from nbgrader.converters import base
from nbgrader.exchange.default import release_feedback
from traitlets.config import Config

from autograder.plugin.autograde import LabAutograde
from autograder.plugin.due_dates import rebind_times
from autograder.plugin.feedback import LabFeedback
from autograder.plugin.release import LabRelease
from autograder.plugin.solution import LabSolution

SEAMS = [
    (autogradeapp, "Autograde", LabAutograde),
    (api, "Autograde", LabAutograde),
    (generateassignmentapp, "GenerateAssignment", LabRelease),
    (api, "GenerateAssignment", LabRelease),
    (generatefeedbackapp, "GenerateFeedback", LabFeedback),
    (api, "GenerateFeedback", LabFeedback),
    (generatesolutionapp, "GenerateSolution", LabSolution),
]
# These put the course's own path into patterns. Under a folder such as "NLP [2027]" they find
# nothing, not even the source notebooks that they must leave out.
GLOBBING = [api, base, release_feedback, utils]


def install(config: Config) -> None:
    """Make nbgrader's commands release and grade the labs. `config` is the file's `c`."""
    for module, name, converter in SEAMS:
        if not issubclass(converter, getattr(module, name)):
            raise ImportError(f"{module.__name__}.{name} is not the class that nlplab replaces")
        setattr(module, name, converter)
    rebind_times(config)
    for module in GLOBBING:
        vars(module)["glob"] = SimpleNamespace(glob=_glob)
    nbgrader.api.get_alembic_version = _gradebook_version
    # nbgrader runs `alembic` to upgrade a gradebook, even if our environment isn't activated.
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    # By name, so that only the commands that use them import them.
    config.AssignLatePenalties.setdefault("plugin_class", "autograder.course.late.PercentPerDay")
    config.ExportApp.setdefault("plugin_class", "autograder.plugin.export.LabExport")
    config.ExchangeFactory.setdefault(
        "release_feedback", "autograder.plugin.exchange.LabReleaseFeedback"
    )
    config.NlpLab.loaded = True


def _gradebook_version() -> str:
    """nbgrader starts a program to ask this, which adds a second to making a course."""
    from alembic.script import ScriptDirectory

    return str(ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head())


def _glob(pattern: str) -> list[str]:
    """As `glob.glob`, but a folder that exists under just that name isn't a pattern."""
    folder = pattern
    while (parent := os.path.dirname(folder)) != folder and not Path(folder).is_dir():  # noqa: PTH120
        folder = parent
    return glob.glob(glob.escape(folder) + pattern[len(folder) :])  # noqa: PTH207
