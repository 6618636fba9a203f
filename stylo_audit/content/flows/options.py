"""How far a file is followed."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Options(NamedTuple):
    neighbours: Callable[[str, Sequence[str]], Iterable[str]] = lambda name, loaded: ()
    """The texts of the project's files that may define a name, given the modules loaded so far."""
    rows: frozenset[int] | None = None
    """The lines that matter. Elsewhere, only what reaches outside by itself is read. Else all."""
    is_eager: bool = False
    """Follow every call into those files, whatever its arguments."""
    is_test: bool = False
    files: tuple[tuple[str, str], ...] = ()
    """The paths and texts of the project's files that the programs run."""
