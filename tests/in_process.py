"""Run an `nlplab` command in this process, which spares seconds of imports."""

import contextlib

from typer.testing import CliRunner

from autograder.cli import app


def nlplab(folder, *arguments):
    """What it printed. A `UserError` is raised, not printed."""
    with contextlib.chdir(folder):
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output
