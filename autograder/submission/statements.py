"""Cut a cell into top-level statements, and note the names that each one touches."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

MAX_REPAIRS = 30
MAX_REPAIRED_CELL = 30_000
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CELL_MAGIC = re.compile(r"\A\s*%%(\w+)(.*)")
_RUNS_ITS_BODY = {"time", "capture", "prun", "debug"}
_RUN_FILE = re.compile(r"^%run\s+(?:-i\s+)?(?:\./)?(\w+)(?:\.py)?[ \t]*$", re.MULTILINE)
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_MAGIC = re.compile(r"^\s*(?:[\w., ]+=\s*)?[%!?]|\?\s*$|^\s*(?:>>>|In \[)", re.MULTILINE)
_NEW_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


@dataclass(frozen=True, eq=False)
class Statement:
    source: str
    binds: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()  # globals that it reads, now or when its functions run
    alters: frozenset[str] = frozenset()  # `x[0] = ...`, `x.y = ...`
    calls_on: frozenset[str] = frozenset()  # `x.append(...)`
    is_import: bool = False
    is_definition: bool = False
    is_stub: bool = False
    is_broken: bool = False  # it has a syntax error
    checks: str = ""  # the exercise, if this is a call of `check`


@lru_cache(maxsize=512)  # most cells are the handout's, and the same for everyone
def split_cell(source: str) -> tuple[Statement, ...]:
    """The statements of a code cell. A syntax error spoils only the statement that it is in."""
    if magic := _CELL_MAGIC.match(source):
        return split_cell(source[magic.end() :]) if magic[1] in _RUNS_ITS_BODY else ()
    tree = parse(source)
    if isinstance(tree, Exception) and len(source) <= MAX_REPAIRED_CELL:
        source = _without_magics(source)
        tree = parse(source)
    lines, found = source.split("\n"), {}
    for _ in range(MAX_REPAIRS if len(source) <= MAX_REPAIRED_CELL else 0):
        if not isinstance(tree, SyntaxError):
            break
        start, end = _statement_around(lines, tree)
        found[start, 0] = _broken("\n".join(lines[start:end]))
        lines[start:end] = [""] * (end - start)
        tree = parse("\n".join(lines))
    if isinstance(tree, Exception):
        return (_broken(source),)
    for node in tree.body:
        found[node.lineno - 1, node.col_offset] = _analyse(node, _text_of(node, lines))
    return tuple(found[position] for position in sorted(found))


def written_file(source: str) -> tuple[str, str] | None:
    """The name and the text of the module that a `%%writefile` cell writes."""
    magic = _CELL_MAGIC.match(source)
    if magic and magic[1] in ("writefile", "file") and re.fullmatch(r"\w+\.py", magic[2].strip()):
        return magic[2].strip(), source[magic.end() :]
    return None


def parse(source: str) -> ast.Module | Exception:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except _UNPARSABLE as error:
        return error


def _without_magics(source: str) -> str:
    source = _TIMED.sub(r"\1", _RUN_FILE.sub(r"from \1 import *", textwrap.dedent(source)))
    if not 0 < len(_MAGIC.findall(source)) <= MAX_REPAIRS or not isinstance(
        parse(source), Exception
    ):
        return source
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, seldom needed

    try:
        return str(TransformerManager().transform_cell(source))
    except Exception:  # it promises nothing about broken code
        return source


def _statement_around(lines: list[str], error: SyntaxError) -> tuple[int, int]:
    line = min(error.lineno or 1, len(lines)) - 1
    if opened := re.match(r"expected an indented block .* on line (\d+)", error.msg):
        line = int(opened[1]) - 1
    starts = [i for i, text in enumerate(lines) if _NEW_STATEMENT.match(text)]
    start = max((i for i in starts if i <= line), default=0)
    if lines[line].strip() and not lines[line][0].isspace() and "unmatched" in error.msg:
        start = line
    end = min((i for i in starts if i > line), default=len(lines))
    while start and lines[start - 1].startswith("@"):
        start -= 1
    return start, end


def _broken(source: str) -> Statement:
    names = re.findall(r"^def\s+(\w+)", source, re.MULTILINE)
    return Statement(source, frozenset(names), is_definition=True, is_broken=True)


def _text_of(node: ast.stmt, lines: list[str]) -> str:
    decorators = getattr(node, "decorator_list", None)
    first = decorators[0].lineno if decorators else node.lineno
    own = [line.encode() for line in lines[first - 1 : node.end_lineno]]
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][0 if decorators else node.col_offset :]
    return b"\n".join(own).decode()


def _analyse(node: ast.stmt, source: str) -> Statement:
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(source, "<cell>", "exec")
    except _UNPARSABLE:
        return _broken(source)
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    scopes = top.get_children()
    for scope in scopes:
        scopes += scope.get_children()
        uses |= {s.get_name() for s in scope.get_symbols() if s.is_global()}

    alters, calls_on = set(), set()
    for inner in _run_at_once(node):
        if isinstance(inner, ast.Subscript | ast.Attribute) and not isinstance(inner.ctx, ast.Load):
            alters.add(_root(inner))
        elif isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute):
            calls_on.add(_root(inner.func))
        elif isinstance(inner, ast.alias) and inner.name == "*":
            binds.add("*")
    return Statement(
        source,
        frozenset(binds),
        frozenset(uses),
        frozenset(alters),
        frozenset(calls_on),
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_definition=isinstance(node, _DEFINITIONS),
        is_stub=_is_stub(node),
        checks=_checked(node),
    )


def _run_at_once(statement: ast.stmt) -> Iterator[ast.AST]:
    """The nodes outside function and class bodies."""
    waiting: list[ast.AST] = [statement]
    for node in waiting:
        yield node
        if not isinstance(node, _DEFINITIONS):
            waiting += ast.iter_child_nodes(node)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_stub(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    code = [
        s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))
    ]
    if len(code) != 1 or not isinstance(code[0], ast.Raise):
        return False
    raised = code[0].exc.func if isinstance(code[0].exc, ast.Call) else code[0].exc
    return isinstance(raised, ast.Name) and raised.id == "NotImplementedError"


def _checked(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check")) as call):
            match call.args, call.keywords:
                case _, [ast.keyword("test", ast.Constant(str(name)))]:
                    return name
                case [ast.Name(name)], []:
                    return name
    return ""
