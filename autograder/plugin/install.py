"""The one place where nbgrader's converters are replaced by ours.

nbgrader has no setting for finding notebooks, deciding whom to skip or running in parallel. Its
commands and its formgrader each import the converters by name, so those names are rebound.
"""

from nbgrader.apps import api, autogradeapp, generateassignmentapp
from traitlets.config import Config

from autograder.plugin.autograde import LabAutograde
from autograder.plugin.release import LabRelease

SEAMS = [
    (autogradeapp, "Autograde", LabAutograde),
    (api, "Autograde", LabAutograde),
    (generateassignmentapp, "GenerateAssignment", LabRelease),
    (api, "GenerateAssignment", LabRelease),
]


def install(config: Config) -> None:
    """Make nbgrader's commands release and grade the labs. `config` is the file's `c`."""
    for module, name, converter in SEAMS:
        if not issubclass(converter, getattr(module, name)):
            raise ImportError(f"{module.__name__}.{name} is not the class that nlplab replaces")
        setattr(module, name, converter)
    config.NlpLab.loaded = True
