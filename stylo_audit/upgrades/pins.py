"""Finds what a commit's files take from git, and from package registries."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import pygit2

from stylo_audit.content.entries import MAX_CHARS, MalformedError, TooBigError
from stylo_audit.errors import AuditError
from stylo_audit.history.objects import read_object, size_of
from stylo_audit.history.trees import MAX_PATH_BYTES, TreeEntry, UnwalkableError, differences
from stylo_audit.records import Failure, Spot
from stylo_audit.settings.config import encoding_of
from stylo_audit.upgrades.formats import Found, reader_of, submodules

_GITMODULES = ".gitmodules"
_MOST_SEARCHED = 1_000  # pins of one file, since each search may read all of it
_MOST_LINKS = 8
_UNREADABLE: dict[type[Exception], str] = {
    TooBigError: "is too large",
    MalformedError: "does not parse",
    FileNotFoundError: "is a link to no file of the repository",
}
_CURE = "Check its pins by hand. If it is no real manifest, list it in the setting `exclude`."


@dataclass(frozen=True)
class Pin:
    address: str
    """As the file has it."""
    ref: str
    """A commit id, a tag or a branch. Empty for the default branch."""
    label: str
    """The version that a comment or a lock file gives beside a commit id."""
    spot: Spot = field(compare=False)


@dataclass
class Pins:
    git: list[Pin] = field(default_factory=list)
    registry: set[tuple[str, str]] = field(default_factory=set)
    """Each package's name and version."""
    failures: dict[tuple[str, str], Failure] = field(default_factory=dict)
    """For files that may hold pins and cannot be read, by path and blob id."""


def pins_of(
    objects: pygit2.Repository,
    tree: str,
    origin: str | None,
    skips: Callable[[str], bool] | None = None,
) -> Pins:
    """`origin` is the address that a submodule's may be relative to. `skips` leaves files out."""
    try:
        files = {path: entry for path, entry, _ in differences(objects, tree, [None]) if entry}
    except UnwalkableError as error:
        raise AuditError(f"the files under {error.path} cannot be listed: {error}", "") from None
    links = {path: entry.oid for path, entry in files.items() if entry.is_submodule}
    pins = Pins()
    for path, entry in sorted(files.items()):
        read = reader_of(path)
        if entry.is_submodule or not (read or path == _GITMODULES) or (skips and skips(path)):
            continue
        target = _followed(objects, files, path)
        oid = files[target or path].oid
        try:
            if target is None:
                raise FileNotFoundError
            text = _text(objects, oid, target)
            found = list(read(path, text) if read else submodules(text, links, origin))
        except tuple(_UNREADABLE) as error:
            cause = f"it {_UNREADABLE[type(error)]}, so its pins are unknown"
            pins.failures[path, oid] = Failure(path, cause, _CURE)
        else:
            pins.registry |= {(one.address, one.ref) for one in found if one.is_registry}
            pins.git += _placed([one for one in found if not one.is_registry], target, text)
    return pins


def _followed(objects: pygit2.Repository, files: Mapping[str, TreeEntry], path: str) -> str | None:
    """The file that a path leads to, through any symbolic links."""
    for _ in range(_MOST_LINKS):
        entry = files.get(path)
        if entry is None or entry.is_submodule:
            break
        if not entry.is_link:
            return path
        if size_of(objects, entry.oid, path) > MAX_PATH_BYTES:
            break
        target = read_object(objects, entry.oid, path).decode(errors="replace")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return None


def _text(objects: pygit2.Repository, oid: str, path: str) -> str:
    """Every line ends in a line feed, wherever pip or YAML would end one."""
    if size_of(objects, oid, path) > MAX_CHARS:
        raise TooBigError
    data = read_object(objects, oid, path)
    return "".join(f"{line}\n" for line in data.decode(encoding_of(data), "replace").splitlines())


def _placed(found: list[Found], path: str, text: str) -> Iterator[Pin]:
    lines = text.split("\n")
    for one in found[:_MOST_SEARCHED]:
        number = one.line or _line_of(one, text)
        spot = Spot(path, number, lines[number - 1][:500], True)
        yield Pin(one.address, one.ref, one.label, spot)
    for one in found[_MOST_SEARCHED:]:
        yield Pin(one.address, one.ref, one.label, Spot(path, one.line or 1, "", False))


def _line_of(found: Found, text: str) -> int:
    """The first that holds the ref, from the address's line on. Failing that, the address's."""
    address = max(text.find(found.written or found.address), 0)
    line_start = text.rfind("\n", 0, address) + 1
    ref = text.find(found.ref, line_start, address + 2_000)
    return text.count("\n", 0, max(address, ref)) + 1
