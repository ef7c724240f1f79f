"""Which package may import which, and the seam in nbgrader that the plug-in relies on."""

import ast
import inspect
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from autograder.plugin.install import SEAMS

ROOT = Path(__file__).parents[1]


def imports_of(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("package", "allowed"),
    [
        ("labkit", {"labkit", "numpy", "matplotlib", "IPython"}),
        ("solutions", {"solutions", "labkit", "numpy"}),
    ],
)
def test_imports_run_one_way(package, allowed):
    assert set(imports_of(package)) - sys.stdlib_module_names <= allowed


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("autograder.sandbox.zygote", {"solutions", "autograder.exercises", "nbgrader"}),
        ("autograder.grading.pool", {"nbgrader", "nbformat", "matplotlib"}),
        ("autograder.plugin", {"matplotlib"}),
        ("autograder.cli", {"numpy", "nbgrader"}),
        ("labkit", {"matplotlib", "IPython"}),
    ],
)
def test_a_module_loads_no_more_than_it_should(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert module in loaded
    assert unwanted.isdisjoint(loaded)


@pytest.mark.parametrize(("module", "name", "converter"), SEAMS)
def test_nbgrader_still_calls_its_converter_by_the_name_that_we_rebind(module, name, converter):
    calls = [
        node.func
        for node in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(node, ast.Call)
    ]
    assert name in {call.id for call in calls if isinstance(call, ast.Name)}
    assert issubclass(converter, getattr(module, name))


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [
        path.parent
        for top in ("autograder", "labkit", "solutions")
        for path in (ROOT / top).rglob("*.py")
    ]
    assert {".".join(folder.relative_to(ROOT).parts) for folder in folders} <= set(listed)
