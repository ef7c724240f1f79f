"""Make a bare process feel enough like a notebook that harmless habits cost nothing."""

import builtins
import importlib.abc
import importlib.machinery
import os
import re
import shlex
import sys
import types
from pathlib import Path
from typing import Any

import labkit.files
from autograder.sandbox.limits import HIDDEN_PACKAGES, kit_data


class _Shell:
    """What `get_ipython()` returns. Only the magics on which an answer can depend do anything."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.environment = scratch, dict(os.environ)
        self.encoded_environment = dict(_encoded_environment())

    def __getattr__(self, name: str) -> Any:
        return _nothing

    @property
    def user_ns(self) -> dict[str, Any]:
        return vars(sys.modules["__main__"])

    def getoutput(self, command: str) -> None:
        raise OSError("the grader runs no shell commands")

    def run_line_magic(self, name: str, line: str) -> object:
        line = re.sub(r"\$?\{(\w+)\}|\$(\w+)", self._value, line).strip()
        match name:
            case "cd" if (folder := self._find(_words(line)[0])) and folder.is_dir():
                os.chdir(folder)
            case "pwd":
                return str(Path.cwd())
            case "env" | "set_env":
                variable, *value = re.split("=" if "=" in line else " ", line, maxsplit=1)
                if not value:
                    return os.environ.get(variable) if variable else dict(os.environ)
                os.environ[variable.strip()] = value[0].strip()
            case "run":
                self._run(_words(line)[0], is_shared="-i" in line.split())
            case "store" if line.startswith("-r"):
                raise OSError("what %store kept is on the student's own computer")
        return None

    def _value(self, variable: re.Match[str]) -> str:
        return str(self.user_ns.get(variable[1] or variable[2], variable[0]))

    def _find(self, name: str) -> Path | None:
        """The longest ending of the path that is here: its start is the student's own computer."""
        parts = name.split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        paths = [(top / end).resolve() for end in endings for top in (Path.cwd(), self.scratch)]
        return next((p for p in paths if p.is_relative_to(self.scratch) and p.exists()), None)

    def _run(self, name: str, is_shared: bool) -> None:
        if not (path := self._find(f"{name.removesuffix('.py')}.py")):
            raise FileNotFoundError(f"%run can't find {name}")
        # As a module, the file gets the stand-ins that an imported one does.
        sys.modules[str(path)] = module = types.ModuleType("__main__")
        vars(module).update(self.user_ns, __file__=str(path))
        namespace = self.user_ns if is_shared else vars(module)
        sys.path.insert(0, str(path.parent))
        try:
            exec(compile(path.read_bytes(), path, "exec"), namespace)
        finally:
            self.user_ns.update({k: v for k, v in namespace.items() if k != "__file__"})


def _encoded_environment() -> dict[Any, Any]:
    """Far quicker to compare than `os.environ`, which decodes every entry."""
    return vars(os.environ)["_data"]


def _words(line: str) -> list[str]:
    """A magic's arguments, without options or a comment. There is at least one."""
    words = shlex.split(line.replace("\\ ", "\0").replace("\\", "/"), comments=True)
    return [word.replace("\0", " ") for word in words if not word.startswith("-")] or ["."]


class _NoAnswers(importlib.abc.MetaPathFinder):
    """Our hidden packages don't exist here, though a student's own file may have such a name."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = str(scratch)

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in HIDDEN_PACKAGES:
            return None
        if spec := importlib.machinery.PathFinder.find_spec(name, [self.scratch]):
            return spec
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _nothing(*_: object, **__: object) -> None:
    return None


def prepare(scratch: Path) -> None:
    import pdb

    shell = _Shell(scratch)
    vars(builtins).update(display=_nothing, get_ipython=lambda: shell, input=lambda *_: "")
    # IPython's debugger is built on pdb's class.
    sys.breakpointhook = vars(pdb)["set_trace"] = pdb.Pdb.set_trace = _nothing  # type: ignore[method-assign]
    sys.modules["ipdb"] = pdb
    sys.argv = [""]
    os.chdir(scratch)
    sys.path[:0] = ["", str(scratch)]
    labkit.files.DATA = kit_data(scratch)
    for name in [name for name in sys.modules if name.partition(".")[0] in HIDDEN_PACKAGES]:
        del sys.modules[name]
    sys.meta_path.insert(0, _NoAnswers(scratch))


def start_afresh() -> None:
    """Undo any change of folder or environment, before the statements are run again."""
    shell = vars(builtins)["get_ipython"]()
    os.chdir(shell.scratch)
    if _encoded_environment() != shell.encoded_environment:
        os.environ.clear()
        os.environ.update(shell.environment)
