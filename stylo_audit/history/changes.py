"""What a commit changes: the lines that it adds and removes, file by file."""

from collections.abc import Callable

import pygit2
from msgspec import Struct

from stylo_audit.history import limits
from stylo_audit.history.ancestry import Planner, Step, TangledError
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.contents import Contents, contents_of
from stylo_audit.history.file_change import MISSING, ORDINARY_UNREAD, FileChange
from stylo_audit.history.hunks import diff, without_padding
from stylo_audit.history.merges import Merge
from stylo_audit.history.reader import Reader
from stylo_audit.history.renames import follow_renames
from stylo_audit.history.trees import differences, find_file

__all__ = [
    "MISSING", "ORDINARY_UNREAD", "Change", "FileChange", "read_change", "read_file", "read_text",
    "whole_file",
]  # fmt: skip


class Change(Struct):
    files: list[FileChange]
    """A path comes again for each language of the code that is embedded in its file."""
    excluded: int = 0
    """How many files the configuration left out."""
    missing: list[str] = []
    """The blobs that the object store lacks."""
    is_merge: bool = False
    """False for a commit that changes files and has one parent that holds all its others."""
    only_resolves: bool = False
    """It is a merge that does nothing but settle conflicts, with the words that were there."""
    objects: pygit2.Repository | None = None
    tree: str | None = None
    """The commit's tree, if there is a commit, for a view that looks at its other files."""


def read_change(
    objects: pygit2.Repository, commit: Commit, exclude: Callable[[str], bool] | None = None
) -> Change:
    """The change against the parent, or against what merging the parents gives."""
    plan, trees, tangle = _plan(objects, commit)
    reader = Reader(objects)
    if isinstance(plan, Step):
        merge = Merge(reader, plan)
        found = differences(objects, commit.tree, trees, merge.is_settled)
        deltas, rest = reader.select(found, commit.tree, exclude)
        files = list(merge.changes(deltas))
        is_merge, only_resolves = True, merge.only_resolves and not rest
    else:
        deltas, rest = reader.select(differences(objects, commit.tree, trees), commit.tree, exclude)
        files = [file for delta in deltas for file in reader.changes(delta)]
        # `git merge --no-ff` also names a parent that the other one holds.
        is_merge = only_resolves = len(commit.parents) > 1 and trees == [commit.tree]
    files += rest
    if tangle:
        files.append(FileChange(".", "modified", blobs=(commit.tree,), unread=tangle))
    follow_renames(files)
    only_resolves = only_resolves and not tangle
    return Change(
        files, reader.excluded, reader.missing, is_merge, only_resolves, objects, commit.tree
    )


def _plan(
    objects: pygit2.Repository, commit: Commit
) -> tuple[Step | int, list[str | None], str | None]:
    """How to merge the parents, and the trees for that. Failing that, the first one and why."""
    parents, planner = list(dict.fromkeys(commit.parents)), Planner(objects)
    try:
        if len(parents) > limits.MAX_PARENTS:
            raise TangledError(f"a merge of more than {limits.MAX_PARENTS} parents")
        return planner.plan(parents), planner.trees, None
    except TangledError as why:
        return 0, [read_commit(objects, parents[0]).tree], str(why)


def whole_file(path: str, data: bytes) -> Change:
    """The change that would add this file."""
    return _added(path, contents_of(path.rpartition("/")[2], data))


def read_file(objects: pygit2.Repository, commit: str, path: str) -> Change:
    """The change that would add a commit's file. It adds nothing if there is no such file."""
    entry = find_file(objects, read_commit(objects, commit).tree, path)
    return _added(path, Reader(objects).old_contents(path, entry))


def read_text(objects: pygit2.Repository, commit: str, path: str) -> str:
    """A file as `read_change` sees it, less any embedded code. Empty if it is not text."""
    entry = find_file(objects, read_commit(objects, commit).tree, path)
    return Reader(objects).old_contents(path, entry).text


def _added(path: str, new: Contents) -> Change:
    file = FileChange(path, "added", new.kind, diff("", new.text), after=new.text)
    file.language, file.unread = new.language, new.unread
    files = [file]
    for language, code in new.embedded.items():
        files.append(FileChange(path, "added", after=code, language=language, embedded=True))
        files[-1].hunks = without_padding(diff("", code))
    return Change(files)
