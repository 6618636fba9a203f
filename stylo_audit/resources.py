"""Where the files that ship with the package are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent
WEIGHTS = _PACKAGE / "weights"


def folder(name: Literal["hooks", "templates"]) -> Path:
    """A top-level folder of the project, which a wheel carries under `data/`."""
    installed = _PACKAGE / "data" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name
