"""The process that runs student code. It gets source and inputs, and sends back plain data.

Nothing that it says is trusted, and the only expected values that it sees are the public ones, for
diagnosis.
"""

import ast
import contextlib
import io
import linecache
import sys
import types
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from autograder.sandbox import notebook_habits
from autograder.sandbox.messages import call_request, next_message, pack, question, unpack, unseal
from labkit.checking.calling import Printed, call, describe_error
from labkit.checking.cases import Outcome, Part, Suite, Task
from labkit.checking.shortcut import call_derived

_NO_ARGUMENTS = ast.arguments([], [], None, [], [], None, [])


class _Annotations(ast.NodeTransformer):
    """Annotations are evaluated, since a decorator may read them, but one that fails is its text.

    A missing `import typing` isn't worth a point.
    """

    def generic_visit(self, node: Any) -> ast.AST:
        if isinstance(node, ast.expr):  # most of the tree, and it holds no annotation
            return node
        super().generic_visit(node)
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                place = {name: getattr(annotation, name) for name in annotation._attributes}
                text = ast.Constant(ast.unparse(annotation), **place)
                value = ast.Lambda(
                    _NO_ARGUMENTS, ast.Tuple([annotation], ast.Load(), **place), **place
                )
                guard = ast.Name("__annotation__", ast.Load(), **place)
                setattr(node, field, ast.Call(guard, [value, text], [], **place))
        return node


def _annotation(evaluate: Callable[[], tuple[object]], text: str) -> object:
    try:
        return evaluate()[0]
    except Exception:
        return text


@cache  # each exercise starts afresh, and so runs many of the same statements
def _compiled(source: str, is_lenient: bool) -> types.CodeType:
    name = f"<cell {len(linecache.cache)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    code: Any = _Annotations().visit(ast.parse(source, name)) if is_lenient else source
    return compile(code, name, "exec")


def _execute(source: str, namespace: dict[str, Any]) -> None:
    """A lone function is first tried as it stands, which takes a third of the time."""
    if source.startswith("def ") and source.count("def ") == 1 and "class " not in source:
        with contextlib.suppress(Exception):
            return exec(_compiled(source, False), namespace)
    return exec(_compiled(source, ":" in source), namespace)


class Child:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self.requests, self.replies = requests, replies
        self.namespace: dict[str, Any] = {}
        self.stand_ins: list[str] = []
        self.foreseen: dict[str, str] = {}  # the stand-ins' likely replies, sealed
        self.folder = str(Path.cwd())

    def serve(self) -> None:
        while message := next_message(self.requests):
            request = unpack(message)
            getattr(self, request.pop("do"))(**request)

    def reset(self, stand_ins: list[str]) -> None:
        """Start an empty notebook, in which the grader answers for the functions named."""
        notebook_habits.start_afresh()
        sys.modules["__main__"] = module = types.ModuleType("__main__")
        self.namespace, self.stand_ins, self.foreseen = vars(module), stand_ins, {}
        self.namespace["__annotation__"] = _annotation
        self._install_stand_ins(self.namespace)

    def run(self, sources: list[str]) -> None:
        """Run top-level statements until one fails, and report its error."""
        failure = None
        for source in sources:
            try:
                _execute(source, self.namespace)
            except BaseException as error:
                failure = describe_error(error)
            self._install_stand_ins(self.namespace)
            if failure:
                break
        self._send(pack({"failure": failure}))

    def call(
        self,
        task: dict[str, Any],
        inputs: list[dict[str, Any]],
        is_derived: bool,
        foreseen: dict[str, str],
    ) -> None:
        """Send one outcome for each case, as soon as it is known."""
        wanted, self.foreseen = Task.from_data(task), foreseen
        functions = self._functions(wanted)
        missing = [
            name for name, f in zip(wanted.functions, functions, strict=True) if not callable(f)
        ]
        unread = Printed(lines=0)
        for case in inputs:
            if missing:
                error = TypeError(f"{missing[0]} is not a function")
                outcome = Outcome(failure=describe_error(error))
            else:
                caller = call_derived if is_derived and case is inputs[0] else call
                with contextlib.redirect_stdout(unread), contextlib.redirect_stderr(unread):
                    outcome = caller(wanted, functions, case)
            self._send(pack({name: value for name, value in vars(outcome).items() if value}))

    def diagnose(self, suite: dict[str, Any], named: bool) -> None:
        """Report findings on the public cases. This process is never used again."""
        from labkit.diagnosis.diagnose import diagnose

        public = Suite.from_data(suite)
        self._send(pack({"findings": diagnose(public, self._functions(public.task), named)}))

    def _functions(self, task: Task) -> list[Any]:
        for module in list(sys.modules.values()) if self.stand_ins else ():
            own = getattr(module, "__dict__", {})  # a helper file looks its names up in itself
            if str(own.get("__file__")).startswith(self.folder):
                self._install_stand_ins(own)
        return [self.namespace.get(name) for name in task.functions]

    def _install_stand_ins(self, namespace: dict[str, Any]) -> None:
        for name in self.stand_ins:
            if not hasattr(namespace.get(name), "is_stand_in"):
                namespace[name] = self._stand_in(name, namespace.get(name))

    def _stand_in(self, name: str, own: Any) -> Callable[..., Any]:
        def ask(*args: Any, **kwargs: Any) -> Any:
            try:
                asked = question(name, args, kwargs)
            except (TypeError, ValueError):  # such as a lambda, which can't be sent
                return own(*args, **kwargs)
            reply = unpack(unseal(self.foreseen, asked) or self._ask(asked))
            if "error" in reply:
                raise ValueError(f"{name} can't use these arguments: {reply['error']}")
            if "value" not in reply:
                return own(*args, **kwargs)
            return reply["value"]

        vars(ask)["is_stand_in"] = True
        return ask

    def _ask(self, asked: bytes) -> bytes:
        self._send(asked)
        return next_message(self.requests)

    def _send(self, message: bytes) -> None:
        self.replies.write(message)
        self.replies.flush()


def warm_up() -> None:
    """Serve a made-up student, so that each fork finds done what Python does only on first use."""
    task = Task("f", [Part("x")], ["f"], driver="operator:call")
    source = "def f(x: np.ndarray):\n    return np.nan_to_num(np.unique(x)).sum()"
    requests = [
        pack({"do": "reset", "stand_ins": []}),
        pack({"do": "run", "sources": ["import numpy as np", source]}),
        call_request(task, [{"x": np.ones(2)}], True, {}),
    ]
    Child(io.BytesIO(10 * b"".join(requests)), io.BytesIO()).serve()
