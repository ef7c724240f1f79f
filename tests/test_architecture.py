"""Which package may import which, and the seam in nbgrader that the plug-in relies on."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.exercises import LABS
from autograder.plugin.install import SEAMS

ROOT = Path(__file__).parents[1]


# Each part of `autograder` imports only those before it.
LAYERS = """
    errors files pages notebooks corpora models submission sandbox exercises kernel rendering
    grading course similarity reports marking quiz lms gradescope plugin authoring cli
""".split()  # noqa: SIM905


def imports_of(path):
    for file in path.rglob("*.py") if path.is_dir() else [path]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def tops(package):
    return {name.partition(".")[0] for name in imports_of(ROOT / package)} - sys.stdlib_module_names


def test_imports_run_from_a_lab_to_the_engine_to_labkit():
    assert tops("labkit") <= {"labkit", "numpy", "matplotlib", "PIL", "IPython"}
    assert "solutions" not in tops("autograder")
    # A lab imports its own files relatively, so that a copy of it uses the copies.
    assert "solutions" not in tops("solutions")


def test_the_engines_packages_import_one_way():
    parts = [path for path in (ROOT / "autograder").iterdir() if not path.name.startswith("_")]
    for path in parts:
        used = {name.split(".")[1] for name in imports_of(path) if name.startswith("autograder.")}
        allowed = {*LAYERS[: LAYERS.index(path.stem) + 1], "__version__"}
        assert used <= allowed, path.name


def test_the_engine_names_no_lab():
    """Its corpus-scale models do use the given code in `labkit.nplm`."""
    names = re.compile(rf"(?<!labkit\.)\b({'|'.join(LABS)})\b")
    files = [path for path in (ROOT / "autograder").rglob("*.*") if path.suffix != ".pyc"]
    assert [path.name for path in files if names.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("autograder.sandbox.zygote", {"solutions", "autograder.exercises", "nbgrader"}),
        ("autograder.grading.pool", {"nbgrader", "nbformat", "matplotlib"}),
        ("autograder.plugin", {"matplotlib"}),
        ("autograder.cli", {"numpy", "nbgrader"}),
        ("labkit", {"matplotlib", "PIL", "IPython"}),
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


def repeated_possessively(source):
    """The first characters of each group in it that is followed by *+, ++ or ?+."""
    text, opened = re.sub(r"\\.|\[[^\[\]\n]*\]", "_", source), []
    for bracket in re.finditer(r"\(|\)([*+?]\+)?", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened and (start := opened.pop()) and bracket[1]:
            yield text[start : start + 3]


def test_a_group_that_is_repeated_possessively_is_atomic():
    """On Debian 12's Python 3.11.2, any other keeps what its last, failed try consumed."""
    found = {
        (path.name, start)
        for package in ("autograder", "labkit", "solutions")
        for path in (ROOT / package).rglob("*.py")
        for start in repeated_possessively(path.read_text(encoding="utf-8"))
    }
    assert {start for _, start in found} == {"(?>"}, found
