"""Run copies of an answer within a budget that is counted in work, never in seconds.

A unit of work is about a microsecond. Guards written into each copy charge for every turn of a
loop and every call, and stop a value that grows without end.
"""

import ast
import builtins
import copy
import math
import pkgutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from labkit.checking.calling import copy_of, size_of, split
from labkit.checking.cases import Failure, Outcome, Task
from labkit.diagnosis.layers import CACHED, Rebuilder
from labkit.diagnosis.source import LOOPS, AnswerSource, Copy, Definition, Wrappers, called

AMPLE = 400_000  # for one run of code that there is no reason to distrust
AMPLE_ENTRIES = 2_000_000
# Work that no guard sees, such as a slow library's, can't be counted. This much CPU time ends it.
LAST_RESORT_SECONDS = 2.0
_MAKERS = {"zeros", "ones", "full", "empty", "eye", "identity", "ndindex", "indices"}
_COUNTERS = {"arange", "range", "tile", "repeat"}
_SLOW_CALLS = {"logsumexp": 90, "softmax": 15, "log_softmax": 25, "mean": 5, "deepcopy": 20}
_CONTAINERS = (list, dict, set, tuple, str)
_STATE = (list, dict, set)
_CHANGEABLE = (*_STATE, np.ndarray)
MAX_COPIED = 10_000  # entries of a notebook's array. A larger one is made read-only instead.


class Spent(BaseException):
    """The budget is used up."""


class CutOff(BaseException):
    """One run went on too long, or made something too large. `except Exception` can't hide it."""


