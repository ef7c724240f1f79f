"""Run an installed command in a fork of a process that has made its slow imports already."""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile

IMPORTS = [
    __name__,
    "nbgrader.apps.nbgraderapp",
    "sqlalchemy.dialects.sqlite",
    "autograder.plugin.install",
]


def run_warm(command, cwd, env):
    """As `subprocess.run` would, with both streams in `.stdout`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(IMPORTS)
    with tempfile.NamedTemporaryFile("r", encoding="utf-8", errors="replace") as printed:
        process = context.Process(target=_become, args=(command, cwd, env, printed.name))
        process.start()
        process.join()
        return subprocess.CompletedProcess(command, process.exitcode, printed.read())


def _become(command, cwd, env, printed):
    gc.freeze()  # or a collection would copy every page of the fork
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(printed, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")
