"""Compare the values on the way to a wrong result with those on the way to the right one."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from labkit.checking.cases import Case, Part
from labkit.checking.compare import is_right, wrong_entries
from labkit.checking.explain import first_entry
from labkit.diagnosis.attempt import FailedAttempt
from labkit.diagnosis.finding import Finding
from labkit.diagnosis.source import LOOPS, Definition, called
from labkit.diagnosis.watch import Series, ValueWatch, stacked

_BLOCKS = (ast.For, ast.While, ast.If)
View = Callable[[np.ndarray], np.ndarray]
# The orders in which a loop may go through what the right answer computes at once.
VIEWS: list[View] = [
    lambda x: x,
    lambda x: x.T,
    lambda x: x[::-1],
    lambda x: x.T[::-1],
    lambda x: x[1:],
    lambda x: x.T[1:],
    lambda x: x[:-1],
    lambda x: x[:-1][::-1],
    lambda x: x.swapaxes(-1, max(-2, -x.ndim)),
]


class Values:
    """`right` holds each of the right answer's values, on each sample case."""

    def __init__(self, attempt: FailedAttempt) -> None:
        self.attempt, self.watch = attempt, ValueWatch(attempt.bench)
        self.samples: list[int] = attempt.evidence.get("samples", [])
        self.right: list[list[np.ndarray]] = attempt.evidence.get("values", [])
        # One case serves to sift: the first that is wrong.
        wrong = [n for n, index in enumerate(self.samples) if attempt.wrong.get(index)]
        self.first = wrong[0] if wrong else None
        self._series: dict[int, Series] = {}

    def series(self, index: int) -> Series:
        if index not in self._series:
            inputs = self.attempt.cases[index].inputs
            self._series[index] = self.watch.record(inputs, **self.attempt.limits(index))
        return self._series[index]

    @cached_property
    def _yours(self) -> dict[ast.AST, np.ndarray]:
        series = {} if self.first is None else self.series(self.samples[self.first])
        self.attempt.bench.charge(15 * len(series))
        arrays = {node: stacked(values) for node, values in series.items()}
        return {node: array for node, array in arrays.items() if array is not None}

    @cached_property
    def _by_size(self) -> dict[int, list[tuple[int, View, np.ndarray]]]:
        found, seen = defaultdict(list), set()
        for number, values in enumerate(self.right):
            for view in VIEWS:
                array = view(np.atleast_1d(values[self.first or 0]))
                if (key := (array.shape, array.tobytes())) not in seen:
                    seen.add(key)
                    found[array.size].append((number, view, array))
        return found

    @cached_property
    def sound(self) -> set[ast.AST]:
        """The expressions whose values the right answer has too."""
        tables = {n: np.array([a.ravel() for *_, a in some]) for n, some in self._by_size.items()}
        found = set()
        for node, array in self._yours.items():
            rows = array.reshape(len(array), -1)
            # An inner loop sees one value several times running.
            changes = rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))]
            for flat in (rows.ravel(), changes.ravel())[: 1 + (len(changes) < len(rows))]:
                if (table := tables.get(flat.size)) is not None:
                    near = (abs(table - flat) <= 1e-6 * abs(flat) + 1e-12) | (table == flat)
                    if near.all(axis=1).any():
                        found.add(node)
        return found

    def is_inside_sound(self, node: ast.AST, home: Definition) -> bool:
        return any(
            outer in self.sound and self._yours[outer].dtype.kind == "f"
            for outer in home.above(node)
            if isinstance(outer, ast.Call | ast.BinOp)  # a wrong index still reads a sound value
        )

    def first_wrong(self) -> Iterator[Finding]:
        """The first value such that, given the right one, the rest of the code works."""
        if self.first is None:
            return
        wrong = self.attempt.wrong_parts([i for i in self.samples if i in self.attempt.wrong])
        mends_first = None
        for node, array in self._yours.items():
            if node in self.sound or isinstance(node, ast.Constant | ast.List | ast.Tuple):
                continue
            for number, view, right in self._by_size.get(array.size, ()):
                if len(array) == 1 and right.squeeze().shape != array.squeeze().shape:
                    continue
                if right.dtype.kind != array.dtype.kind and right.dtype.kind == "f":
                    continue
                mended = self._mended(node, number, view)
                names = [part.name for part in wrong if part.name in mended]
                if len(names) == len(wrong):
                    yield from self._finding(node, "")
                    return
                # Of two mistakes, the one behind the first wrong output comes first.
                if wrong[0].name in names:
                    mends_first = mends_first or node
        if mends_first:
            yield from self._finding(mends_first, wrong[0].name)

    def _wrong_output(self, sample: int) -> tuple[Part, Case, Any]:
        """The first wrong part on this sample case, and what the answer gave for it."""
        attempt, index = self.attempt, self.samples[sample]
        part = attempt.wrong[index][0]
        return part, attempt.cases[index], attempt.outcomes[index].values.get(part.name)

    def first_wrong_entry(self) -> Iterator[Finding]:
        """The statement that stores the first wrong number of an array, if others fill it too."""
        if self.first is None:
            return
        part, case, yours = self._wrong_output(self.first)
        if part.kind != "values" or yours is None or yours.shape != case.expected[part.name].shape:
            return
        number = yours[first_entry(part, wrong_entries(part, case, yours))] if yours.ndim else 0
        for node, array in self._yours.items() if number % 1 > 0 else ():
            home = self.watch.homes[node]
            match statement := home.parents[node]:
                case ast.Assign([ast.Subscript()]) | ast.Call(ast.Attribute(attr="append")):
                    if (array == number).any() and node is home.children[statement][-1]:
                        yield home.finding("first_entry", statement.lineno, output=part.name)

    def first_wrong_shape(self) -> Iterator[Finding]:
        """The first statement that makes an array of the wrong shape that is returned."""
        if self.first is None:
            return
        part, case, yours = self._wrong_output(self.first)
        if part.kind == "text" or yours is None or yours.shape == case.expected[part.name].shape:
            return
        for node, array in self._yours.items():
            home, is_same = self.watch.homes[node], array.shape[1:] == yours.shape
            is_made = isinstance(node, ast.Call | ast.BinOp) and node not in self.sound
            if is_same and is_made and yours.ndim:
                facts = {"output": part.name, "quote": home.quote(node)}
                yield home.finding("first_shape", home.statement_of(node).lineno, **facts)

    def first_strange(self) -> Iterator[Finding]:
        """The line at which its values part company with the right answer's."""
        agrees = False
        for node, array in self._yours.items():
            home, is_computed = self.watch.homes[node], not isinstance(node, ast.Subscript)
            if isinstance(node, ast.Constant | ast.UnaryOp | ast.Attribute):
                continue
            if array.dtype.kind != "f" or (array.size > 1 and (array == array.flat[0]).all()):
                continue
            if node in self.sound:
                is_given = isinstance(node, ast.Name) and not any(_writers(node, home))
                agrees |= is_computed and not is_given
            elif isinstance(node, ast.Name):  # it was changed in place, on some earlier line
                return
            elif isinstance(home.parents[node], ast.stmt | ast.Dict):
                # A loop's values are often sound, though the right answer has none like them.
                if agrees and len(array) == 1:
                    yield home.finding("first_strange", home.statement_of(node).lineno)
                return

    def _mended(self, node: ast.AST, number: int, view: View) -> set[str]:
        """The parts that are right on every sample case, given this value. None may get worse."""
        attempt, mended = self.attempt, {part.name for part in self.attempt.task.parts}
        for position in sorted(range(len(self.samples)), key=lambda n: n != self.first):
            index = self.samples[position]
            case, right = attempt.cases[index], view(np.atleast_1d(self.right[number][position]))
            yours = stacked(self.series(index).get(node, [None]))
            if yours is None or yours.size != right.size or index not in attempt.wrong:
                return set()
            values = right.reshape(yours.shape)
            outcome = self.watch.substituting(node, values, case.inputs, **attempt.limits(index))
            wrong = [part for part in attempt.task.parts if not is_right(part, case, outcome)]
            mended -= {part.name for part in wrong}
            was_wrong = attempt.wrong[index]
            if any(part not in was_wrong for part in wrong) or (was_wrong and wrong == was_wrong):
                return set()
        return mended

    def _finding(self, node: Any, output: str) -> Iterator[Finding]:
        home = self.watch.homes[node]
        steps = self._suspects(node, home) or {home.statement_of(node)}
        lines = {step.lineno for step in steps}
        # A loop or a test decides which of those steps are taken, so it is as much in doubt.
        heads = {n.lineno for s in steps for n in home.above(s) if isinstance(n, _BLOCKS)}
        body = {home.statement_of(n).lineno for n in self._yours if self.watch.homes[n] is home}
        first, last = min(lines | heads), max(lines)
        if _is_returned(node, home) and home in self.attempt.answer.entries:
            # Nothing is left for the rest of the code to get right.
            if any(line < first for line in body) and 2 * len(lines) <= len(body) + 1:
                span = [home.number(first), home.number(last)]
                yield home.finding("last_steps", first, numbers=span)
        else:
            # It may be a sound value that is used in the wrong place.
            used = min((use.lineno for use in _uses_of(node, home)), default=node.lineno)
            first, last = min(first, node.lineno), max(last, used)
            span, quote = [home.number(first), home.number(last)], home.quote(node)
            yield home.finding("wrong_value", node.lineno, output=output, quote=quote, numbers=span)

    def _suspects(self, start: Any, home: Definition) -> set[ast.stmt]:
        """The statements that work this value out from values that are sound."""
        steps, waiting = set(), [start]
        for node in waiting:
            if node in self.sound or _is_size(node):
                continue
            if not isinstance(node, ast.Name):
                steps |= {home.statement_of(node)} if node is start else set()
                waiting += [child for child in home.children[node] if child not in waiting]
                continue
            for writer, value, is_whole in _writers(node, home):
                # Merely picking out a sound value doesn't show that it is the one to pick.
                is_sound = value in self.sound and isinstance(value, ast.Call | ast.BinOp)
                if not (is_whole and (is_sound or _is_size(value))):
                    steps.add(writer)
                    waiting += [value] if value not in waiting else []
        return steps

    def is_sound_step(self, statement: ast.stmt) -> bool:
        """Whether it names a value that the right answer has too, laid out in the same way."""
        match statement:
            case ast.Assign([ast.Name() | ast.Tuple()], value):
                return all(map(self._is_exact, getattr(value, "elts", [value])))
        return False

    def _is_exact(self, node: ast.AST) -> bool:
        if node not in self.sound or np.ptp(yours := self._yours[node].squeeze()) == 0:
            return False
        rights = (values[self.first or 0].squeeze() for values in self.right)
        return any(right.shape == yours.shape and np.allclose(right, yours) for right in rights)