class Bench:
    def __init__(
        self, task: Task, answer: AnswerSource, seconds: float = LAST_RESORT_SECONDS
    ) -> None:
        self.task, self.answer = task, answer
        self.left = float("inf")  # of the budget
        self.cost = 0.0  # of the last run
        self.largest = 0  # the entries of its largest value
        self.error: BaseException | None = None  # that ended it
        self.hooks: dict[str, Any] = {}  # more names for a copy to use
        self._allowance, self._entries = 0.0, 0
        self._deadline = time.thread_time() + seconds
        self.loops: dict[tuple[str, int], int] = {}  # the turns of each `while` that is running
        self._most_turns = math.inf
        weights = {d.bound: _weight(d, d.node) for d in answer.definitions}
        self._guards = {d: _guards(d, weights) for d in answer.definitions}
        self.copies = {d: Copy(d, guards) for d, guards in self._guards.items()}
        self._code = {d: d.compile(each.text) for d, each in self.copies.items()}
        self._overhead = 20 + 20 * len(task.parts) + sum(weights[d.bound] for d in answer.entries)
        read = [value for each in answer.variables.values() for value in each.values()]
        state = {id(v): v for v in (*read, *answer.layers) if isinstance(v, _STATE)}
        self._overhead += 5 * sum(size_of(v) for v in state.values() if not _is_flat(v))
        self._helpers = {
            "print": lambda *args, **kwargs: None,
            "_np": np,
            "_spend": self._spend,
            "_again": self._again,
            "_turns": self._turns,
            "_kept": self._kept,
            "_count": self._count,
            "_finite": self._finite,
        }

    def wrapped(self, definition: Definition, wrappers: Wrappers) -> CodeType:
        text = Copy(definition, wrappers, self._guards[definition]).text
        self.charge(30 + len(text) / 2)
        return definition.compile(text)

    def charge(self, work: float) -> None:
        self.left -= work
        if self.left < 0 or time.thread_time() > self._deadline:
            raise Spent

    def run(
        self,
        inputs: Mapping[str, Any],
        edited: Mapping[Definition, CodeType] | None = None,
        allowance: float = AMPLE,
        entries: int = AMPLE_ENTRIES,
        turns: float = math.inf,
        after: Mapping[str, Any] | None = None,
        with_caches: bool = True,
    ) -> Outcome:
        """One call, on its own copy of the inputs and of the notebook's variables.

        `turns` is for one run of one `while` loop. `after` is the inputs of a call to make first.
        """
        self.charge(self._overhead)
        self.cost, self.largest, self.error = 0, 0, None
        self._allowance, self._entries = min(allowance, self.left), entries
        self.loops, self._most_turns = {}, turns
        try:
            code = {**self._code, **edited} if edited else self._code
            notebook = _Notebook(self.answer, code, self._helpers | self.hooks, with_caches)
            functions = list(map(notebook, self.answer.functions))
            if after is not None:
                self._call(functions, after)
            outcome = Outcome(*split(self.task, self._finite(self._call(functions, inputs))))
        except CutOff as error:
            self.error, outcome = error, Outcome(failure=Failure("stopped", ""))
        except (Exception, SystemExit) as error:
            self.error, outcome = error, Outcome(failure=Failure("raised", ""))
        self.charge(self.cost)
        return outcome

    def _call(self, functions: list[Callable[..., Any]], inputs: Mapping[str, Any]) -> Any:
        arguments = [_fresh(value) for value in inputs.values()]
        if self.task.driver:
            return pkgutil.resolve_name(self.task.driver)(*functions, *arguments)
        return functions[0](*arguments)

    def _spend(self, work: float, value: Any = True) -> Any:
        self.cost += work
        if self.cost > self._allowance:
            raise CutOff("turns")
        return value

    def _again(self, work: float, loop: tuple[str, int], goes_on: Any) -> Any:
        turns = self.loops[loop] = self.loops.get(loop, 0) + 1
        while next(reversed(self.loops)) != loop:  # those inside it have ended
            self.loops.popitem()
        if turns > self._most_turns:
            raise CutOff("turns")
        if not (goes_on := bool(goes_on)):
            del self.loops[loop]
        return self._spend(work, goes_on)

    def _turns(self, work: float, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.cost += work
            if self.cost > self._allowance:
                raise CutOff("turns")
            yield item

    def _kept(self, value: Any) -> Any:
        if type(value) is np.ndarray:
            size = value.size
        elif isinstance(value, _CONTAINERS):
            size = len(value)
        else:
            size = value.bit_length() if type(value) is int else 0
        if size > 100:
            self.cost += size / 100
            self._note(size)
        return value

    def _count(self, value: Any) -> Any:
        """Pass on a size, a shape or a power, unless it is huge."""
        if isinstance(value, int | np.integer):
            self._note(abs(int(value)))
        elif isinstance(value, tuple | list) or getattr(value, "ndim", 0) == 1:
            self._note(math.prod(int(n) for n in value[:64] if isinstance(n, int | np.integer)))
        return value

    def _finite(self, value: Any) -> Any:
        """Pass on a list, unless numpy would make a huge array of it, as when it holds itself."""
        if type(value) in (list, tuple, dict):
            parts = value.values() if type(value) is dict else value
            for part in [value] if type(value) is list else parts:
                if _size_as_array(part) > AMPLE_ENTRIES:
                    raise CutOff("size")
        return value

    def _note(self, size: int) -> None:
        if size > self._entries:
            raise CutOff("size")
        self.largest = max(self.largest, size)


def _size_as_array(value: Any) -> int:
    size = 1
    for _ in range(64):  # the most axes that an array has
        if type(value) not in (list, tuple) or not value:
            break
        size, value = size * len(value), value[0]
    return size


def _fresh(value: Any) -> Any:
    """`copy_of`, but quick on a dict or a list of arrays."""
    if type(value) is np.ndarray:
        return value.copy()
    if type(value) is dict:
        return {key: _fresh(item) for key, item in value.items()}
    if type(value) is list:
        return [_fresh(item) for item in value]
    return value if type(value) in (int, float, str) else copy_of(value)


class _Notebook(Rebuilder):
    """The answer built afresh around this code, with its own copy of all that it could change."""

    def __init__(
        self,
        answer: AnswerSource,
        code: Mapping[Definition, CodeType],
        helpers: dict[str, Any],
        with_caches: bool,
    ) -> None:
        super().__init__()
        self.answer, self.code, self.helpers, self.with_caches = answer, code, helpers, with_caches
        self.scopes: dict[int, dict[str, Any]] = {}

    def _layer(self, value: Any) -> Any:
        if isinstance(value, CACHED) and not self.with_caches:
            return self(value.__wrapped__)
        return super()._layer(value)

    def function(self, function: FunctionType) -> Any:
        answer = self.answer
        if not (definition := answer.sources.get(function)):
            return self(answer.skipped[function]) if function in answer.skipped else function
        key = id(function if function.__closure__ else function.__globals__)
        scope = self.scopes[key] = self.scopes.get(key) or dict(self.helpers)
        for name, value in answer.variables[function].items():
            if name not in scope:
                scope[name] = self(value) if isinstance(value, _CHANGEABLE) else value
        defined: dict[str, Any] = {}
        exec(self.code[definition], scope, defined)
        new = self.made[id(function)] = defined[definition.bound]
        for name, value in answer.links[function].items():
            scope[name] = self(value)
        for name, value in vars(function).items():
            setattr(new, name, self(value))
        return new

    def data(self, value: Any) -> Any:
        if isinstance(value, _STATE):
            return value.copy() if _is_flat(value) else copy.deepcopy(value)
        if isinstance(value, np.ndarray):
            if value.size <= MAX_COPIED:
                return value.copy()
            value = value.view()
            value.flags.writeable = False
        return value


def _is_flat(value: Any) -> bool:
    """A list such as a decorator's timings. However long it has grown, it is quick to copy."""
    return type(value) is list and all(type(v) in (float, int, str) for v in value[:9] + value[-9:])


def _guards(definition: Definition, functions: Mapping[str, float]) -> Wrappers:
    guards: dict[ast.AST, list[tuple[str, str]]] = defaultdict(list)
    nested = [node for node in definition.nodes[1:] if isinstance(node, ast.FunctionDef)]
    weights = {**functions, **{node.name: _weight(definition, node) for node in nested}}
    is_recursive = bool(nested) or definition.bound in definition.uses

    def guard(node: ast.AST, start: str) -> None:
        node = node.value if isinstance(node, ast.Starred) else node
        if not isinstance(node, ast.GeneratorExp | ast.Constant) or start.startswith("_again"):
            guards[node].append((f"({start}(", ")))"))

    for node in definition.nodes:
        repeats = is_recursive or any(isinstance(n, LOOPS) for n in definition.above(node))
        match node:
            case ast.For(iter=items):
                guard(items, f"_turns({_weight(definition, node)}, ")
            case ast.While(test=test):
                guard(
                    test,
                    f"_again({_weight(definition, node)}, {definition.filename, node.lineno}, ",
                )
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                for clause in node.generators:
                    guard(clause.iter, f"_turns({_weight(definition, node)}, ")
            case ast.Assign(value=value) | ast.AugAssign(value=value) if repeats:
                guard(value, "_kept(")
            case ast.Call(ast.Name(name) as function) if name in weights:
                guard(function, f"_spend({weights[name]}, ")
            case ast.Call(args=[first, *_]) if called(node) in _MAKERS:
                guard(first, "_count(")
            case ast.Call(args=arguments) if called(node) in _COUNTERS:
                is_loop = isinstance(definition.parents[node], LOOPS) and called(node) == "range"
                for argument in () if is_loop else arguments:
                    guard(argument, "_count(")
            case ast.Call(args=[first]) if called(node) == "extend":
                guard(first, "_kept(")
            case ast.BinOp(ast.List(), ast.Mult(), size) | ast.BinOp(_, ast.Pow(), size):
                guard(size, "_count(")
            case ast.Call(ast.Attribute(ast.Name("np" | "numpy")), [ast.Name() as first, *_]):
                guard(first, "_finite(")
    return guards


def _weight(definition: Definition, node: ast.AST) -> float:
    """The work of one turn of a loop, or one call of a function, without its inner loops."""
    work, waiting = 0.3, list(definition.children[node])
    for inner in waiting:
        if isinstance(inner, ast.Call):
            is_builtin = isinstance(inner.func, ast.Name) and hasattr(builtins, inner.func.id)
            work += _SLOW_CALLS.get(called(inner), 0.4 if is_builtin else 2.5)
        elif isinstance(inner, ast.Subscript | ast.BinOp | ast.Slice | ast.Assign | ast.AugAssign):
            work += 0.3
        if not isinstance(inner, (*LOOPS, ast.FunctionDef)):
            waiting += definition.children[inner]
    return round(work, 1)
