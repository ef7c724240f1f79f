"""The text of an answer cell, made from its stub and the source of a real function."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from autograder.exercises.declare import Lab
from autograder.lab_notebook import Notebook, answers_in


def reference_answers(notebook: Notebook, lab: Lab) -> dict[str, str]:
    stubs = answers_in(notebook)
    return {
        name: written_into(stubs[name], answer)
        for name, answer in lab.answers.items()
        if name in stubs
    }


def written_into(stub: str, function: Callable[..., Any]) -> str:
    """The stub's signature and docstring, with the body of this function."""
    source = textwrap.dedent(inspect.getsource(function))
    (definition,), (heading,) = ast.parse(source).body, ast.parse(stub).body
    assert isinstance(definition, ast.FunctionDef) and isinstance(heading, ast.FunctionDef)
    first = definition.body[0]
    start = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
    # A known mistake's extra parameters become plain variables, at their defaults.
    extra = definition.args.args[len(heading.args.args) :]
    constants = [
        f"    {parameter.arg} = {ast.unparse(default)}"
        for parameter, default in zip(extra, definition.args.defaults, strict=True)
    ]
    head = stub.split("\n")[: heading.body[0].end_lineno]
    return "\n".join([*head, *constants, *source.rstrip().split("\n")[start:]])
