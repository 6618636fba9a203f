"""What a commit changes: the lines that it adds and removes, file by file."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import pygit2

from stylo_audit.history.commits import Commit, decode, read_commit
from stylo_audit.history.trees import Delta, Entry, differences

MAX_FILE_BYTES = 16 * 2**20
MAX_COMMIT_BYTES = 128 * 2**20
MAX_FILES = 10_000
_MAX_DIFF_LINES = 20_000  # beyond this a line diff can take quadratic time; compare sets
_CODING = re.compile(rb"(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
_PYTHON = (".py", ".pyi", ".pyw")

MISSING = "missing from the object store"


@dataclass(slots=True)
class Hunk:
    line: int
    """Where the added lines start in the new file, counted from 1."""
    added: list[str]
    removed: list[str]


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


def is_python(path: str) -> bool:
    return path.lower().endswith(_PYTHON)


def read_change(
    objects: pygit2.Repository, commit: Commit, exclude: Callable[[str], bool] | None = None
) -> Change:
    """The change against the parent. For a merge, only what no parent has."""
    trees: list[str | None] = [read_commit(objects, parent).tree for parent in commit.parents]
    reader = _Reader(objects)
    change = Change([])
    for delta in differences(objects, commit.tree, trees or [None]):
        if len(change.files) + change.excluded == MAX_FILES:
            why = f"the commit changes more than {MAX_FILES:,} files"
            change.files.append(FileChange(delta.path, "modified", unread=why))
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

    def file_change(self, delta: Delta) -> FileChange:
        path, new, olds = delta
        file = FileChange(path, "deleted" if not new else "modified" if any(olds) else "added")
        entries = [entry for entry in (new, *olds) if entry]
        file.blobs = tuple(entry.oid for entry in entries if not entry.is_submodule)
        if entries[0].is_submodule or entries[0].is_link:
            file.kind = "link" if entries[0].is_link else "submodule"
            return file
        try:
            after = self.text(path, new)
            befores = [self.text(path, old) or "" for old in olds]
        except _UnreadError as why:
            file.unread = str(why) if new else None  # a deletion adds nothing to read
            return file
        if after is None:
            file.kind = "binary"
            return file
        file.before, file.after = "".join(befores), after
        file.hunks = (
            _hunks(file.before, after) if len(olds) == 1 else _new_lines(file.before, after)
        )
        return file

    def text(self, path: str, entry: Entry | None) -> str | None:
        """The file with plain newlines and no byte-order mark, or None if it is binary."""
        if entry is None or entry.is_submodule:
            return ""
        try:
            size = self.objects.odb.read_header(entry.oid)[1]
            if size > MAX_FILE_BYTES:
                raise _UnreadError(f"larger than {MAX_FILE_BYTES >> 20} MiB")
            if size > self.allowance:
                raise _UnreadError(f"the commit's files pass {MAX_COMMIT_BYTES >> 20} MiB")
            data = self.objects.odb.read(entry.oid)[1]
        except (KeyError, pygit2.GitError):
            raise _UnreadError(MISSING) from None
        self.allowance -= size
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16", "replace").encode()
        # One NUL, which git takes for binary, must not hide a script.
        if data.count(b"\0", 0, 8000) > 2 and not is_python(path):
            return None
        data = data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        coding = _CODING.match(data[:400]) if is_python(path) else None
        text = decode(data, coding[1].decode() if coding else "utf-8")
        return text if text.endswith("\n") or not text else text + "\n"


def _lines(text: str) -> list[str]:
    return text.split("\n")[:-1]  # `splitlines` would also break at form feeds


def _hunks(before: str, after: str) -> list[Hunk]:
    old, new = _lines(before), _lines(after)
    if not old or not new:
        return [Hunk(1, new, old)]
    if len(old) + len(new) > _MAX_DIFF_LINES:
        kept = set(new)
        return [*_new_lines(before, after), Hunk(1, [], [x for x in old if x not in kept])]
    patch = pygit2.Patch.create_from(
        before.encode(), after.encode(), flag=pygit2.enums.DiffOption.FORCE_TEXT, context_lines=0
    )
    return [
        Hunk(
            h.new_start,
            new[h.new_start - 1 : h.new_start - 1 + h.new_lines],
            old[h.old_start - 1 : h.old_start - 1 + h.old_lines],
        )
        for h in patch.hunks
    ]


def _new_lines(before: str, after: str) -> list[Hunk]:
    """The runs of lines of `after` that are nowhere in `before`."""
    known = set(_lines(before))
    hunks: list[Hunk] = []
    for number, line in enumerate(_lines(after), 1):
        if line in known:
            continue
        if hunks and hunks[-1].line + len(hunks[-1].added) == number:
            hunks[-1].added.append(line)
        else:
            hunks.append(Hunk(number, [line], []))
    return hunks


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
                try:
                    elsewhere.update(_lines(reader.text(path, old) or ""))
                except _UnreadError:
                    continue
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
    home = {line: i for i, file in enumerate(deleted) for line in _lines(file.before)}
    for file in files:
        if file.status == "added":
            lines = set(_lines(file.after))
            shared = Counter(home[line] for line in lines if line in home)
            if blobs.intersection(file.blobs) or 2 * max(shared.values(), default=0) > len(lines):
                file.status = "renamed"
