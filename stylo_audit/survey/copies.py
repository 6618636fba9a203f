"""What each commit adds, by which its copies are found on any ref and in any repository."""

from collections.abc import Iterator, Sequence

from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Excerpt
from stylo_audit.trace import Part
from stylo_audit.views import digests

_AT_A_TIME = 1_000


def parts_of(
    traces: Traces, shas: Sequence[str], progress: Progress | None
) -> Iterator[tuple[str, tuple[Part, ...]]]:
    traces.prepare(shas, progress)
    for start in range(0, len(shas), _AT_A_TIME):
        for trace in traces.get(shas[start : start + _AT_A_TIME]):
            yield trace.sha, trace.content.parts


def shown_part(traces: Traces, shown: Excerpt, parts: Sequence[Part]) -> Part | None:
    """The hunk that a finding shows, if that is a large one. A trace keeps only the largest."""
    if len(parts) > digests.MOST_HUNKS:
        parts = digests.parts_of(traces.change(traces.commit(shown.commit)).files, None)
    last = shown.line + shown.text.count("\n")
    hunks = (part for part in parts[1:] if part.path == shown.path and part.line <= last)
    return next((part for part in hunks if shown.line < part.line + part.lines), None)
