"""The most that a change is able to do."""

from collections.abc import Iterable
from enum import IntEnum

from stylo_audit.content.mark import Act, Mark, Role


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


_OPAQUE = {
    Act.ENCODED, Act.ENCODED_AMID_CODE, Act.MINIFIED, Act.MINIFIED_AMID_CODE, Act.OBFUSCATED,
    Act.DISGUISES, Act.PUSHED_ASIDE, Act.MISNAMED, Act.MALFORMED, Act.BINARY, Act.RUNS_BINARY,
    Act.USES_BINARY, Act.ENCODED_KEY, Act.MISSING,
}  # fmt: skip
_OPAQUE_ANYWHERE = {Act.UNREAD, Act.EXCESSIVE, Act.NOT_FOLLOWED, Act.INVISIBLE}


def reach(marks: Iterable[Mark]) -> Reach:
    return max(map(_reach, marks), default=Reach.INERT)


def _reach(mark: Mark) -> Reach:
    act, role = mark.act, mark.role
    if act in (Act.BUMPS, Act.NAMES_HOST) or mark.is_edit:
        return Reach.INERT
    if act in _OPAQUE_ANYWHERE or (act in _OPAQUE and role >= Role.CODE):
        return Reach.OPAQUE
    if role is Role.PROSE:
        return Reach.INERT if act in (Act.EDITS, Act.IN_MERGE) else Reach.RUNS
    if role is Role.TEST:  # tests run too, on every developer's machine
        return Reach.CAPABLE if Act.RUNS_FETCHED <= act <= Act.DISGUISES else Reach.TESTS
    is_plain = act in (Act.EDITS, Act.IN_MERGE) or role is Role.DATA
    return Reach.RUNS if is_plain else Reach.CAPABLE
