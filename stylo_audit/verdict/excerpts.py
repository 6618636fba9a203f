"""Finds a commit's most foreign hunk and its author's nearest snippet, and reads both from git."""

from dataclasses import replace

import numpy as np

from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.profiles.traces import Traces
from stylo_audit.records import Excerpt
from stylo_audit.snippets.extract import MAX_LINES, Snippet
from stylo_audit.verdict import neighbours
from stylo_audit.verdict.panel import Panel
from stylo_audit.verdict.trial import Trial
from stylo_audit.views.risk import Mark, shown_by

_WIDTH = 300
_GLANCE = 10  # lines that every report has room for


def foreign_hunk(traces: Traces, trial: Trial, commit: Commit, mark: Mark | None) -> Snippet | None:
    """The marked hunk if there is one, else the one with the least support from neighbours."""
    snippets = traces.snippets(commit)
    if mark:
        marked = (s for s in snippets if s.path == mark.path and s.line >= mark.line)
        return next((_focused(snippet, mark) for snippet in marked), None)
    places = trial.traces[0].content.places
    if not places:
        return None
    _, own, _, other = neighbours.search(trial)
    # A long stretch of code says more than a short one, or than prose.
    weight = np.array([min(place.size, 600) * (1 if place.python else 0.3) for place in places])
    place = places[
        int(np.argmax(np.sqrt(weight) * (1 + np.maximum(other, 0) - 2 * np.maximum(own, 0))))
    ]
    return next((s for s in snippets if (s.path, s.line) == (place.path, place.line)), None)


def _focused(snippet: Snippet, mark: Mark) -> Snippet:
    """Start where the traits are, or a long hunk would be cut off before them."""
    lines = snippet.text.split("\n")
    start = max(
        range(0, len(lines), _GLANCE // 2),
        key=lambda at: shown_by("\n".join(lines[at : at + _GLANCE]), mark).bit_count(),
    )
    return replace(snippet, line=snippet.line + start, text="\n".join(lines[start:]))


def nearest_own(
    traces: Traces, panel: Panel, trial: Trial, hunk: Snippet
) -> tuple[Excerpt, float] | None:
    pool = panel.arrays
    own = trial.own[0, pool["snippets.rows"]]
    alike = own & (pool["snippets.python"] == (hunk.kind != "text"))
    candidates = np.flatnonzero(alike if alike.any() else own)
    if not len(candidates):
        return None
    cosines = pool["snippets.vectors"][candidates] @ traces.embed([hunk])[0]
    best = candidates[cosines.argmax()]
    trace = panel.known[pool["snippets.rows"][best]]
    place = trace.content.places[pool["snippets.places"][best]]
    for snippet in traces.snippets(read_commit(traces.objects, trace.sha)):
        if (snippet.path, snippet.line) == (place.path, place.line):
            return excerpt(trace.sha, snippet), min(float(cosines.max()), 1.0)
    return None


def excerpt(sha: str, snippet: Snippet) -> Excerpt:
    lines = snippet.text.split("\n", MAX_LINES)[:MAX_LINES]
    text = "\n".join(line if len(line) <= _WIDTH else line[:_WIDTH] + "…" for line in lines)
    return Excerpt(sha, snippet.path, snippet.line, text)
