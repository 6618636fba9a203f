"""Reads and compares the files of one commit, within the limits."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import pygit2
from msgspec.structs import replace

from stylo_audit.history import limits
from stylo_audit.history.contents import Contents, contents_of
from stylo_audit.history.file_change import MISSING, SUBMODULE, FileChange
from stylo_audit.history.hunks import Hunk, diff_in_parts, without_padding
from stylo_audit.history.objects import UNREADABLE, remembered
from stylo_audit.history.trees import Delta, TreeEntry, UnwalkableError
from stylo_audit.languages import carries_over

Decode = Callable[[str, bytes], Contents]
Compare = Callable[[list[str], str], tuple[str, list[Hunk]]]
"""From a text's older versions and its new one, the text that is changed and the hunks."""
_EMPTY = Contents()


class _UnreadError(Exception):
    pass


def _against_parent(olds: list[str], after: str) -> tuple[str, list[Hunk]]:
    return olds[0], diff_in_parts(olds[0], after)


class Reader:
    """With `cuts_data`, the limit on a line's length also holds outside code."""

    def __init__(
        self, objects: pygit2.Repository, decode: Decode = contents_of, *, cuts_data: bool = False
    ) -> None:
        self.objects = objects
        self.missing: list[str] = []
        self.excluded = 0
        self._decode, self._cuts_data = decode, cuts_data
        self._bytes_left = limits.MAX_COMMIT_BYTES
        self._lines_left = limits.MAX_CHANGED_LINES
        self._chars_left = limits.MAX_ADDED_CHARS

    def select(
        self, deltas: Iterable[Delta], tree: str, exclude: Callable[[str], bool] | None = None
    ) -> tuple[list[Delta], list[FileChange]]:
        """The files to read, and one unread file for all the rest if a limit ends the list."""
        chosen: list[Delta] = []
        try:
            for delta in deltas:
                if exclude and self.excluded < limits.MAX_EXCLUDED and exclude(delta.path):
                    self.excluded += 1
                elif len(chosen) < limits.MAX_FILES:
                    chosen.append(delta)
                else:
                    why = f"the commit changes more than {limits.MAX_FILES:,} files"
                    raise UnwalkableError(delta.path.encode(), why)
        except UnwalkableError as stop:
            return chosen, [FileChange(stop.path, "modified", blobs=(tree,), unread=str(stop))]
        return chosen, []

    def changes(self, delta: Delta, compare: Compare = _against_parent) -> list[FileChange]:
        """The change to a file, and then those to the code that is embedded in it."""
        path, new, olds = delta
        file = FileChange(path, "deleted" if not new else "modified" if any(olds) else "added")
        entries = [entry for entry in (new, *olds) if entry]
        file.blobs = tuple(entry.oid for entry in entries)
        if entries[0].is_submodule or entries[0].is_link:
            file.kind = "link" if entries[0].is_link else "submodule"
            file.unread = SUBMODULE if new and new.is_submodule else None
            return [file]
        files = [file]
        try:
            self._check_lines()
            after = self._contents(path, new)
            file.kind, file.unread = after.kind, after.unread
            if after.kind == "text" or after.embedded:
                read = {old: self.old_contents(path, old) for old in dict.fromkeys(olds)}
                self._read(files, [read[old] for old in olds], after, compare)
        except _UnreadError as why:
            file.unread = str(why)
        return files

    def old_contents(self, path: str, entry: TreeEntry | None) -> Contents:
        """An old version that cannot be read counts as empty, so all of the new one is judged."""
        with suppress(_UnreadError):
            return self._contents(path, entry)
        return _EMPTY

    def _read(
        self, files: list[FileChange], olds: list[Contents], new: Contents, compare: Compare
    ) -> None:
        (file,) = files
        was = olds[0].language
        # A file keeps its language when it loses its `#!` line, or when a header gains a class.
        keeps = was and (not new.language or new.language.family == was.family)
        file.language = was if keeps else new.language
        if new.kind == "text":
            texts = [old.text if carries_over(old.language, file.language) else "" for old in olds]
            self._fill(file, *compare(texts, new.text), new.text)
        for language in dict.fromkeys(x for version in (new, *olds) for x in version.embedded):
            after = new.embedded.get(language, "")
            before, hunks = compare([old.embedded.get(language, "") for old in olds], after)
            if hunks := without_padding(hunks):
                code = replace(file, kind="text", unread=None, language=language, embedded=True)
                self._fill(code, before, hunks, after)
                files.append(code)

    def _fill(self, file: FileChange, before: str, hunks: list[Hunk], after: str) -> None:
        self._lines_left -= sum(len(hunk.added) + len(hunk.removed) for hunk in hunks)
        self._check_lines()
        added = [line for hunk in hunks for line in hunk.added]
        if (size := sum(map(len, added))) > self._chars_left:
            raise _UnreadError(f"the commit adds more than {limits.MAX_ADDED_CHARS:,} characters")
        self._chars_left -= size
        file.before, file.after, file.hunks = before, after, hunks
        is_code = file.language is not None
        if (is_code or self._cuts_data) and (excess := limits.excess(added, is_code=is_code)):
            file.unread = excess  # the rest of the file is still judged
            for hunk in hunks:
                hunk.added = [line[: limits.MAX_LINE_CHARS] for line in hunk.added]

    def _check_lines(self) -> None:
        if self._lines_left < 0:
            raise _UnreadError(f"the commit changes more than {limits.MAX_CHANGED_LINES:,} lines")

    def _contents(self, path: str, entry: TreeEntry | None) -> Contents:
        if entry is None or entry.is_submodule:
            return _EMPTY
        try:
            size = _size(self.objects, entry.oid)
            if size > limits.MAX_FILE_BYTES:
                raise _UnreadError(f"larger than {limits.MAX_FILE_BYTES >> 20} MiB")
            if size > self._bytes_left:
                raise _UnreadError(f"the commit's files pass {limits.MAX_COMMIT_BYTES >> 20} MiB")
            self._bytes_left -= size
            read = next(read for most, read in _READERS if size <= most)
            contents = read(self.objects, entry.oid, path.rpartition("/")[2], self._decode)
        except UNREADABLE:
            self.missing.append(entry.oid)
            raise _UnreadError(MISSING) from None
        for text in (contents.text, *contents.embedded.values()):
            if len(text) > limits.MAX_FILE_LINES and text.count("\n") > limits.MAX_FILE_LINES:
                raise _UnreadError(f"longer than {limits.MAX_FILE_LINES:,} lines")
        return contents


def _read_blob(objects: pygit2.Repository, blob: str, name: str, decode: Decode) -> Contents:
    return decode(name, objects.odb.read(blob)[1])


@remembered(4096)  # one commit's new version is a later one's old
def _size(objects: pygit2.Repository, blob: str) -> int:
    return objects.odb.read_header(blob)[1]


_READERS = (
    (2**16, remembered(1024)(_read_blob)),
    (2**19, remembered(64)(_read_blob)),
    (2**22, remembered(8)(_read_blob)),
    (limits.MAX_FILE_BYTES, _read_blob),
)
"""For blobs up to each size. The smaller they are, the more are kept."""
