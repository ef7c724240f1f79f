"""What student code may use, and which files it may read."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.files import IN_CHECKOUT, MB, PACKAGE

FILE_BYTES = 32 * MB
SCRATCH_BYTES = 64 * MB
SCRATCH_ENTRIES = 2000
OPEN_FILES = 32
THREADS = 32
REPLY_BYTES = 8 * MB
# A process that only waits for its turn on a busy machine is given this many times its budget.
WALL_FACTOR = 30
# The environment that keeps numpy to one core.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

LABKIT = PACKAGE.parent / "labkit"
HIDDEN_PACKAGES = ("autograder", "solutions")
_SYSTEM = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/fonts", "/usr/share/matplotlib", "/usr/share/zoneinfo"),
    *("/dev/urandom", "/dev/zero"),
]


@dataclass(frozen=True)
class Policy:
    """How student processes are started, and what confines them."""

    confined: bool = True
    fork: bool = True
    memory_mb: int = 1024
    hidden: tuple[str, ...] = ()  # folders to keep unreadable even inside the Python installation
    preload: tuple[str, ...] = ()  # modules of labkit to import once, not in each process
    data: tuple[str, ...] = ()  # other folders that may be read
    # For a container that lacks Landlock, where the grader is root. File modes then do its work.
    user: int = 0  # the unprivileged user to run as in Landlock's place, or 0
    seccomp: bool = True  # False leaves the network open, and needs `user`


def kit_data(scratch: Path) -> Path:
    """The release's labkit/data. It is large, so processes share it, and can only read it."""
    return scratch.with_name(f"{scratch.name}-data")


def become_user(user: int, scratch: Path) -> None:
    """Give up root, keeping only the scratch folder."""
    for path in (scratch, *scratch.rglob("*")):
        os.chown(path, user, user, follow_symlinks=False)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def installation() -> list[Path]:
    """The folders that imports and shared libraries come from."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    # Other entries of sys.path are somebody's project or home folder.
    imports = [
        path
        for path in map(Path, sys.path)
        if path.name in ("site-packages", "dist-packages")
        or any(path.is_relative_to(prefix / sys.platlibdir) for prefix in prefixes)
    ]
    libraries = [prefix / name for prefix in prefixes for name in ("lib", "share/zoneinfo")]
    roots = [*imports, *libraries, LABKIT, *map(Path, _SYSTEM)]
    return sorted({root.resolve() for root in roots if root.exists()})


def readable_paths(roots: list[Path], also_hidden: Iterable[str]) -> list[Path]:
    """The roots, broken up around what is hidden, since Landlock can only allow whole trees."""
    hidden = {Path(path).resolve() for path in also_hidden}
    hidden |= {PACKAGE.parent / name for name in HIDDEN_PACKAGES}
    if IN_CHECKOUT:
        hidden.add(PACKAGE.parent)
    for root in roots:  # a second copy of ours, installed for this Python or for another
        for folder in (root, *root.glob("python*/*-packages")):
            if (folder / "autograder" / "exercises").is_dir():
                hidden |= {(folder / name).resolve() for name in HIDDEN_PACKAGES}
    return sorted({path for root in roots for path in _around(root, hidden)})


def _around(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden:
        return
    inside = {secret for secret in hidden if secret.is_relative_to(path)}
    if not inside:
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():  # a link is readable if its target is
            yield from _around(child, inside)
