"""Tells the names that a piece of code chooses from those that it has to take as they are.

Added lines are fragments, and all of history's are read, so no parser is used.
"""

from msgspec import Struct

NOWHERE = r"(?!)"


class Naming(Struct, frozen=True):
    """Patterns for source text. Each must take linear time."""

    bindings: tuple[str, ...]
    """Each finds declarations in code that has lost its comments, strings and indents. Its groups
    hold a new name, or a list with a new name at the start of each item."""
    is_typed: bool = False
    """Declarations must name types, so honest code seldom does without its project's names."""
    module: str = NOWHERE
    """Matches at the start of a string that names a module to load."""
    template: str = NOWHERE
    """Matches at the start of a string that can hold code."""
    slot: str = NOWHERE
    """Matches that code."""
    literal: str | None = None
    """Matches any other literal, in which a quote starts no string."""
