"""Commits to judge, and what to compare them with. That is all that a command chooses."""

from collections.abc import Mapping

from msgspec import Struct


class Batch(Struct, frozen=True):
    """Commits, oldest first, to judge by the profiles and settings of one trusted commit.

    Those in its history are compared with what came before them, and the others with all of it.
    """

    commits: tuple[str, ...]
    trusted: str | None
    scope: str = ""
    notes: tuple[str, ...] = ()
    second_looks: Mapping[str, tuple[str, ...]] = {}
    """Other histories, each with the commits to compare with it as well.

    A forger can choose these, so they can only make a verdict worse, and accept nothing.
    """
    rolls_back: bool = False
    """The default branch lost history, and nothing remembers it for the next check."""
    on_branch: bool = True
    """False if commits go to the default branch or a tag: no squash will add to what they have."""
    landed: frozenset[str] = frozenset()
    """Commits to judge as new ones, though they are known to have landed as they are."""
    looks_share_settings: bool = False
    """The second looks go by the trusted commit's settings, and not by their own."""
    has_whole_branches: bool = False
    """No commit outside the trusted history need be read just as the neighbour of another."""
