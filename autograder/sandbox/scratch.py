"""The one folder that student code may write to."""

import os
from collections.abc import Mapping
from pathlib import Path


def fill(scratch: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        path = scratch / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            continue  # a zip can hold a file and a folder of one name


def empty(scratch: Path) -> None:
    """Remove everything in it, however deep or locked: the next student uses the same folder."""
    while entries := list(os.scandir(scratch)):
        for entry in entries:
            path = Path(entry.path)
            if not entry.is_dir(follow_symlinks=False):
                path.unlink()
                continue
            # Moving the contents up keeps every path short, which rmtree's recursion doesn't.
            path.chmod(0o700)
            for inner in list(path.iterdir()):
                if inner.is_dir() and not inner.is_symlink():
                    inner.chmod(0o700)
                inner.rename(scratch / os.urandom(8).hex())
            path.rmdir()
