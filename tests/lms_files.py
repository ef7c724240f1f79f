"""Downloads as an LMS makes them, and a quick way to run `nlplab` on them."""

import contextlib
import io
import json
import zipfile

from autograder.cli import app


def write_zip(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return path


def nlplab(course, *arguments):
    """Run a command in this process, which saves importing nbgrader again. Returns its output."""
    with contextlib.chdir(course.root), contextlib.redirect_stdout(io.StringIO()) as output:
        app(list(map(str, arguments)), standalone_mode=False)
    return output.getvalue()
