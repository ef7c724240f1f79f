"""Mechanical changes to one function's source, one change at a time.

Cosmic Ray supplies the operators on plain Python. Neither it nor mutmut knows about arrays, so
axes, indices, transposes, reductions and the like are added here.
"""

import ast
import copy
import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

INTERCHANGEABLE = [
    {"max", "min", "sum", "mean"},
    {"argmax", "argmin"},
    {"log", "log2", "log10", "log1p", "exp"},
    {"logaddexp", "logaddexp2", "maximum", "add", "subtract"},
    {"zeros", "ones"},
    {"size", "ndim"},
]


def source_of(function: Callable[..., Any]) -> str:
    """The function without its docstring and annotations, which no case could test."""
    (definition,) = ast.parse(inspect.getsource(function)).body
    assert isinstance(definition, ast.FunctionDef)
    definition.body, definition.returns = definition.body[1:], None
    for parameter in definition.args.args:
        parameter.annotation = None
    return ast.unparse(definition)


def mutants(source: str, matrices: set[str]) -> list[str]:
    """Each different mutant that compiles. Only the variables in `matrices` are transposed."""
    found: dict[str, None] = {}
    for text in itertools.chain(_by_cosmic_ray(source), _for_arrays(source, matrices)):
        try:
            compile(text, "mutant", "exec")
        except SyntaxError:
            continue
        found[ast.unparse(ast.parse(text))] = None
    return [text for text in found if text != source]


def _by_cosmic_ray(source: str) -> Iterator[str]:
    provider = OperatorProvider()
    for operator in (provider[name] for name in provider):
        if not operator.arguments():  # the others need the variables named, and draw at random
            for occurrence in itertools.count():
                if (text := mutate_code(source + "\n", operator(), occurrence)) is None:
                    break
                yield text


def _for_arrays(source: str, matrices: set[str]) -> Iterator[str]:
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    keys = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    measured = [_measured(node) for node in nodes]
    for node in nodes:
        replacements = list(_replacements(node, sorted(variables), sorted(keys)))
        if isinstance(node, ast.Name) and node.id in variables and isinstance(node.ctx, ast.Load):
            # Where only an array's size is read, changing its entries would be no change at all.
            forms = [] if node in measured else ["{}[::-1]", "{} + 1", "{} - 1", "-{}"]
            forms += ["{}.T"] * (node.id in matrices)
            replacements += [ast.parse(form.format(node.id), mode="eval").body for form in forms]
        for replacement in replacements:
            # deepcopy's memo swaps the one node while it copies the rest.
            yield ast.unparse(copy.deepcopy(tree, {id(node): replacement}))


def _measured(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Call(func=ast.Name("len"), args=[array]) | ast.Attribute(array, "shape" | "size"):
            return array
    return None


def _replacements(node: ast.AST, variables: list[str], keys: list[str]) -> Iterator[ast.AST]:
    match node:
        case ast.Name(id=name, ctx=ast.Load()) if name in variables:
            yield from (ast.Name(other) for other in variables)
        case ast.Constant(value=str()):
            yield from map(ast.Constant, keys)
        case ast.Attribute(value=value, attr=name):
            if name == "T":
                yield value
            for group in INTERCHANGEABLE:
                if name in group:
                    yield from (ast.Attribute(value, other) for other in sorted(group))
        case ast.BinOp(left=left, op=operator, right=right):
            yield from (left, right, ast.BinOp(right, operator, left))
        case ast.Tuple(elts=items):
            yield from (ast.Tuple(swapped) for swapped in _neighbours_swapped(items))
        case ast.Subscript(value=value, ctx=ast.Load()):
            yield value
        case ast.Call():
            yield from _other_calls(node)
        case ast.AugAssign(target=target, value=value):
            yield ast.Assign([target], value, lineno=0)
            yield from (
                ast.AugAssign(target, op, value) for op in (ast.Add(), ast.Sub(), ast.Mult())
            )
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef):
        yield ast.Pass()


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    """The call left out, its arguments swapped or dropped, and its axis changed."""
    yield from call.args[:1]
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    for args in [*_neighbours_swapped(call.args), call.args[1:], call.args[:-1]]:
        yield ast.Call(call.func, args, call.keywords)
    for keyword in call.keywords:
        others = [other for other in call.keywords if other is not keyword]
        yield ast.Call(call.func, call.args, others)
        if keyword.arg == "axis":
            for axis in (0, 1, -1):
                yield ast.Call(
                    call.func, call.args, [ast.keyword("axis", ast.Constant(axis)), *others]
                )


def _neighbours_swapped(items: list[ast.expr]) -> list[list[ast.expr]]:
    return [[*items[:i], items[i + 1], items[i], *items[i + 2 :]] for i in range(len(items) - 1)]
