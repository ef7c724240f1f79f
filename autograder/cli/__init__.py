"""The `nlplab` command. Each command imports what it needs when it runs, to keep --help quick."""

import gc
import importlib
import io
import pkgutil
import sys
from typing import Annotated

import typer

from autograder import __version__
from autograder.cli.outputs import Command
from autograder.errors import UserError

app = typer.Typer(
    help="NLP labs and their autograder. Grade with plain `nbgrader autograde LAB`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for found in pkgutil.iter_modules(__path__, f"{__name__}."):
    for command in getattr(importlib.import_module(found.name), "COMMANDS", ()):
        app.command(cls=Command)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"nlplab {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Imports and results stay to the end, so frequent collections would go through them in vain.
    gc.set_threshold(100_000)
    # A name that the locale lacks mustn't stop a command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            sys.exit(f"Error: {error.filename}: {error.strerror}.")
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()  # and so would the one at exit
