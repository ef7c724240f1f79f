"""Which of a notebook's cells are code, once changed types and split functions are put right."""

import builtins
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from autograder.notebooks import Cell
from autograder.submission.handout import Handout
from autograder.submission.splitting import parse, split_cell
from autograder.submission.statements import ANY_NAME, UNPARSABLE, Statement

MAX_PIECES = 5
MAX_RAW = 1000  # characters. A longer raw cell is taken for code only if it has a function.
_STARTS_INDENTED = re.compile(r"(?>[ \t]*+(?:#.*)?\n)*+[ \t]+[^\s#]")


def code_of(
    cells: Sequence[Cell], handout: Handout, beside: Mapping[str, bytes]
) -> tuple[dict[int, str], list[str]]:
    """The code by the index of its cell, and the repairs that it took."""
    code = {index: cell.source for index, cell in enumerate(cells) if cell.kind == "code"}
    parked = {
        index: source for index, cell in enumerate(cells) if (source := _parked(cell, handout))
    }
    repairs = []
    if parked:
        live = [statement for source in code.values() for statement in split_cell(source)]
        defined = _defined(live, beside)
        waiting = [statement for source in parked.values() for statement in split_cell(source)]
        wanted = set(handout.stubs).union(*(statement.uses for statement in [*live, *waiting]))
    for index, source in parked.items():
        # Parked code counts only where nothing else defines the name.
        statements = split_cell(source)
        kept = [s for s in statements if defined.isdisjoint(_changed_by(s))]
        names = _bound_by(kept)
        if _was_code(cells[index], handout):
            is_run = bool(kept)
        else:
            is_run = not names.isdisjoint(wanted if cells[index].kind == "raw" else handout.stubs)
        if is_run:
            is_whole = len(kept) == len(statements)
            code[index] = source if is_whole else "\n".join(s.source for s in kept)
            repairs.append(f"cell {index + 1} is {cells[index].kind}, and was run as code")
    return _rejoined(dict(sorted(code.items())), repairs), repairs


def _was_code(cell: Cell, handout: Handout) -> bool:
    place = handout.place_of(cell)
    return place is not None and handout.cells[place].kind == "code"


def _parked(cell: Cell, handout: Handout) -> str:
    """What may be code in a cell of another type."""
    if cell.kind == "code":
        return ""
    is_short = len(cell.source) < MAX_RAW or "def " in cell.source
    if (cell.kind == "raw" and is_short) or _was_code(cell, handout):
        return cell.source
    # In prose, what stands between fences is only quoted.
    source = "".join(cell.source.split("```")[::2])
    return source if "def " in source else ""


def _defined(live: list[Statement], beside: Mapping[str, bytes]) -> set[str]:
    """The names that have a meaning without any parked code."""
    names = _bound_by(live) | set(vars(builtins))
    if ANY_NAME in names:  # as after `%run` or `import *`
        run = " ".join(statement.source for statement in live if ANY_NAME in statement.binds)
        for name, data in beside.items():
            if (path := PurePosixPath(name)).suffix in (".py", ".ipynb") and path.stem in run:
                names.update(name.decode() for name in re.findall(rb"def +(\w+)", data))
    return names - {ANY_NAME}


def _bound_by(statements: Iterable[Statement]) -> set[str]:
    return {name for s in statements if not s.is_stub and not s.is_broken for name in s.binds}


def _changed_by(statement: Statement) -> frozenset[str]:
    return statement.binds or statement.alters | statement.calls_on


def _rejoined(code: dict[int, str], repairs: list[str]) -> dict[int, str]:
    """Put a function that was split over several cells together again."""
    joined, waiting = {}, list(code)
    while waiting:
        index, *rest = waiting[:MAX_PIECES]
        joined[index], count = code[index], 0
        if rest and (_STARTS_INDENTED.match(code[rest[0]]) or _is_unfinished(code[index])):
            count = _pieces_after(code[index], [code[i] for i in rest])
        if count:
            joined[index] = "\n".join(code[i] for i in waiting[: count + 1])
            repairs.append(f"cells {index + 1} to {rest[count - 1] + 1} were joined")
        del waiting[: count + 1]
    return joined


def _is_unfinished(source: str) -> bool:
    return any(statement.is_broken for statement in split_cell(source))


def _pieces_after(first: str, rest: list[str]) -> int:
    """How many of the following cells make sense only as the rest of the first."""
    best, whole = 0, first
    for count, piece in enumerate(rest, start=1):
        was_open = isinstance(parse(whole), Exception)
        is_whole = not isinstance(parse(piece), Exception) and "def " in piece
        if is_whole or not (was_open or _STARTS_INDENTED.match(piece)):
            break
        whole += "\n" + piece
        if not isinstance(parse(whole), Exception) and (was_open or not _stands_alone(piece)):
            best = count
    return best


def _stands_alone(piece: str) -> bool:
    try:
        compile(textwrap.dedent(piece), "<cell>", "exec", dont_inherit=True)
    except UNPARSABLE:
        return False  # such as a `return` outside any function
    return True
