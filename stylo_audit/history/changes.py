"""What a commit changes: the lines that it adds and removes, file by file."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import pygit2

from stylo_audit.history.commits import Commit, decode, read_commit
from stylo_audit.history.hunks import Hunk, diff, lines_of, new_lines
from stylo_audit.history.trees import Delta, Entry, differences

MAX_FILE_BYTES = 16 * 2**20
MAX_COMMIT_BYTES = 128 * 2**20
MAX_FILES = 10_000
_CODING = re.compile(rb"(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
_PYTHON = (".py", ".pyi", ".pyw")

MISSING = "missing from the object store"


@dataclass(slots=True)
class FileChange:
    path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    kind: Literal["text", "binary", "link", "submodule"] = "text"
    hunks: list[Hunk] = field(default_factory=list)
    before: str = ""
    after: str = ""
    blobs: tuple[str, ...] = ()
    """The ids of the old and new contents."""
    unread: str | None = None

    @property
    def is_python(self) -> bool:
        return is_python(self.path)


@dataclass(slots=True)
class Change:
    files: list[FileChange]
    excluded: int = 0
    """How many files the configuration left out."""
    missing: list[str] = field(default_factory=list)
    """The blobs that the object store lacks."""


def is_python(path: str) -> bool:
    return path.lower().endswith(_PYTHON)


def read_change(
    objects: pygit2.Repository, commit: Commit, exclude: Callable[[str], bool] | None = None
) -> Change:
    """The change against the parent. For a merge, only what no parent has."""
    trees: list[str | None] = [read_commit(objects, parent).tree for parent in commit.parents]
    reader = _Reader(objects)
    change = Change([], missing=reader.missing)
    for delta in differences(objects, commit.tree, trees or [None]):
        if len(change.files) == MAX_FILES:
            why = f"the commit changes more than {MAX_FILES:,} files"
            change.files.append(
                FileChange(delta.path, "modified", blobs=(commit.tree,), unread=why)
            )
            break
        if exclude and exclude(delta.path):
            change.excluded += 1
        else:
            change.files.append(reader.file_change(delta))
    if len(trees) > 1:
        change.files = _beyond_parents(reader, commit.tree, trees, change.files)
    _mark_renames(change.files)
    return change


class _UnreadError(Exception):
    pass


class _Reader:
    """Reads the files of one commit, within the limits."""

    def __init__(self, objects: pygit2.Repository) -> None:
        self.objects = objects
        self.allowance = MAX_COMMIT_BYTES
        self.missing: list[str] = []

    def file_change(self, delta: Delta) -> FileChange:
        path, new, olds = delta
        file = FileChange(path, "deleted" if not new else "modified" if any(olds) else "added")
        entries = [entry for entry in (new, *olds) if entry]
        file.blobs = tuple(entry.oid for entry in entries)
        if entries[0].is_submodule or entries[0].is_link:
            file.kind = "link" if entries[0].is_link else "submodule"
            return file
        try:
            after = self.text(path, new)
        except _UnreadError as why:
            file.unread = str(why)
            return file
        if after is None:
            file.kind = "binary"
            return file
        file.before, file.after = "".join(self.old_text(path, old) for old in olds), after
        file.hunks = diff(file.before, after) if len(olds) == 1 else new_lines(file.before, after)
        return file

    def old_text(self, path: str, entry: Entry | None) -> str:
        """An old version that cannot be read counts as empty, so all of the new one is judged."""
        try:
            return self.text(path, entry) or ""
        except _UnreadError:
            return ""

    def text(self, path: str, entry: Entry | None) -> str | None:
        if entry is None or entry.is_submodule:
            return ""
        try:
            size = self.objects.odb.read_header(entry.oid)[1]
            if size > MAX_FILE_BYTES:
                raise _UnreadError(f"larger than {MAX_FILE_BYTES >> 20} MiB")
            if size > self.allowance:
                raise _UnreadError(f"the commit's files pass {MAX_COMMIT_BYTES >> 20} MiB")
            self.allowance -= size
            read = _recent_text if size < 2**19 else _text
            return read(self.objects, entry.oid, is_python(path))
        except (KeyError, pygit2.GitError):
            self.missing.append(entry.oid)
            raise _UnreadError(MISSING) from None


def _text(objects: pygit2.Repository, blob: str, python: bool) -> str | None:
    return as_text(objects.odb.read(blob)[1], python)


def as_text(data: bytes, python: bool) -> str | None:
    """Plain newlines and no byte-order mark, however it was saved. None if it is binary."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    # One NUL, which git takes for binary, must not hide a script.
    if data.count(b"\0", 0, 8000) > 2 and not python:
        return None
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    coding = _CODING.match(data[:400]) if python else None
    text = decode(data, coding[1].decode() if coding else "utf-8")
    return text if text.endswith("\n") or not text else text + "\n"


_recent_text = lru_cache(maxsize=256)(_text)  # one commit's new version is a later one's old


def read_text(objects: pygit2.Repository, commit: str, path: str) -> str:
    """A file as `read_change` sees it. Empty if there is no such text file."""
    tree = objects[commit].peel(pygit2.Tree)
    if path not in tree or tree[path].type_str != "blob":
        return ""
    return _Reader(objects).old_text(path, Entry(tree[path].filemode, str(tree[path].id)))


def _beyond_parents(
    reader: _Reader, tree: str, parents: list[str | None], files: list[FileChange]
) -> list[FileChange]:
    """Drop what a merge only combined, also where one side renamed the file."""
    files = [f for f in files if f.hunks or f.unread or f.kind != "text" or f.status == "deleted"]
    if not any(file.hunks for file in files):
        return files
    elsewhere: set[str] = set()
    for parent in parents:
        for path, new, (old,) in differences(reader.objects, tree, [parent]):
            if new is None:
                elsewhere.update(lines_of(reader.old_text(path, old)))
    kept = []
    for file in files:
        combined = bool(file.hunks)
        file.hunks = [hunk for hunk in file.hunks if not elsewhere.issuperset(hunk.added)]
        if file.hunks or not combined:
            kept.append(file)
    return kept


def _mark_renames(files: list[FileChange]) -> None:
    """An added file is renamed if one deleted file had its content, or half of its lines."""
    deleted = [file for file in files if file.status == "deleted"]
    if not deleted:
        return
    blobs = {blob for file in deleted for blob in file.blobs}
    home = {line: i for i, file in enumerate(deleted) for line in lines_of(file.before)}
    for file in files:
        if file.status == "added":
            lines = set(lines_of(file.after))
            shared = Counter(home[line] for line in lines if line in home)
            if blobs.intersection(file.blobs) or 2 * max(shared.values(), default=0) > len(lines):
                file.status = "renamed"
