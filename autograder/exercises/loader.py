"""Find labs by their folders. Ours in solutions/ and a course's in exercises/ load the same way."""

import copyreg
import hashlib
import importlib.machinery
import importlib.util
import io
import pickle
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from autograder.errors import UserError, did_you_mean
from autograder.exercises.declare import Lab
from autograder.exercises.importing import importing
from autograder.files import HANDOUTS, SOLUTIONS, files_in
from autograder.notebooks import Json, stated

DECLARATIONS = "exercises.py"  # the file that makes a folder a lab

_loaded: dict[tuple[Path, str], Lab] = {}


class Labs(Mapping[str, Lab]):
    """Labs by name. Each is loaded when it is first asked for."""

    def __init__(
        self, parent: Path, given: Callable[[str], Path], behind: "Labs | None" = None
    ) -> None:
        """`given` says where a lab's handout is. A lab here hides one of its name in `behind`."""
        self._own = {
            path.name: path
            for path in sorted(parent.iterdir() if parent.is_dir() else ())
            if (path / DECLARATIONS).is_file()
        }
        self._given, self._behind = given, behind
        self._labs: dict[str, Lab] = {}

    @property
    def names(self) -> list[str]:
        return sorted({*self._own, *(self._behind.names if self._behind is not None else ())})

    def __getitem__(self, name: str) -> Lab:
        if name not in self._own and self._behind is not None:
            return self._behind[name]
        if name not in self._labs:
            self._labs[name] = load_lab(self._own[name], self._given(name))
        return self._labs[name]

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.names, key=lambda name: self[name].position))

    def __len__(self) -> int:
        return len(self.names)

    def find(self, name: str) -> Lab:
        if name not in self:
            hint = did_you_mean(name, self.names) or f" The labs are {', '.join(self.names)}."
            raise UserError(f"there is no lab called {name!r}.{hint}")
        return self[name]

    def of(self, notebook: Json) -> Lab | None:
        """The lab that a notebook states, or None for an ordinary nbgrader notebook."""
        name = stated(notebook, "lab")
        if name and name not in self:
            raise UserError(
                f"the notebook is for the lab {name!r}, but the course has no "
                f"exercises/{name}/{DECLARATIONS}."
            )
        return self[name] if name else None

    def first_of(self, notebooks: Iterable[Json]) -> Lab | None:
        return next(filter(None, map(self.of, notebooks)), None)


def load_lab(folder: Path, given: Path) -> Lab:
    """The lab as its files are now. It is loaded again only if they have changed."""
    folder, given = folder.resolve(), given.resolve()
    # By content, so that a lab's functions have the same name in every process and place.
    package = f"_lab_{folder.name}_{_digest(files_in(folder))}".replace(".", "_")
    code = {path.name: path.read_bytes() for path in sorted(given.glob("*.py"))}
    key = (folder, package + _digest(code))
    if key not in _loaded or sys.modules[package].__path__ != [str(folder)]:
        _loaded[key] = _import(Lab(name=folder.name, folder=folder, given=given, package=package))
    return _loaded[key]


def _import(place: Lab) -> Lab:
    for name in [name for name in sys.modules if name.partition(".")[0] == place.package]:
        del sys.modules[name]
    spec = importlib.machinery.ModuleSpec(place.package, None, is_package=True)
    spec.submodule_search_locations = [str(place.folder)]
    sys.modules[place.package] = importlib.util.module_from_spec(spec)
    lab = next(iter(place.declared("exercises", "LAB")), None)
    if not isinstance(lab, Lab):
        raise UserError(f"{place.folder / DECLARATIONS} must have the line: LAB = Lab()")
    lab.name, lab.folder, lab.given, lab.package = (
        place.name,
        place.folder,
        place.given,
        place.package,
    )
    lab.modules("mistakes")  # each adds itself to its exercise
    return lab


def _digest(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(repr(files).encode()).hexdigest()[:12]


def pack_declarations(lab: Lab) -> bytes:
    """Its exercises, with any that were declared outside its folder, for another process."""
    given = {path.stem for path in lab.given.glob("*.py")}

    class Packer(cloudpickle.Pickler):
        # Given code goes by name. It is no longer imported, so it would be copied, which can fail.
        def persistent_id(self, value: Any) -> str | None:
            is_named = isinstance(value, FunctionType | type) and "<" not in value.__qualname__
            if is_named and value.__module__ in given:
                return f"{value.__module__}:{value.__qualname__}"
            return None

    Packer(packed := io.BytesIO()).dump(lab.exercises)
    return packed.getvalue()


def restore_lab(folder: Path, given: Path, declarations: bytes) -> Lab:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            return pkgutil.resolve_name(name)

    lab = load_lab(folder, given)
    with importing(lab.folder, lab.given):
        lab.exercises = Unpacker(io.BytesIO(declarations)).load()
    return lab


def _reduce(lab: Lab) -> tuple[Any, ...]:
    return restore_lab, (lab.folder, lab.given, pack_declarations(lab))


copyreg.pickle(Lab, _reduce)

LABS = Labs(SOLUTIONS, HANDOUTS.joinpath)