def _is_returned(node: ast.AST, home: Definition) -> bool:
    """Whether it is the result or a variable in it, at most turned into another type."""
    parent = home.parents[node]
    if called(parent) in ("float", "int", "array", "asarray", "list", "tuple"):
        return _is_returned(parent, home)
    if isinstance(parent, ast.Tuple | ast.Dict) and not isinstance(node, ast.BinOp):
        return _is_returned(parent, home)
    return isinstance(parent, ast.Return) or (home.is_lambda and parent is home.nodes[1])


def _uses_of(node: ast.AST, home: Definition) -> list[ast.Name]:
    """Where later lines read the variables that this node's statement sets."""
    statement = home.statement_of(node)
    if not isinstance(statement, ast.Assign):
        return []
    names = [name for target in statement.targets for name in _roots(target)]
    later = [n for n in home.nodes if n.lineno > (statement.end_lineno or 0)]
    return [n for n in later if isinstance(n, ast.Name) and n.id in names]


def neighbours(node: ast.AST, home: Definition) -> set[ast.stmt]:
    """Its statement, and those that its values come straight from or go straight to."""
    names = [n for n in home.within(node) if isinstance(n, ast.Name)]
    before = {writer for name in names for writer, _, _ in _writers(name, home)}
    return before.union(map(home.statement_of, _uses_of(node, home))) | {home.statement_of(node)}


