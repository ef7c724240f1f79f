"""Writing a file so that an interruption leaves the old one or the new one, never half of each."""

import contextlib
from pathlib import Path


def write_whole(path: Path, data: bytes, mode: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.unlink(missing_ok=True)
        draft.write_bytes(data)
        if mode is not None:
            draft.chmod(mode)
            with contextlib.suppress(OSError):
                path.chmod(mode | 0o200)  # Windows won't replace a read-only file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
