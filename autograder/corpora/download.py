"""Fetching a corpus's files once, with their checksums."""

import os
from pathlib import Path, PurePosixPath

from autograder.errors import UserError


def fetch(address: str, checksums: dict[str, str]) -> list[Path]:
    """The local copy of each file. The keys are paths below `address`, the values SHA-256s."""
    import pooch  # a quarter of a second that the other corpora don't need

    folder = Path(os.environ.get("NLPLAB_DATA") or pooch.os_cache("nlplab")).expanduser()
    paths = {remote: folder / PurePosixPath(remote).name for remote in checksums}
    missing = [remote for remote, path in paths.items() if not path.is_file()]
    for remote, path in paths.items():
        if remote not in missing and pooch.file_hash(path) != checksums[remote]:
            # It may be the user's own copy of another release, so it isn't ours to replace.
            raise UserError(
                f"{path} is not the expected file: its checksum differs. Move it away, and "
                f"nlplab will download {address}{remote}"
            )
    while missing:
        remote = missing[0]
        try:
            pooch.retrieve(
                address + remote, checksums[remote], paths[remote].name, folder, progressbar=True
            )
        except (OSError, ValueError) as error:
            wanted = "".join(f"\n  {address}{remote}" for remote in missing)
            raise UserError(
                f"Couldn't download {paths[remote].name}: {_cause(error)}. Fetch{wanted}\n"
                f"some other way into {folder}, or set NLPLAB_DATA to a folder that has them."
            ) from error
        missing.pop(0)
    return list(paths.values())


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "there is no connection"
    if isinstance(error, requests.RequestException):
        return str(error)
    if isinstance(error, ValueError):
        return "what arrived has the wrong checksum"
    return str(error)
