"""What is kept of a place in a commit. Nothing here is suspect as such."""

from enum import IntEnum, IntFlag, auto
from typing import NamedTuple

from msgspec import Struct


class Role(IntEnum):
    """When a file runs. From `BUILD` on, nobody has to call it."""

    PROSE = 0
    TEST = 1
    DATA = 2
    CODE = 3
    BUILD = 4
    LOCK = 5
    CI = 6
    EDITOR = 7


class Trait(IntFlag):
    """`rules.wording` says each in words."""

    # What the added lines call.
    PROCESS = auto()
    NETWORK = auto()
    EVALUATE = auto()
    LOAD = auto()
    DECODE = auto()
    SECRET = auto()
    HARVEST = auto()
    ALL_SECRETS = auto()
    PRINTS_SECRET = auto()
    IDENTIFY = auto()
    REQUEST = auto()
    UPLOAD = auto()
    STEALTH = auto()
    PERSIST = auto()
    DESTROY = auto()
    PERMIT = auto()
    # How those calls are joined.
    RUNS_FETCHED = auto()
    PIPES_FETCHED = auto()
    RUNS_DECODED = auto()
    RUNS_REQUEST = auto()
    SENDS_SECRET = auto()
    REMOTE_SHELL = auto()
    AT_IMPORT = auto()
    GAINED = auto()
    FIRST_HERE = auto()
    # Text that people cannot read.
    ENCODED = auto()
    MINIFIED = auto()
    OBFUSCATED = auto()
    MASKED = auto()
    PUSHED_ASIDE = auto()
    INVISIBLE = auto()
    MISNAMED = auto()
    AMID_READABLE = auto()
    UNLABELLED = auto()
    # Manifests, workflows and build files.
    MALFORMED = auto()
    HOOK = auto()
    INSTALL_SCRIPT = auto()
    STEP = auto()
    DEPENDENCY = auto()
    ACTION = auto()
    DIRECT = auto()
    FOR_DEVELOPMENT = auto()
    REPOINTED = auto()
    REPINNED = auto()
    EXPOSED = auto()
    INJECTABLE = auto()
    USES_BINARY = auto()
    LAUNCHED = auto()
    # Addresses.
    NEW_HOST = auto()
    NEW_SERVER = auto()
    NEW_SOURCE = auto()
    BARE_ADDRESS = auto()
    DOWNLOAD = auto()
    # The file as a whole.
    NEW_FILE = auto()
    BINARY = auto()
    UNREAD = auto()
    IN_MERGE = auto()
    BUMP = auto()
    RUNS_SAVED = auto()


class Sign(NamedTuple):
    """One trait, on one line of a file."""

    trait: int
    line: int


class Mark(Struct, frozen=True, array_like=True):
    """What a commit adds to one file."""

    role: int
    traits: int
    """Which hosts and sources are new is decided later, unless they were too many to keep."""
    path: str
    line: int = 0
    """Where the weightiest lines start, or 0 for the file as a whole."""
    lines: int = 0
    hosts: tuple[str, ...] = ()
    """Those that the added lines name. On a forge, a host includes the owner."""
    sources: tuple[str, ...] = ()
    """The hosts that new dependencies and actions come from."""
    settled: tuple[str, ...] = ()
    """Those of `hosts` and `sources` that the file named already."""
    unreadable: int = 0
    """How many characters are encoded or minified."""
    files: tuple[str, ...] = ()
    """The names of files that a build starts to use, and that could be binaries."""
