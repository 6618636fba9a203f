"""The content view: what each hunk is able to do, and whether its file runs by itself.

Nothing here is suspect as such. The verdict asks how rare the combination is.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum, IntFlag, auto
from functools import lru_cache
from itertools import permutations

from msgspec import Struct

from stylo_audit.history.changes import MISSING, Change, FileChange
from stylo_audit.history.hunks import diff
from stylo_audit.snippets.extract import Snippet, essences, extract

_MOST_MARKS = 48
_MOST_HOSTS = 8


class Role(IntEnum):
    CODE = 0
    TEST = 1
    DATA = 2
    INSTALL = 3
    CI = 4
    EDITOR = 5


class Trait(IntFlag):
    NEW_FILE = auto()
    NEW_HOST = auto()
    DOWNLOAD = auto()
    EXECUTE = auto()
    DECODE = auto()
    SECRET = auto()
    OPAQUE = auto()
    HIDDEN = auto()
    BINARY = auto()
    UNREAD = auto()
    IN_MERGE = auto()


class Mark(Struct, frozen=True, array_like=True):
    """A place in a commit and its traits. `NEW_HOST` is decided later, from `hosts`."""

    role: int
    traits: int
    path: str
    line: int
    hosts: tuple[str, ...] = ()


_ROLES = {
    Role.EDITOR: r"(^|/)\.(vscode|idea|devcontainer|zed|claude|cursor|gemini|codex|windsurf|husky"
    r"|githooks)/|(^|/)\.(envrc|mcp\.json|devcontainer\.json|cursorrules|gitpod\.yml|exrc"
    r"|nvim\.lua|dir-locals\.el)$|\.code-workspace$",
    Role.CI: r"^\.github/(workflows|actions)/|^\.?(ci|circleci|buildkite|azure-pipelines)/"
    r"|(^|/)(\.gitlab-ci|\.travis|\.?appveyor|azure-pipelines|\.drone|action|\.pre-commit-config"
    r"|\.readthedocs)\.ya?ml$|(^|/)jenkinsfile$",
    Role.INSTALL: r"(^|/)(setup\.(py|cfg)|pyproject\.toml|pipfile|package\.json|\.npmrc|go\.mod"
    r"|cargo\.toml|build\.(rs|gradle)|pom\.xml|gemfile|makefile|configure(\.ac)?|cmakelists\.txt"
    r"|dockerfile|(site|user)customize\.py|pip\.conf|\.gitmodules|environment\.ya?ml)$"
    r"|(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$|\.(pth|gemspec|m4|lock)$|-lock\.",
    Role.DATA: r"\.(md|rst|txt|html?|po|pot|csv|tsv|svg|png|jpe?g|gif|ico|pdf|ipynb|css|json|xml"
    r"|sum|map|mo|woff2?|ttf)$|^\.stylo-audit"
    r"|(^|/)(authors|changes|changelog|news|readme|license|\.ds_store|\.gitignore|\.mailmap)$",
    Role.TEST: r"(^|/)(tests?|testing|t|fixtures|testdata)/|(^|/)test_|[_.](test|spec)\.\w+$",
}
_ROLE_PATTERNS = [(role, re.compile(pattern)) for role, pattern in _ROLES.items()]

# Plain substrings, since these are looked for in every added line of history.
_SIGNS = {
    Trait.DOWNLOAD: (
        "curl ", "wget ", "invoke-webrequest", "git+http", "index-url", "urlopen(", "urlretrieve(",
        " @ http", ".tar.gz", ".whl", ".tgz", "npx ",
    ),
    Trait.EXECUTE: (
        "exec(", "eval(", "eval ", "_eval_str", "__import__", "new function", "os.system", "popen(",
        "subprocess.", "child_process", "execsync", "exec.command", "| sh", "| bash", "|sh",
        "|bash", "sh -c", "powershell", '"command":', "postinstall", "preinstall",
    ),
    Trait.DECODE: (
        "base64", "b64decode", "b85decode", "atob(", "fromcharcode", "fromhex", "unhexlify",
        "decompress(", "marshal",
    ),
    Trait.SECRET: ("secrets.", "(secrets", "os.environ", "process.env", "getenv(", ".ssh/"),
}  # fmt: skip
_HOST = re.compile(r"://(?:[^/@\s]{0,100}@)?([a-z0-9][a-z0-9.-]{2,100}\.[a-z0-9]{1,20})")
_NOISE = re.compile(r"[A-Za-z0-9+/=_\\-]{56,}")
_NUMBERS = re.compile(r"(?:,(?:0x[0-9a-f]{1,6}|\d{1,3})){48}")
_HIDDEN = re.compile("[\u200b\u202a-\u202e\u2066-\u2069\u3164\U000e0000-\U000e01ef]")
_PUSHED_ASIDE = re.compile(r"\S[ \t]{120,}+[^\s|#]")


@lru_cache(maxsize=4096)
def role_of(path: str) -> Role:
    path = path[-500:].lower()
    return next((role for role, pattern in _ROLE_PATTERNS if pattern.search(path)), Role.CODE)


def unread_mark(path: str) -> Mark:
    return Mark(role_of(path), Trait.UNREAD.value, path, 0)


def marks(change: Change, snippets: list[Snippet], is_merge: bool) -> tuple[Mark, ...]:
    """One mark for each distinct kind of place, those with the most traits first."""
    distinct: dict[tuple[int, int, tuple[str, ...]], Mark] = {}
    common = Trait.IN_MERGE if is_merge else Trait(0)
    for mark in _marks(change, _arrivals(change, snippets), common):
        distinct.setdefault((mark.role, mark.traits, mark.hosts), mark)
    ranked = sorted(distinct.values(), key=lambda m: (-m.traits.bit_count(), -m.role))
    kinds = {(m.role, m.traits, bool(m.hosts)): m for m in reversed(ranked)}
    return tuple(dict.fromkeys([*reversed(kinds.values()), *ranked[:_MOST_MARKS]]))


def _arrivals(change: Change, written: list[Snippet]) -> list[Snippet]:
    """What was written, and what was moved to a file of another role, where it may now run."""
    groups, moved = defaultdict(list), False
    for file in change.files:
        role = role_of(file.path)
        if role >= Role.INSTALL and file.status == "renamed":
            file, moved = replace(file, hunks=diff("", file.after)), True
        groups[role].append(file)
    if len(groups) == 1 or not (moved or _lines_cross(list(groups.values()))):
        return written
    return [snippet for files in groups.values() for snippet in extract(Change(files))]


def _lines_cross(groups: list[list[FileChange]]) -> bool:
    """Whether a line that one group of files adds is one that another removes."""
    hunks = [[hunk for file in files for hunk in file.hunks] for files in groups]
    added = [set(essences([x for hunk in own for x in hunk.added])) - {b""} for own in hunks]
    removed = [essences([x for hunk in own for x in hunk.removed]) for own in hunks]
    return any(not added[i].isdisjoint(removed[j]) for i, j in permutations(range(len(groups)), 2))


def _marks(change: Change, snippets: list[Snippet], common: Trait) -> Iterator[Mark]:
    files = {}
    for file in change.files:
        if file.status != "deleted":
            role = role_of(file.path)
            traits = int(common | _file_traits(file, role))
            files[file.path] = file, role, traits
            yield Mark(role, traits, file.path, 0)
    known: dict[str, set[str]] = {}
    everything = "\n".join(snippet.text for snippet in snippets).lower()
    signs = [
        (sign, trait.value) for trait in _SIGNS for sign in _SIGNS[trait] if sign in everything
    ]
    for snippet in snippets:
        file, role, traits = files[snippet.path]
        lowered = snippet.text.lower()
        hosts = set(_HOST.findall(lowered))
        if hosts:
            if file.path not in known:
                known[file.path] = set(_HOST.findall(file.before.lower()))
            hosts -= known[file.path]
        traits |= _text_traits(snippet.text, lowered, signs)
        yield Mark(role, traits, file.path, snippet.line, tuple(sorted(hosts)[:_MOST_HOSTS]))


def _file_traits(file: FileChange, role: Role) -> Trait:
    traits = Trait(0)
    if file.status == "added" or (file.status == "renamed" and role >= Role.INSTALL):
        traits |= Trait.NEW_FILE
    if file.kind != "text" and file.status != "renamed":
        traits |= Trait.BINARY
    if file.unread not in (None, MISSING):  # a gap in an old clone is not the author's doing
        traits |= Trait.UNREAD
    return traits


def shown_by(text: str, mark: Mark) -> int:
    """Which of a mark's traits some of its lines show."""
    lowered = text.lower()
    signs = [(sign, trait.value) for trait in _SIGNS for sign in _SIGNS[trait]]
    new_host = any(host in lowered for host in mark.hosts) * Trait.NEW_HOST.value
    return _text_traits(text, lowered, signs) & mark.traits | new_host


def _text_traits(text: str, lowered: str, signs: list[tuple[str, int]]) -> int:
    traits = 0
    for sign, trait in signs:
        if sign in lowered:
            traits |= trait
    if len(text) >= 100 and _is_opaque(text):
        traits |= Trait.OPAQUE.value
    if (not text.isascii() and _HIDDEN.search(text)) or (
        " " * 120 in text and _PUSHED_ASIDE.search(text)
    ):
        traits |= Trait.HIDDEN.value
    return traits


def _is_opaque(text: str) -> bool:
    """Encoded data or minified code: more than a checksum, and not for people to read."""
    noise = 0
    for line in text.split("\n"):
        if len(line) < 56:
            continue
        if len(line) > 400 and line.count(" ") * 12 < len(line):
            return True
        if len(line) > 150 and _NUMBERS.search(line.replace(" ", "")):
            return True
        for run in _NOISE.findall(line):
            is_checksum = len(run) <= 72 and run.lower() == run
            if (
                not is_checksum
                and len(set(run)) > 12
                and 10 * sum(map(str.isdigit, run)) > len(run)
            ):
                noise += len(run)
    return noise >= 100