def _is_size(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="shape") | ast.Subscript(ast.Attribute(attr="shape")):
            return True
        case ast.Tuple(items):
            return all(map(_is_size, items))
    return called(node) == "len"


def _writers(name: ast.Name, home: Definition) -> Iterator[tuple[Any, ast.AST, bool]]:
    """Statements that may have set a variable, their values, and whether they set all of it."""
    loops = [node for node in home.above(name) if isinstance(node, LOOPS)]
    last = loops[-1].end_lineno if loops else home.statement_of(name).lineno - 1
    for node in home.nodes:
        match node:
            case ast.Assign(targets, value):
                is_whole = not isinstance(targets[0], ast.Subscript)
            case ast.AugAssign(target, _, value):
                targets, is_whole = [target], False
            case ast.For(target, value):
                targets, is_whole = [target], True
            case ast.Expr(ast.Call(function, arguments) as value) if called(value) != "print":
                targets, is_whole = [function, *arguments[:1]], False
            case _:
                continue
        if node.lineno <= last and any(name.id in _roots(target) for target in targets):
            yield node, value, is_whole


def _roots(target: ast.AST) -> list[str]:
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    if isinstance(target, ast.Tuple):
        return [name for item in target.elts for name in _roots(item)]
    return [target.id] if isinstance(target, ast.Name) else []
