"""`check` in a released lab, run by a kernel that has only numpy, matplotlib and Jupyter."""

import json
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import notebooks as nb
import pytest
from packaging.requirements import Requirement

from autograder.exercises import LABS
from autograder.sandbox.limits import ONE_THREAD

RUN_NOTEBOOK = """
import sys, nbformat, nbclient
notebook = nbformat.read(sys.argv[1], 4)
nbclient.NotebookClient(notebook, allow_errors=True, timeout=600).execute()
nbformat.write(notebook, sys.argv[1])
"""


def with_requirements(names):
    found, waiting = {}, list(names)
    for name in waiting:
        distribution = metadata.distribution(name)
        if found.setdefault(distribution.name, distribution) is distribution:
            needs = map(Requirement, distribution.requires or ())
            waiting += [r.name for r in needs if not r.marker or r.marker.evaluate({"extra": ""})]
    return found.values()


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """A new environment that links to just these packages and what they require."""
    root = tmp_path_factory.mktemp("bare")
    venv.create(root, symlinks=True)
    site = next(root.glob("lib/python*/site-packages"))
    for distribution in with_requirements(["numpy", "matplotlib", "ipykernel", "nbclient"]):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(distribution.locate_file(top))
    python = root / "bin" / "python"
    for ours in ("autograder", "solutions", "labkit", "nbgrader"):
        assert subprocess.run(
            [python, "-c", f"import {ours}"], cwd=root, capture_output=True
        ).returncode
    return python


@pytest.fixture(scope="module")
def fresh(new_course):
    return new_course()


@pytest.fixture
def run_as_student(fresh, bare_python, tmp_path):
    def run(lab, notebook):
        with zipfile.ZipFile(fresh.root / "release" / f"{lab}.zip") as archive:
            archive.extractall(tmp_path)
        path = Path(tmp_path, lab, f"{lab}.ipynb")
        path.write_text(json.dumps(notebook))
        home = bare_python.parents[1]  # where matplotlib lists the fonts, once
        environment = {"PATH": str(bare_python.parent), "HOME": str(home), **ONE_THREAD}
        subprocess.run(
            [bare_python, "-c", RUN_NOTEBOOK, path], cwd=path.parent, env=environment, check=True
        )
        return json.loads(path.read_text())

    return run


def outputs(notebook, kind):
    return [
        o for cell in notebook["cells"] for o in cell.get("outputs", ()) if o["output_type"] == kind
    ]


def verdict(notebook, exercise):
    shown = nb.cell(notebook, f"test_{exercise}")["outputs"][0]["data"]
    return {kind: "".join(text) for kind, text in shown.items()}


def without_experiments(notebook):
    return notebook | {
        "cells": [c for c in notebook["cells"] if "experiment" not in c["metadata"].get("tags", ())]
    }


@pytest.mark.parametrize("lab", LABS)
def test_a_solved_lab_runs_to_the_end(fresh, run_as_student, lab):
    notebook = run_as_student(lab, fresh.solved(lab))
    assert outputs(notebook, "error") == []
    assert [o for o in outputs(notebook, "stream") if o["name"] == "stderr"] == []
    assert all(
        verdict(notebook, name)["text/plain"].startswith("✓") for name in LABS[lab].exercises
    )
    shown = outputs(notebook, "execute_result") + outputs(notebook, "display_data")
    assert sum("image/png" in output["data"] for output in shown) >= 5


@pytest.mark.parametrize("lab", LABS)
def test_an_unsolved_lab_says_in_one_line_what_is_next(fresh, run_as_student, lab):
    errors = outputs(run_as_student(lab, fresh.blank(lab)), "error")
    first = next(iter(LABS[lab].exercises))
    assert errors[0]["traceback"] == [
        f"Next up: {first}. Write it, run its cell, then run this check again."
    ]
    assert all(len(error["traceback"]) == 1 for error in errors)


def test_failed_checks_name_the_mistake_the_line_and_the_earlier_function(fresh, run_as_student):
    notebook = without_experiments(fresh.solved("viterbi", "step-transitions-transposed"))
    nb.first_line(notebook, "path_log_prob", "print('<b>', len(words))\nlog_A[99]")
    notebook = run_as_student("viterbi", notebook)

    step = verdict(notebook, "viterbi_step")
    assert "[step-transitions-transposed]" in step["text/plain"]
    assert "First one: scores[2] (VB)" in step["text/plain"]
    assert "data:image/png;base64," in step["text/html"]
    path = verdict(notebook, "path_log_prob")
    assert "In path_log_prob: log_A[99]" in path["text/plain"]
    assert "| <b> 5" in path["text/plain"]
    assert "| &lt;b&gt; 5" in path["text/html"]
    assert (
        "It uses viterbi_step, which fails its own check"
        in verdict(notebook, "viterbi_table")["text/plain"]
    )


def test_nbgrader_validate_agrees(course):
    for student in ("right", "wrong"):
        shutil.copytree(course.root / "release/nplm", course.root / "submitted" / student / "nplm")
    warns = nb.first_line(without_experiments(course.solved("nplm")), "tanh_backward", "np.log(0)")
    assert "Success" in course.nbgrader("validate", course.submit("right", "nplm", warns))
    wrong = without_experiments(course.solved("nplm", "temperature-zero-unhandled"))
    log = course.nbgrader("validate", course.submit("wrong", "nplm", wrong))
    assert "FAILED ON 1 CELL" in log
    assert "[temperature-zero-unhandled]" in log


def test_check_works_in_plain_python_on_a_lambda(fresh):
    script = (
        "from labkit import check; viterbi_init = lambda log_pi, log_B, word: log_pi; "
        "check(viterbi_init)"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=fresh.root / "release" / "viterbi",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "[init-emission-missing]" in done.stdout
    assert "(0 of 5 points)" in done.stdout
