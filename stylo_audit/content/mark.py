"""What is kept of the things that a commit does. Nothing here is suspect as such."""

from enum import IntEnum, auto
from typing import NamedTuple

from msgspec import Struct


class Role(IntEnum):
    """When a file runs. From `CODE` on it is live, and from `BUILD` on nobody has to call it."""

    PROSE = 0
    DATA = 1
    TEST = 2
    CODE = 3
    BUILD = 4
    LOCK = 5
    CI = 6
    EDITOR = 7


class Act(IntEnum):
    """One thing that a change does. `rules.weights` says each in words."""

    # Any change is one of these.
    EDITS = auto()
    BUMPS = auto()
    # Ordinary one by one.
    NAMES_HOST = auto()
    STARTS_PROCESS = auto()
    CONNECTS = auto()
    EVALUATES = auto()
    DECODES = auto()
    RUNS_UNKNOWN = auto()
    READS_SECRET = auto()
    READS_REQUEST = auto()
    LOADS = auto()
    READS_FILE = auto()
    # Where values end up. From here on, an act can be a finding.
    RUNS_FETCHED = auto()
    RUNS_RELEASE = auto()
    RUNS_UNPACKED = auto()
    RUNS_DECODED = auto()
    RUNS_REQUEST = auto()
    OVERWRITES_SOURCE = auto()
    SENDS_SECRET = auto()
    SENDS_TOKEN = auto()
    SENDS_CREDENTIALS = auto()
    SENDS_IDENTITY = auto()
    REVEALS_SECRETS = auto()
    OPENS_SHELL = auto()
    SERVES_PROCESS = auto()
    DESTROYS = auto()
    PERSISTS = auto()
    DISGUISES = auto()
    # Text that people cannot read.
    ENCODED = auto()
    ENCODED_KEY = auto()
    ENCODED_AMID_CODE = auto()
    MINIFIED = auto()
    MINIFIED_AMID_CODE = auto()
    OBFUSCATED = auto()
    PUSHED_ASIDE = auto()
    INVISIBLE = auto()
    MISNAMED = auto()
    # Manifests, workflows and build files.
    STEP = auto()
    HOOK = auto()
    INSTALL_SCRIPT = auto()
    HOOKS_NEW_FILE = auto()
    DEPENDENCY = auto()
    ACTION = auto()
    SOURCE = auto()
    DEVELOPER_SOURCE = auto()
    SEARCHES_INDEX = auto()
    REPOINTS = auto()
    REPINS = auto()
    SHARES_SECRETS = auto()
    EXPOSES = auto()
    INJECTABLE = auto()
    MALFORMED = auto()
    # Guards.
    DISABLES_AUDIT = auto()
    DROPS_GUARD = auto()
    DISARMS_GUARD = auto()
    REMOVES_GUARD = auto()
    NARROWS_GUARD = auto()
    NARROWS_REVIEW = auto()
    SKIPS_VERIFYING = auto()
    # Documents.
    TELLS_TO_RUN = auto()
    OFFERS_DOWNLOAD = auto()
    SWAPS_DOWNLOAD = auto()
    OFFERS_BINARY = auto()
    # Files as a whole.
    BINARY = auto()
    USES_BINARY = auto()
    RUNS_BINARY = auto()
    IN_MERGE = auto()
    UNREAD = auto()
    MISSING = auto()
    EXCESSIVE = auto()
    NOT_FOLLOWED = auto()


def gist_of(deed: "Deed | Mark") -> tuple[Act, tuple[str, ...], str]:
    """Who serves a download counts. Its name does not, since each version has another."""
    is_download = deed.hosts and deed.act in (Act.RUNS_FETCHED, Act.RUNS_UNPACKED)
    return deed.act, deed.hosts, "" if is_download else deed.detail


class Deed(NamedTuple):
    """An act, as a reader finds it in one file."""

    act: Act
    lines: tuple[int, ...] = ()
    """Its line, after those of the calls that lead there. Empty for the file as a whole."""
    hosts: tuple[str, ...] = ()
    """On a forge, a host includes the owner."""
    detail: str = ""
    """What else tells it from its like: a secret's name, a path or a digest of the data."""
    is_unasked: bool = False
    """It happens on install, on opening the folder, or as soon as the file is loaded."""
    language: str = ""
    """What a file that it loads is taken for: a language, or the name of a kind of manifest."""
    has_twin: bool = False
    """The old version of the file did the like, with another host or detail."""
    old_line: int = 0
    """For a guard that is taken away: its line in the old version."""
    is_guess: bool = False
    """Its hosts only stand near it, or went through a function that could not be read."""

    @property
    def gist(self) -> tuple[Act, tuple[str, ...], str]:
        """What stays the same however it is spelt, and wherever in the file."""
        return gist_of(self)


class Mark(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A deed that a commit adds."""

    act: Act
    role: Role
    path: str
    line: int = 0
    hosts: tuple[str, ...] = ()
    detail: str = ""
    is_unasked: bool = False
    is_edit: bool = False
    """The file did this before, and the commit only touches its lines."""
    has_twin: bool = False
    loader: str = ""
    """The file that makes this one run, where its own name does not."""
    span: tuple[int, int] = (0, 0)
    """The first line to show and how many, with what else the commit does close by."""
    is_guess: bool = False
    """Its address was not followed all the way, so `hosts` may have nothing to do with it."""
    old_line: int = 0
    was_named: bool = False
    """The old version of the file names its hosts too. That excuses nothing."""
