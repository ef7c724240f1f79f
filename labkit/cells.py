"""The notebook's code cells as they were handed out: what each needs, and what each makes."""

import ast
import contextlib
import gzip
import json
import re
import symtable
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from labkit import files

CELLS_FILE = "cells.json.gz"
FORMAT = 1
ALIKE = 0.75  # the share of its words that an edited cell has in common with the original


class HandedOutCell(NamedTuple):
    place: str  # how to find it: "the cell under “Training” that begins `...`"
    makes: list[str]  # its variables and functions
    uses: dict[str, int]  # for each name that it takes from an earlier cell, that cell's number
    needs: list[str]  # the exercises that it runs on, itself or through those cells
    exercise: str = ""  # the function that you write in it
    code: str = ""  # if it is an experiment
    outputs: list[dict[str, Any]] | None = None  # what it shows on the reference's functions


def pack_cells(cells: Sequence[HandedOutCell]) -> bytes:
    text = json.dumps({"format": FORMAT, "cells": [cell._asdict() for cell in cells]})
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def handed_out() -> list[HandedOutCell]:
    """In order. There are none in a labkit that didn't come with a lab."""
    path = files.DATA / CELLS_FILE
    return read_cells(path) if path.is_file() else []


@cache
def read_cells(path: Path) -> list[HandedOutCell]:
    packed = json.loads(gzip.decompress(path.read_bytes()))
    if packed["format"] > FORMAT:
        raise ValueError(f"{path} was made by a newer nlplab. Unzip the whole lab again.")
    cells = [HandedOutCell(**cell) for cell in packed["cells"]]
    # Here and not at the release, since each version of Python lays code out in its own way.
    for number, cell in enumerate(cells):
        with contextlib.suppress(SyntaxError):
            cells[number] = cell._replace(code=code_of(ast.parse(cell.code)))
    return cells


def code_of(tree: ast.Module) -> str:
    """A cell's code without comments, and without the import that every cell starts with."""
    return "\n".join(line for line in map(ast.unparse, tree.body) if line != "import labkit")


def experiment_like(code: str) -> HandedOutCell | None:
    """The experiment that this code is, perhaps with a few changes."""
    matcher, best, found = SequenceMatcher(b=_words(code), autojunk=False), ALIKE, None
    for cell in handed_out():
        if cell.code == code:
            return cell if code else None
        matcher.set_seq1(_words(cell.code))
        if cell.code and matcher.quick_ratio() > best and (ratio := matcher.ratio()) > best:
            best, found = ratio, cell
    return found


def _words(code: str) -> list[str]:
    """All but the text in quotes, where a sentence of your own can be of any length."""
    return re.findall(r"\w+", re.sub(r"'[^'\n]*'|\"[^\"\n]*\"", "", code))


def names_in(tree: ast.Module) -> tuple[set[str], set[str]]:
    """The names that a cell takes from other cells, and those that it makes."""
    used: set[str] = set()
    made: set[str] = set()
    for statement in tree.body:
        scope = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
        own = {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
        read = set(_globals_read(scope)) - own
        if isinstance(statement, ast.Assign):  # as in `total = total + 1`
            read |= _plain_names(statement.targets) & _plain_names([statement.value])
        elif isinstance(statement, ast.AugAssign):
            read |= _plain_names([statement.target])
        used |= read - made
        made |= own
    return used, made


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global())
    for inner in scope.get_children():
        yield from _globals_read(inner)


def _plain_names(trees: Iterable[ast.AST]) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
