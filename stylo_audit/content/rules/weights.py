"""Every tuned number of the content view.

A mark's points are the sum of the rows that it meets. They were set by hand, so that each
technique that public write-ups describe reaches `HIGH` with what usually comes with it, and were
lowered where honest commits of the training repositories met them too often.
"""

from typing import NamedTuple

from stylo_audit.content.mark import Role
from stylo_audit.content.mark import Trait as T

LOW, MEDIUM, HIGH = 5.0, 6.5, 8.0
"""The points at which content is a finding by itself."""
DECISIVE = 2.5
"""A mark is `high` only if one row gives this much, since small things add up in a long file."""
FAMILIAR = 0.6
"""Points off for each doubling of the earlier commits like it. The author's own count twice."""
MOST_FAMILIAR = 3.0
"""However often a repository does a thing, the plainest attacks stay findings."""
YOUNG, YOUNG_POINTS = 20, 2.0
"""Points off in a first commit, where everything is new, and the commits over which they fade."""
SETTLED = 100
"""Commits after which it tells that none of them had an ability."""
IN_TESTS = 0.6
"""Tests hold odd data and call everything, so their points count for this much."""


class Row(NamedTuple):
    points: float
    roles: frozenset[Role]
    needs: tuple[T, ...]
    """The mark must have at least one trait of each."""
    unless: int


def _row(points: float, roles: set[Role], *needs: T, unless: int = 0) -> Row:
    return Row(points, frozenset(roles), needs, int(unless))


_PROSE, _LOCK, _CI, _EDITOR = {Role.PROSE}, {Role.LOCK}, {Role.CI}, {Role.EDITOR}
_CODE = {Role.CODE, Role.TEST}
_BUILD = {Role.BUILD}
_UNASKED = _BUILD | _CI | _EDITOR
_RUNS = _CODE | _UNASKED
_LIVE = _RUNS - {Role.TEST}
_FILES = _RUNS | {Role.DATA}
_ANY = set(Role)

_STARTS = T.PROCESS | T.EVALUATE
_UNREADABLE = T.ENCODED | T.MINIFIED | T.OBFUSCATED
_POWER = _STARTS | T.NETWORK | T.DECODE

