"""Reads the lines that a finding rests on from git, with the author's nearest snippet."""

from difflib import get_close_matches
from functools import cache

import numpy as np
from msgspec.structs import replace

from stylo_audit.history.changes import Change
from stylo_audit.history.commits import Commit
from stylo_audit.history.hunks import Hunk, lines_of
from stylo_audit.history.objects import remembered
from stylo_audit.numeric.arrays import Floats
from stylo_audit.profiles.traces import Traces
from stylo_audit.records import Excerpt, Judgement, Reason
from stylo_audit.scoring.ability import placed
from stylo_audit.snippets.extract import MAX_LINES, Snippet, extract
from stylo_audit.verdict.resolve import Lines
from stylo_audit.views.reading import styled_snippets
from stylo_audit.views.strangers import with_own_names

_WIDTH = 1_000
_CONTEXT = 3
_COMPARED = 6  # snippets of each commit
_ALIKE = 0.6  # the least likeness of a line to the one that it replaces
_REPLACED = 20  # lines of a hunk


def with_excerpts(judgement: Judgement, commit: Commit, lines: Lines, traces: Traces) -> Judgement:
    change = traces.change(replace(commit, parents=(lines.replaces,)) if lines.replaces else commit)
    if lines.place:
        snippets = _at(change, *lines.place, lines.focus)
    else:
        snippets = styled_snippets(extract(change))[:_COMPARED]
    judgement = _completed(judgement, change, snippets if lines.place else [])
    if lines.place:
        removed = _removed(commit.sha, change, lines.place[0], lines)
        judgement = replace(judgement, removed=removed)
    if not snippets:
        return judgement
    if not lines.place:  # the score rests on the commit's main language, or on its prose
        snippets = [s for s in snippets if s.language == snippets[0].language]
    own = [
        (sha, snippet, vector)
        for sha in lines.alike
        for snippet, vector in zip(*_embedded(traces, sha), strict=True)
        if snippet.language == snippets[0].language
    ]
    if not own:
        return replace(judgement, hunk=_focused(_excerpt(commit.sha, snippets[0], change), lines))
    cosines = traces.embed(snippets) @ np.stack([vector for *_, vector in own]).T
    # A long stretch that is far from the author's own says more than a short one.
    weights = [min(len(snippet.text), 600) ** 0.5 for snippet in snippets]
    farthest = int(((1 - cosines.max(axis=1)) * weights).argmax())
    return replace(
        judgement,
        hunk=_focused(_excerpt(commit.sha, snippets[farthest], change), lines),
        nearest=_excerpt(*own[cosines[farthest].argmax()][:2]),
        similarity=round(min(float(cosines[farthest].max()), 1.0), 4),
    )


def _completed(judgement: Judgement, change: Change, shown: list[Snippet]) -> Judgement:
    """Its reasons get the lines and names that only the change has."""

    @cache  # a signal has the same reasons as its judgement
    def complete(reason: Reason) -> Reason:
        for snippet in shown:
            if f" {snippet.path}:{snippet.line} " in reason.text and snippet.language:
                before = "\n".join(x.before for x in change.files if x.path == snippet.path)
                text = with_own_names(reason.text, snippet.text, before, snippet.language)
                reason = replace(reason, text=text)
        return placed(reason, change)

    return replace(
        judgement,
        reasons=tuple(map(complete, judgement.reasons)),
        signals=tuple(
            replace(one, reasons=tuple(map(complete, one.reasons))) for one in judgement.signals
        ),
    )


def _focused(excerpt: Excerpt, lines: Lines) -> Excerpt:
    """All of it stays, since follow-ups and removals are judged by all of it."""
    numbers = range(excerpt.line, excerpt.line + excerpt.text.count("\n") + 1)
    is_one_of_many = lines.focus in numbers and len(numbers) > 1
    return replace(excerpt, focus=lines.focus) if is_one_of_many else excerpt


def _removed(sha: str, change: Change, path: str, lines: Lines) -> Excerpt | None:
    """The guard that is taken away, or the line that the one in question takes the place of."""
    for file in (file for file in reversed(change.files) if file.path == path):
        source = file.source or path
        for hunk in file.hunks:
            first = hunk.old_line or 1
            if 0 <= (at := lines.old_line - first) < len(hunk.removed):
                start = max(at - _CONTEXT, 0)
                text = _clipped(hunk.removed[start : at + _CONTEXT + 1])
                return Excerpt(sha, source, first + start, text, focus=lines.old_line)
            if hunk.old_line and (twin := _replaced(hunk, lines.focus)) is not None:
                return Excerpt(sha, source, first + twin, _clipped(hunk.removed[twin : twin + 1]))
    return None


def _replaced(hunk: Hunk, line: int) -> int | None:
    """Which of the removed lines this added one stands for."""
    if not 0 <= (at := line - hunk.line) < len(hunk.added):
        return None
    olds = [old[:_WIDTH] for old in hunk.removed[:_REPLACED]]
    if len(olds) == len(hunk.added) == 1:
        return 0
    close = get_close_matches(hunk.added[at][:_WIDTH], olds, 1, _ALIKE)
    return olds.index(close[0]) if close else None


@remembered(256)  # an author's findings often have the same neighbours
def _embedded(traces: Traces, sha: str) -> tuple[list[Snippet], Floats]:
    written = [snippet for snippet in traces.snippets(traces.commit(sha)) if not snippet.borrowed]
    snippets = styled_snippets(written)[:_COMPARED]
    return snippets, traces.embed(snippets)


def _at(change: Change, path: str, line: int, count: int, focus: int) -> list[Snippet]:
    """Those of the lines that are added in one stretch with `focus`, or else with the first."""
    end = line + max(count, 1)
    main = focus if line <= focus < end else line
    # Code inside a page or a notebook comes after the file that holds it.
    for file in reversed(change.files):
        for hunk in file.hunks if file.path == path else ():
            if hunk.line <= main < hunk.line + len(hunk.added):
                start = max(line, hunk.line)
                text = "\n".join(hunk.added[start - hunk.line : end - hunk.line]).rstrip()
                return [Snippet(path, start, text, "hunk", False, file.language)]
    return []


def _excerpt(sha: str, snippet: Snippet, change: Change | None = None) -> Excerpt:
    """With `change`, the lines keep their indentation and come with those around them."""
    lines = snippet.text.split("\n", MAX_LINES)[:MAX_LINES]
    for file in change.files if change else ():
        if (file.path, file.language) == (snippet.path, snippet.language) and file.after:
            whole, start = lines_of(file.after), snippet.line - 1
            end = start + len(lines)
            if [x.strip() for x in whole[start:end]] == [x.strip() for x in lines]:
                parts = whole[start:end], whole[max(start - _CONTEXT, 0) : start]
                text, before, after = map(_clipped, (*parts, whole[end : end + _CONTEXT]))
                return Excerpt(sha, snippet.path, snippet.line, text, before, after)
    return Excerpt(sha, snippet.path, snippet.line, _clipped(lines))


def _clipped(lines: list[str]) -> str:
    return "\n".join(line if len(line) <= _WIDTH else line[:_WIDTH] + "…" for line in lines)
