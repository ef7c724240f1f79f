"""Say in a line or two why a cell stopped, when a traceback wouldn't help."""

import ast
import contextlib
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from labkit.checking.calling import describe_error
from labkit.checking.notebook import first_failing
from labkit.checking.show import CheckFailed, running_shell

LABKIT = str(Path(__file__).parent)


def shorten_tracebacks() -> None:
    """In a notebook, explain the errors that come of an unfinished lab."""
    if shell := running_shell():
        unmade: dict[str, str] = {}  # for each variable of a stopped cell, what it waited for

        def show(
            shell: Any, kind: type, error: Exception, trace: TracebackType, tb_offset: object = None
        ) -> None:
            cell = shell.history_manager.input_hist_parsed[-1]
            if message := explain(error, cell, shell.user_ns, unmade):
                kind, error = CheckFailed, CheckFailed(message)
            shell.showtraceback((kind, error, trace))

        shell.set_custom_exc((Exception,), show)


def explain(error: Exception, cell: str, namespace: dict[str, Any], unmade: dict[str, str]) -> str:
    """What to show in place of the traceback, or nothing if the traceback is what you need."""
    if isinstance(error, CheckFailed):
        return ""
    failure = describe_error(error)
    frames = traceback.extract_tb(error.__traceback__)
    used, made = names_in(cell, ast.Load), names_in(cell, ast.Store)
    in_cell = failure.function in ("<module>", "<listcomp>", "<dictcomp>", "<genexpr>")
    found = failure.message
    if failure.line and not in_cell:
        found += f"\n  In {failure.function}: {failure.line}"

    if failure.line.startswith("raise NotImplementedError") and not in_cell:
        unmade.update(dict.fromkeys(made, failure.function))
        return f"This cell needs {failure.function}, which isn't written yet."
    if type(error) is NameError and error.name:
        if error.name in unmade and in_cell:
            return (
                f"This cell needs `{error.name}`, from a cell that stopped because of "
                f"{unmade[error.name]}. Once that passes its check, run the cells from there on."
            )
        return f"{found}\nCheck the spelling, or run the cell that defines `{error.name}`."

    # When you call your own function to debug it, you get the whole traceback.
    in_given_code = any(frame.filename.startswith(LABKIT) for frame in frames)
    if (in_cell or in_given_code) and (wrong := first_failing(used, namespace, written=True)):
        unmade.update(dict.fromkeys(made, wrong))
        # Bad output often breaks a later function, whose line would be a false trail.
        detail = found if failure.function == wrong else failure.message
        return f"This cell uses {wrong}, which fails its check. Fix that first.\n  {detail}"
    last = frames[-1]
    if last.filename.startswith(LABKIT) and (last.line or "").startswith("raise "):
        return found  # labkit's own messages say what to change
    return ""


def names_in(cell: str, use: type[ast.expr_context]) -> set[str]:
    """The variables that a cell reads (`ast.Load`) or assigns (`ast.Store`)."""
    with contextlib.suppress(SyntaxError):
        nodes = ast.walk(ast.parse(cell))
        return {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is use}
    return set()
