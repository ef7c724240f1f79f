"""A top-level statement, and the names that it touches."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

ANY_NAME = "*"
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAY_MAKE_STATE = (ast.Call, ast.List, ast.Dict, ast.Set, ast.comprehension)
_SETS_UP = re.compile(r"sys\.path|\b(?:chdir|environ|putenv|addsitedir|setrecursionlimit)\b")
_NOTEBOOK = re.compile(r"""(?>-\w +)*+['"]?([^#]+?\.ipynb)\b""")
_LOOK_UP_BY_NAME = {"eval", "exec", "globals"}
_MAGICS_THAT_SET_UP = ("cd", "env", "set_env")
_MAGICS_THAT_DEFINE = ("run", "store")


@dataclass(frozen=True, eq=False)
class Statement:
    source: str
    binds: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()  # globals that it reads, now or when its functions run
    alters: frozenset[str] = frozenset()  # `x[0] = ...`, `x.y = ...`, `global x`
    calls_on: frozenset[str] = frozenset()  # `x.append(...)`
    is_import: bool = False
    is_inert: bool = False  # it does nothing but define a function or a class
    # Something that any later statement could change: a list, a dict, a name declared `global`.
    makes_state: bool = False
    # It changes the folder, the environment or the import path, on which anything may depend.
    sets_up: bool = False
    runs: str = ""  # the notebook, if it has a `%run` of one
    is_text: bool = False  # a string by itself
    is_stub: bool = False
    is_unfinished: bool = False  # a function that ends as a stub does, or does nothing
    is_broken: bool = False  # it has a syntax error, or is too long to parse
    checks: str = ""  # the exercise, if this is a call of `check`


def broken(source: str) -> Statement:
    names = re.findall(r"^def +(\w+)", source, re.MULTILINE)
    return Statement(source, frozenset(names), is_inert=True, is_broken=True)


def too_long(source: str) -> Statement:
    """It can still be run, on the chance that it uses every name in it."""
    names = re.findall(r"\A(?:def +|class +)?(\w+)", source)
    return Statement(source, frozenset(names), names_in(source), is_broken=True)


def names_in(text: str) -> frozenset[str]:
    """Every word that could be a name, for code whose uses can't be worked out."""
    return frozenset(re.findall(r"\b[^\W\d]\w*", text))


def analyse(node: ast.stmt, source: str) -> Statement:
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(source, "<cell>", "exec")
    except UNPARSABLE:
        return broken(source)
    scopes, outer = top.get_children(), top.get_symbols()
    for scope in scopes:
        scopes += scope.get_children()
    reached = [s for scope in scopes for s in scope.get_symbols() if s.is_global()]
    binds = {s.get_name() for s in outer if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in outer if s.is_referenced()} | {s.get_name() for s in reached}
    declared = {s.get_name() for s in reached if s.is_declared_global()}
    alters, calls_on = set(declared), set()
    makes_state = bool(declared) or isinstance(node, ast.ClassDef)
    sets_up = not isinstance(node, _DEFINITIONS) and bool(_SETS_UP.search(source))
    for inner in _run_at_once(node):
        magic, arguments = _magic(inner)
        if magic:
            uses.update(re.findall(r"[${](\w+)", arguments))
            sets_up |= magic in _MAGICS_THAT_SET_UP
            binds.update([ANY_NAME] if magic in _MAGICS_THAT_DEFINE else [])
        elif isinstance(inner, ast.Subscript | ast.Attribute) and not isinstance(
            inner.ctx, ast.Load
        ):
            alters.add(_root(inner))
        elif isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute):
            calls_on.add(_root(inner.func))
        elif (isinstance(inner, ast.alias) and inner.name == "*") or (
            isinstance(inner, ast.Name) and inner.id in ("exec", "globals")
        ):
            binds.add(ANY_NAME)
        makes_state |= bool(binds) and isinstance(inner, _MAY_MAKE_STATE)
    if uses & _LOOK_UP_BY_NAME:
        uses |= names_in(source)
    body = _body(node)
    return Statement(
        source,
        frozenset(binds),
        frozenset(uses),
        frozenset(alters),
        frozenset(calls_on),
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_inert=isinstance(node, _DEFINITIONS) and not node.decorator_list,
        makes_state=makes_state,
        sets_up=sets_up,
        runs=_notebook_run(node) if ".ipynb" in source else "",
        is_text=_is_text(node),
        is_stub=len(body) == 1 and _raises_unwritten(body[0]),
        is_unfinished=_is_unfinished(node, body),
        checks=_checked(node),
    )


def _run_at_once(statement: ast.stmt) -> Iterator[ast.AST]:
    """The nodes outside function and class bodies."""
    waiting: list[ast.AST] = [statement]
    for node in waiting:
        yield node
        if not isinstance(node, _DEFINITIONS):
            waiting += ast.iter_child_nodes(node)


def _magic(node: ast.AST) -> tuple[str, str]:
    """The name and the arguments, if this is what IPython makes of a `%magic`."""
    match node:
        case ast.Call(
            ast.Attribute(attr="run_line_magic"), [ast.Constant(str(name)), ast.Constant(str(rest))]
        ):
            return name, rest
    return "", ""


def _notebook_run(node: ast.stmt) -> str:
    for magic, arguments in map(_magic, _run_at_once(node)):
        if magic == "run" and (named := _NOTEBOOK.match(arguments)):
            return named[1]
    return ""


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _body(node: ast.stmt) -> list[ast.stmt]:
    """A function's statements, without its docstring."""
    return [s for s in node.body if not _is_text(s)] if isinstance(node, ast.FunctionDef) else []


def _is_unfinished(node: ast.stmt, body: list[ast.stmt]) -> bool:
    match body:
        case [] | [ast.Pass()] | [ast.Return(None | ast.Constant(None))]:
            return isinstance(node, ast.FunctionDef)
    return _raises_unwritten(body[-1])


def _raises_unwritten(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
            return error == "NotImplementedError"
    return False


def _checked(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check")) as call):
            match call.args, call.keywords:
                case _, [ast.keyword("test", ast.Constant(str(name)))]:
                    return name
                case [ast.Name(name)], []:
                    return name
    return ""
