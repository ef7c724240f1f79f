"""Courses full of simulated students, for the benchmarks of the grader and its commands."""

import compileall
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from autograder.authoring.simulate import simulated_class
from autograder.exercises import LABS
from autograder.files import PACKAGE, write_whole

SCRIPTS = Path(sys.executable).parent
ENVIRONMENT = {**os.environ, "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}

# pip compiles what it installs, nbgrader included, but not an editable checkout.
for package in ("autograder", "labkit", "solutions"):
    compileall.compile_dir(PACKAGE.parent / package, quiet=1)


def timed(folder: Path, *command: str | Path) -> float:
    """The wall-clock seconds of a whole command."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def course_with_class(parent: Path, lab: str, size: int, seed: int, unlisted: float = 0) -> Path:
    """A course whose submissions are as students save them, with every output and picture."""
    course = parent / f"{lab}-{size}-{unlisted}"
    timed(parent, "nlplab", "init", course)
    timed(course, "nlplab", "key", lab)
    key = course / "solution" / lab / f"{lab}.ipynb"
    timed(key.parent, "jupyter", "execute", "--inplace", key)
    notebook = json.loads((course / "release" / lab / key.name).read_bytes())
    for cell, run in zip(notebook["cells"], json.loads(key.read_bytes())["cells"], strict=True):
        if "outputs" in run:
            cell["outputs"] = run["outputs"]
    for student, content, _ in simulated_class(notebook, LABS[lab], size, seed, unlisted=unlisted):
        write_whole(course / "submitted" / student / lab / key.name, content)
    return course
