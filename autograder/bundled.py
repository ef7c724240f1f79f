"""The folders of handouts and data that ship with the package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
IN_CHECKOUT = not (PACKAGE / "labs").is_dir()
_ROOT = PACKAGE.parent if IN_CHECKOUT else PACKAGE

HANDOUTS = _ROOT / "labs"
DATASETS = _ROOT / "datasets"
