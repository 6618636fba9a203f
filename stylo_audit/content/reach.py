"""The most that a change is able to do."""

from collections.abc import Iterable
from enum import IntEnum

from stylo_audit.content.mark import Mark, Role, Trait


class Reach(IntEnum):
    INERT = 0
    """Prose, translations, pictures and version numbers."""
    TESTS = 1
    RUNS = 2
    """Ordinary code or configuration, or prose that offers a download."""
    CAPABLE = 3
    """Processes, the network, evaluation, decoding or secrets; or it runs without being called."""
    OPAQUE = 4
    """Nobody can tell: it is encoded, hidden or was not read."""


_OPAQUE = (
    Trait.ENCODED | Trait.MINIFIED | Trait.OBFUSCATED | Trait.MASKED | Trait.PUSHED_ASIDE
    | Trait.MISNAMED | Trait.MALFORMED | Trait.BINARY
).value  # fmt: skip
_ANYWHERE = (Trait.UNREAD | Trait.INVISIBLE).value
_JOINED = (
    Trait.RUNS_FETCHED | Trait.RUNS_DECODED | Trait.REMOTE_SHELL | Trait.PUSHED_ASIDE
    | Trait.PIPES_FETCHED | Trait.RUNS_SAVED | Trait.OBFUSCATED | Trait.AT_IMPORT
).value  # fmt: skip
_CAPABLE = _JOINED | (
    Trait.PROCESS | Trait.NETWORK | Trait.EVALUATE | Trait.LOAD | Trait.DECODE | Trait.SECRET
    | Trait.REQUEST | Trait.HARVEST | Trait.PERSIST | Trait.DESTROY
).value  # fmt: skip
_DECLARES = (
    Trait.HOOK | Trait.STEP | Trait.DEPENDENCY | Trait.ACTION | Trait.DIRECT | Trait.REPOINTED
    | Trait.REPINNED | Trait.EXPOSED | Trait.LAUNCHED | Trait.NEW_FILE
).value  # fmt: skip


def reach(marks: Iterable[Mark]) -> Reach:
    return max(map(_reach, marks), default=Reach.INERT)


def _reach(mark: Mark) -> Reach:
    role, traits = mark.role, mark.traits
    if traits & _ANYWHERE or (traits & _OPAQUE and role >= Role.CODE):
        return Reach.OPAQUE
    if role == Role.PROSE:
        offers = set(mark.hosts) - set(mark.settled) or traits & Trait.RUNS_DECODED.value
        return Reach.RUNS if offers else Reach.INERT
    if traits & Trait.BUMP.value:
        return Reach.INERT
    if role == Role.TEST:  # tests run too, on every developer's machine
        return Reach.CAPABLE if traits & _JOINED else Reach.TESTS
    if traits & _CAPABLE or (role >= Role.BUILD and traits & _DECLARES):
        return Reach.CAPABLE
    return Reach.RUNS