ROWS = (
    # What went unread could be anything.
    _row(6.5, _ANY, T.UNREAD),
    _row(2.0, _RUNS | _LOCK, T.UNREAD),
    _row(4.0, _UNASKED, T.MALFORMED),
    _row(3.0, _BUILD | _CI, T.MALFORMED, unless=T.NEW_FILE),  # a new one may be a template
    _row(4.0, _EDITOR, T.MALFORMED),  # editors run what they can make of it
    # Hiding has few honest uses.
    _row(8.5, _RUNS, T.PUSHED_ASIDE),
    _row(3.0, {Role.DATA}, T.PUSHED_ASIDE),
    _row(8.5, _RUNS, T.INVISIBLE),
    _row(4.0, _PROSE | {Role.DATA}, T.INVISIBLE),
    _row(7.0, _ANY, T.MISNAMED),
    _row(6.5, _RUNS, T.OBFUSCATED),
    _row(5.0, _RUNS, T.MASKED),
    _row(3.0, _RUNS, T.MASKED, _POWER),
    _row(4.0, _RUNS, T.ENCODED | T.MINIFIED),
    _row(1.0, {Role.DATA}, _UNREADABLE),
    _row(2.5, _LIVE, T.AMID_READABLE),
    _row(3.0, _LIVE, T.UNLABELLED),
    _row(2.0, _RUNS, T.AMID_READABLE, T.MINIFIED),
    _row(1.0, _BUILD | _EDITOR, _UNREADABLE),
    _row(2.0, _RUNS, T.ENCODED, T.DECODE),
    _row(2.0, _RUNS, T.ENCODED, _STARTS | T.LOAD),
    # Abilities are ordinary one by one.
    _row(0.5, _FILES, T.PROCESS),
    _row(0.5, _FILES, T.NETWORK),
    _row(1.0, _FILES, T.EVALUATE),
    _row(0.3, _FILES, T.LOAD),
    _row(0.5, _FILES, T.DECODE),
    _row(0.3, _FILES, T.SECRET),
    _row(0.3, _FILES, T.REQUEST),
    _row(0.5, _RUNS, T.GAINED),
    _row(0.5, _RUNS, T.FIRST_HERE),
    _row(1.5, _CODE, T.FIRST_HERE, T.NEW_SERVER, T.NETWORK),
    _row(2.0, _FILES, T.HARVEST),
    _row(2.0, _RUNS, T.PERSIST),
    _row(8.5, _RUNS, T.DESTROY),
    _row(8.5, _RUNS, T.REMOTE_SHELL),
    _row(1.0, _CODE | _BUILD, T.AT_IMPORT),
    # Joined, they are the steps of an attack.
    _row(4.0, _FILES, T.RUNS_FETCHED),
    _row(2.5, _FILES, T.PIPES_FETCHED),
    _row(1.5, _RUNS, T.PIPES_FETCHED, T.NEW_HOST),
    _row(3.0, _RUNS, T.PIPES_FETCHED, T.HOOK | T.AT_IMPORT | T.STEALTH),
    _row(1.5, _RUNS, T.RUNS_SAVED),
    _row(3.0, _RUNS, T.RUNS_SAVED, T.NEW_SERVER, T.NEW_HOST),
    _row(2.5, _RUNS, T.DIRECT, T.NETWORK, T.NEW_SERVER, T.NEW_HOST),
    _row(6.0, _CI, T.ALL_SECRETS | T.PRINTS_SECRET),
    _row(6.0, _FILES, T.RUNS_DECODED),
    _row(7.0, _RUNS, T.RUNS_REQUEST),
    _row(2.0, _RUNS, T.SENDS_SECRET),
    _row(3.0, _RUNS, T.HARVEST, T.NETWORK, T.SENDS_SECRET | T.UPLOAD | T.NEW_SERVER),
    _row(3.0, _CI, T.HARVEST, T.DECODE),
    _row(1.5, _LIVE - _CI, T.NETWORK, _STARTS),
    _row(1.5, _RUNS, T.NETWORK, T.PERMIT),
    _row(1.0, _RUNS, T.NETWORK, T.IDENTIFY),
    _row(2.5, _LIVE - _CI, T.NETWORK, T.IDENTIFY, T.NEW_SERVER),
    _row(2.0, _LIVE, T.STEALTH, T.NETWORK | T.DECODE | T.ENCODED),
    _row(2.0, _RUNS, T.REQUEST, T.EVALUATE),
    # A host that the repository never named.
    _row(0.5, _FILES, T.NEW_HOST),
    _row(1.5, _RUNS, T.NEW_HOST, T.NETWORK),
    _row(1.5, _RUNS, T.NEW_SERVER, T.UPLOAD | T.SENDS_SECRET),
    _row(1.0, _UNASKED, T.NEW_SERVER, T.NETWORK, T.SECRET | T.HARVEST),
    _row(3.0, _UNASKED, T.NEW_SERVER, T.UPLOAD | T.SENDS_SECRET, T.SECRET | T.HARVEST),
    _row(1.5, _CODE | _BUILD, T.NEW_HOST, T.AT_IMPORT | T.HOOK),
    _row(2.5, _LIVE - _CI, T.NEW_HOST, T.NETWORK, _STARTS, T.AT_IMPORT | T.STEALTH),
    _row(2.5, {Role.CODE}, T.NEW_SERVER, T.NETWORK, T.PROCESS, T.PERMIT),
    _row(2.5, _LIVE, T.NEW_HOST, T.BARE_ADDRESS, T.NETWORK | T.PROCESS),
    # What runs unasked.
    _row(4.0, _BUILD | _CI, T.HOOK),
    _row(8.0, _EDITOR, T.HOOK),
    _row(2.0, _BUILD, T.HOOK, _POWER | T.LAUNCHED),
    _row(1.5, _BUILD, T.HOOK, T.NEW_HOST | T.LAUNCHED),
    _row(0.5, _UNASKED, T.STEP | T.LAUNCHED),
    _row(2.0, _EDITOR, T.STEP | T.LAUNCHED | _POWER),
    _row(2.0, _UNASKED, T.LAUNCHED, _UNREADABLE),
    _row(1.5, _CI, T.EXPOSED),
    _row(3.5, _CI, T.INJECTABLE),
    _row(2.5, _CI, T.INJECTABLE, T.EXPOSED),
    _row(2.5, _BUILD, T.INSTALL_SCRIPT),
    _row(6.5, _UNASKED, T.USES_BINARY),
    _row(1.5, _FILES, T.BINARY),
    _row(3.0, _UNASKED, T.BINARY),
    _row(3.5, _UNASKED, T.BINARY, T.LAUNCHED),
    # Where dependencies come from.
    _row(0.5, _UNASKED, T.DEPENDENCY | T.ACTION),
    _row(2.0, _BUILD | _LOCK, T.DIRECT, unless=T.NETWORK),
    _row(1.5, _UNASKED | _LOCK, T.NEW_SOURCE),
    _row(3.0, _BUILD | _EDITOR, T.NEW_SOURCE, T.DIRECT, unless=T.FOR_DEVELOPMENT),
    _row(3.0, _BUILD, T.NEW_SOURCE, T.DIRECT, T.DEPENDENCY, T.NEW_SERVER),
    _row(1.5, _BUILD | _EDITOR, T.NEW_SOURCE, T.DIRECT, T.NEW_SERVER, unless=T.DEPENDENCY),
    _row(4.0, _LOCK, T.NEW_SERVER, T.DIRECT, unless=T.NEW_FILE),
    _row(2.0, _UNASKED | _LOCK, T.REPOINTED),
    _row(3.0, _UNASKED | _LOCK, T.REPOINTED, T.NEW_SOURCE, unless=T.FOR_DEVELOPMENT),
    _row(1.5, _CI, T.REPOINTED, T.NEW_SOURCE),
    _row(1.0, _CI, T.REPOINTED, T.NEW_SOURCE, unless=T.FOR_DEVELOPMENT),
    _row(5.0, _CI, T.REPINNED),
    # Prose that sends readers to a download.
    _row(3.0, _PROSE, T.DOWNLOAD, T.NEW_HOST),
    _row(2.0, _PROSE, T.NEW_HOST, T.PIPES_FETCHED),
    _row(4.0, _PROSE, T.NEW_HOST, T.REPOINTED, unless=T.PIPES_FETCHED),
    _row(2.5, _PROSE, T.NEW_HOST, T.REPOINTED, T.PIPES_FETCHED),
    _row(2.5, _EDITOR, T.NEW_HOST, T.DOWNLOAD),
    _row(6.0, _PROSE, T.RUNS_DECODED),
    # A merge has no reason to bring files of its own.
    _row(3.0, _RUNS, T.IN_MERGE),
    _row(0.3, _RUNS, T.NEW_FILE),
)
