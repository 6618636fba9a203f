"""The reading of a commit that goes into its key.

Users store keys, so this gives the same lines for ever, however `read_change` comes to read them.
"""

import codecs
import re
from contextlib import suppress
from itertools import islice

import pygit2

from stylo_audit.history import limits
from stylo_audit.history.binaries import LFS_POINTER
from stylo_audit.history.commits import Commit, decode, read_commit
from stylo_audit.history.contents import Contents
from stylo_audit.history.file_change import FileChange
from stylo_audit.history.hunks import Hunk, diff, lines_of, new_lines
from stylo_audit.history.reader import Reader
from stylo_audit.history.renames import follow_renames
from stylo_audit.history.text import UTF16_MARKS, plain_newlines
from stylo_audit.history.trees import UnwalkableError, differences
from stylo_audit.languages import python


def keyed_files(objects: pygit2.Repository, commit: Commit) -> list[FileChange]:
    """The change against the parent. For a merge, only the lines that no parent has."""
    parents = commit.parents[: limits.MAX_PARENTS]
    trees: list[str | None] = [read_commit(objects, parent).tree for parent in parents]
    reader = Reader(objects, _decode, cuts_data=True)
    deltas, rest = reader.select(differences(objects, commit.tree, trees or [None]), commit.tree)
    files = [file for delta in deltas for file in reader.changes(delta, _compare)] + rest
    if len(trees) > 1:
        files = _beyond_parents(reader, commit.tree, trees, files)
    follow_renames(files, inherits=lambda old, new: True)
    return files


def _decode(name: str, data: bytes) -> Contents:
    language = python.LANGUAGE if name.lower().endswith((".py", ".pyi", ".pyw")) else None
    coding = language and language.encoding_line
    if data.startswith(UTF16_MARKS):
        data, coding = data.decode("utf-16", "replace").encode(), None
    if data.count(b"\0", 0, 8000) > 2 and not coding:
        return Contents("binary")
    data = plain_newlines(data.removeprefix(codecs.BOM_UTF8))
    if LFS_POINTER.fullmatch(data):
        return Contents("binary")
    if coding and (line := re.match(coding, data)):
        data = plain_newlines(decode(data, line[1].decode()).encode())
    text = data.decode(errors="replace")
    return Contents("text", text if text.endswith("\n") or not text else text + "\n", language)


def _compare(olds: list[str], after: str) -> tuple[str, list[Hunk]]:
    before = "".join(dict.fromkeys(olds))
    return before, diff(before, after) if len(olds) == 1 else new_lines(before, after)


def _beyond_parents(
    reader: Reader, tree: str, parents: list[str | None], files: list[FileChange]
) -> list[FileChange]:
    """Drop what a merge only combined, also where one side renamed the file."""
    files = [f for f in files if f.hunks or f.unread or f.kind != "text" or f.status == "deleted"]
    if not any(file.hunks for file in files):
        return files
    elsewhere: set[str] = set()
    deltas = (d for parent in parents for d in differences(reader.objects, tree, [parent]))
    with suppress(UnwalkableError):
        for path, new, (old,) in islice(deltas, limits.MAX_FILES):
            if new is None and len(elsewhere) < limits.MAX_CHANGED_LINES:
                elsewhere.update(lines_of(reader.old_contents(path, old).text))
    kept = []
    for file in files:
        combined = bool(file.hunks) and not file.unread
        file.hunks = [hunk for hunk in file.hunks if not elsewhere.issuperset(hunk.added)]
        if file.hunks or not combined:
            kept.append(file)
    return kept
