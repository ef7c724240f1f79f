"""What a course keeps for itself: its secret seed, the lock on grading, and records in JSON."""

import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock

from autograder.errors import UserError
from autograder.files import write_whole

FOLDER = ".nlplab"
SEED_FILE = "seed"

T = TypeVar("T")


def load_stored(path: Path, newest: int, read: Callable[[Any], T], remedy: str) -> T | None:
    """What `read` makes of a JSON file of ours, up to this format, or None if there is none."""
    try:
        data = json.loads(path.read_bytes())
        if data.pop("format") > newest:
            raise UserError(f"{path} was written by a newer nlplab. Upgrade this one.")
        return read(data)
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged. {remedy}") from None


def course_seed(root: Path, shared: bool = False) -> int:
    """The seed of the hidden cases, drawn when it is first needed."""
    path = private_folder(root) / SEED_FILE
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                write_whole(path, b"%d\n" % (secrets.randbits(127) + 1), 0o660 if shared else 0o600)
    text = path.read_text().strip()
    if not text.isdecimal() or not int(text):
        raise UserError(f"{path} should hold a whole number above 0. Delete it to draw a new seed.")
    return int(text)


def grading_lock(root: Path) -> BaseFileLock:
    return FileLock(private_folder(root) / "grading.lock")


def private_folder(root: Path) -> Path:
    folder = root / FOLDER
    if not (folder / ".gitignore").exists():
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder
