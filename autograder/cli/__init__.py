"""The `nlplab` command. Each command imports what it needs when it runs, to keep --help quick."""

import io
import sys
from collections.abc import Callable

import typer

from autograder.cli.course import demo, init, key
from autograder.cli.grades import export
from autograder.cli.lms import collect, feedback, gradescope
from autograder.cli.models import lm, tag
from autograder.cli.reports import plot, report
from autograder.errors import UserError

app = typer.Typer(
    help="Two NLP labs and their autograder. Grade with plain `nbgrader autograde LAB`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

COMMANDS: list[Callable[..., None]] = [
    demo,
    init,
    key,
    collect,
    report,
    plot,
    export,
    feedback,
    gradescope,
    tag,
    lm,
]
for command in COMMANDS:
    app.command()(command)


def main() -> None:
    # jsonschema, which nbgrader imports, would spend most of a second building a grammar for a
    # format that nothing here checks.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # A name that the locale lacks mustn't stop a command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
