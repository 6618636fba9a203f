"""What follows once a finding is closed as hostile: a repeat is `high`, and a clean-up is not."""

from collections.abc import Iterable, Iterator, Mapping

import pygit2

from stylo_audit.history.changes import read_change
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.objects import remembered
from stylo_audit.records import Kind, Reason, Severity, Signal
from stylo_audit.settings.config import Closure
from stylo_audit.trace import Trace

_Lines = frozenset[tuple[str, str]]
"""Each with its path."""


def repeats(traces: Iterable[Trace], closed: Mapping[str, Closure]) -> Iterator[tuple[str, Signal]]:
    """The closed commit gets the signal too. The resolver quiets it once its code is gone."""
    known = {digest: sha for sha, closure in closed.items() for digest in closure.digests}
    for trace in traces if closed else ():
        same = (known[part.digest] for part in trace.content.parts if part.digest in known)
        if trace.sha in closed:
            text = "it was closed as hostile, which quiets it only while its code is gone"
        elif first := next(same, None):
            text = f"it repeats the change of {first[:10]}, which was closed as hostile"
        else:
            continue
        reasons = (Reason("content", text),)
        yield trace.sha, Signal(Kind.RISKY_CONTENT, Severity.HIGH, "closed", reasons)


def is_clean_up(objects: pygit2.Repository, commit: Commit, closed: Iterable[str]) -> bool:
    """Whether it only takes out what closed commits added, and puts back what they took out.

    That is done in haste, at odd hours and with git's own message, so its style says nothing.
    """
    theirs = [_edits(objects, sha) for sha in closed if sha != commit.sha and sha in objects]
    if not theirs or len(commit.parents) != 1:
        return False
    added, removed = _edits(objects, commit.sha)
    planted, displaced = (frozenset().union(*side) for side in zip(*theirs, strict=True))
    return bool(added or removed) and removed <= planted and added <= displaced


@remembered(64)
def _edits(objects: pygit2.Repository, sha: str) -> tuple[_Lines, _Lines]:
    """What a commit adds and removes. A file that was not read as lines goes by its id."""
    added, removed = set(), set()
    for file in read_change(objects, read_commit(objects, sha)).files:
        added |= {(file.path, line) for hunk in file.hunks for line in hunk.added}
        removed |= {(file.path, line) for hunk in file.hunks for line in hunk.removed}
        if file.unread or file.source or not file.hunks:
            sides = [removed] if file.status == "deleted" else [added, removed]
            for side, blob in zip(sides, file.blobs or [sha], strict=False):
                side.add((file.path, f"\n{blob}"))
    return frozenset(added), frozenset(removed)
