"""What a merge commit does beyond what merging its parents gives."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from stylo_audit.history import three_way
from stylo_audit.history.ancestry import Step
from stylo_audit.history.file_change import FileChange
from stylo_audit.history.hunks import Hunk, diff, lines_of
from stylo_audit.history.reader import Reader
from stylo_audit.history.renames import likeliest_home
from stylo_audit.history.three_way import Conflict
from stylo_audit.history.trees import Delta, TreeEntry

_SLACK = 3  # lines by which a diff may place a resolution beside its conflict
_NEW_WORDS = 3  # anyone can arrange a conflict, so a resolution must be made of what was there
_WORD = re.compile(r"[^\W\d]\w*")


def outcomes(plan: Step | int, entries: Sequence[TreeEntry | None]) -> frozenset[TreeEntry | None]:
    """What the merge gives for one path: one entry, or the rivals if several sides changed it."""
    if isinstance(plan, int):
        return frozenset({entries[plan]})
    base, ours, theirs = (outcomes(side, entries) for side in plan)
    if len(base) == 1 and base in (ours, theirs):
        return theirs if base == ours else ours
    return ours | theirs


class Merge:
    """Reads the files that are not simply one side's. Each has an old version in every tree."""

    def __init__(self, reader: Reader, plan: Step) -> None:
        self._reader, self._plan = reader, plan
        self._strays = False
        self._new_words: set[str] = set()

    @property
    def only_resolves(self) -> bool:
        return not self._strays and len(self._new_words) <= _NEW_WORDS

    def is_settled(self, new: TreeEntry | None, olds: Sequence[TreeEntry | None]) -> bool:
        return outcomes(self._plan, olds) == {new}

    def changes(self, deltas: list[Delta]) -> Iterator[FileChange]:
        for delta in self._across_renames(deltas):
            if not self.is_settled(delta.new, delta.olds):
                yield from self._own(delta)

    def _own(self, delta: Delta) -> list[FileChange]:
        path, new, olds = delta
        rivals = outcomes(self._plan, olds)
        if len(rivals) == 1:  # no side gives a reason to touch it
            self._strays = True
            return self._reader.changes(Delta(path, new, tuple(rivals)))
        files = file, *_ = self._reader.changes(delta, self._compare)
        if file.kind != "text" and new in rivals:
            return []
        new_mode = new and new.mode not in {rival.mode for rival in rivals if rival}
        if file.kind != "text" or file.unread or new_mode:
            self._strays = True
        elif not any(part.hunks for part in files):
            return []
        return files

    def _compare(self, olds: list[str], after: str) -> tuple[str, list[Hunk]]:
        before, conflicts = _merged(self._plan, olds)
        hunks = diff(before, after) if before != after else []
        ends = [conflict.end for conflict in conflicts]
        strays = [hunk for hunk in hunks if not _resolves(hunk, conflicts, ends)]
        added = Counter(x for hunk in hunks for x in hunk.added if x.strip())
        removed = Counter(x for hunk in hunks for x in hunk.removed if x.strip())
        if added == removed and not any(_has_text(hunk) for hunk in strays):
            return before, []  # both sides are kept, in some order
        self._strays |= any(map(_has_text, strays))
        words = set(_WORD.findall("\n".join(added))).difference(_WORD.findall("\n".join(removed)))
        for old in set(olds):
            if words:  # a pass over a whole text is the costly part
                words.difference_update(_WORD.findall(old))
        self._new_words |= words
        return before, hunks

    def _across_renames(self, deltas: list[Delta]) -> list[Delta]:
        """Makes one file of two where some sides renamed it and others changed it."""
        gone = [delta for delta in deltas if not delta.new and not all(delta.olds)]
        moved = [delta for delta in deltas if delta.new and any(delta.olds) and not all(delta.olds)]
        if not gone or not moved:
            return deltas
        blobs = {old.oid: i for i, delta in enumerate(gone) for old in delta.olds if old}
        homes = {line: i for i, delta in enumerate(gone) for line in self._old_lines(delta)}
        by_path = {delta.path: delta for delta in deltas}
        for delta in moved:
            home = next((blobs[old.oid] for old in delta.olds if old and old.oid in blobs), None)
            home = likeliest_home(self._old_lines(delta), homes) if home is None else home
            if home is None or gone[home].path not in by_path:
                continue
            pairs = list(zip(delta.olds, gone[home].olds, strict=True))
            if not any(here and there for here, there in pairs):
                by_path[delta.path] = delta._replace(olds=tuple(a or b for a, b in pairs))
                del by_path[gone[home].path]
        return list(by_path.values())

    def _old_lines(self, delta: Delta) -> Iterator[str]:
        for old in dict.fromkeys(delta.olds):
            yield from lines_of(self._reader.old_contents(delta.path, old).text)


def _merged(plan: Step | int, texts: list[str]) -> tuple[str, list[Conflict]]:
    """Only the last step's conflicts count: git refuses others in a merge of many parents."""
    if isinstance(plan, int):
        return texts[plan], []
    return three_way.merge(*(_merged(side, texts)[0] for side in plan))


def _has_text(hunk: Hunk) -> bool:
    return any(line.strip() for line in hunk.added + hunk.removed)


def _resolves(hunk: Hunk, conflicts: list[Conflict], ends: list[int]) -> bool:
    """Whether it is at a conflict, and removes only lines that are disputed there."""
    start = hunk.old_line - 1
    first = last = bisect_left(ends, start - _SLACK)
    while last < len(conflicts) and conflicts[last].start <= start + len(hunk.removed) + _SLACK:
        last += 1
    left = {line for line in hunk.removed if _WORD.search(line)}
    for conflict in conflicts[first:last]:
        left = left - conflict.disputed
    return start >= 0 and last > first and not left
