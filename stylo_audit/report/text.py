"""The terminal report. It is on the commit hook's path, so it imports nothing heavy."""

import os
import sys
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from click import style

from stylo_audit.records import Excerpt, Judgement, Report, Verdict
from stylo_audit.report import words
from stylo_audit.report.escape import plain

FEW_COMMITS = 20
DETAILED_FINDINGS = 10
EXCERPT_LINES = 12
UNREAD_PARTS = 10
SIDE_BY_SIDE = 130

_COLOURS = {Verdict.MISMATCH: "red", Verdict.MATCH: "green"}

Line = tuple[str, str]
"""Raw text and its look: a colour, "bold", "dim" or nothing."""
BLANK: Line = ("", "")


def render(report: Report, *, color: bool = False, width: int | None = None) -> str:
    lines = _report(report, max(40, width or _terminal_width()))
    return "".join(
        _paint(plain(text).rstrip(), look if color else "") + "\n" for text, look in lines
    )


def _terminal_width() -> int:
    if os.environ.get("COLUMNS", "").isdecimal():
        return int(os.environ["COLUMNS"])
    return (sys.stdout.isatty() and os.get_terminal_size().columns) or 100


def _paint(text: str, look: str) -> str:
    if look in ("bold", "dim"):
        return style(text, bold=True) if look == "bold" else style(text, dim=True)
    return style(text, fg=look) if look else text


def _report(report: Report, width: int) -> Iterator[Line]:
    findings = report.findings
    listed = report.command == "check" and len(report.commits) <= FEW_COMMITS
    if report.command == "explain":
        for commit in report.commits:
            yield from _evidence(commit, "", width, everything=True)
    else:
        if listed:
            yield from map(_one_line, report.commits)
            if findings:
                yield BLANK
        for rank, commit in enumerate(findings[:DETAILED_FINDINGS], 1):
            yield from _evidence(commit, f"{rank}. ", width, everything=False)
        if (rest := findings[DETAILED_FINDINGS:]) and not listed:
            yield f"{len(rest):,} more; `stylo-audit explain COMMIT` shows the evidence:", "bold"
            yield from ((_fit(_one_line(commit)[0], width), "") for commit in rest)
            yield BLANK
    yield from ((run, "red") for run in words.odd_runs(report))
    unread = words.unread(report)
    shown = unread if report.command == "explain" else unread[:UNREAD_PARTS]
    yield from ((f"Not read: {words.clip(part, 300)}", "yellow") for part in shown)
    if len(shown) < len(unread):
        yield f"Not read: {len(unread) - len(shown):,} more; --format json lists them.", "yellow"
    if report.command != "explain" and not listed:
        yield from _unjudged(report)
    for note in report.notes:
        yield f"Note: {note}", ""
    yield words.tally(report), "bold"
    if findings and report.command == "audit":
        yield words.chance(report), "dim"
    if findings:
        yield words.CAUTION, "dim"


def _one_line(commit: Judgement) -> Line:
    details = [words.p(commit.p_value)] if commit.p_value is not None else []
    details += filter(None, [words.excuse(commit)])
    text = f"{words.short(commit.sha)}  {words.claimed(commit)}: {commit.verdict}"
    text += f" ({'; '.join(details)})" if details else ""
    return f"{text}  {words.clip(commit.subject, 50)}", _COLOURS.get(commit.verdict, "yellow")


def _unjudged(report: Report) -> Iterator[Line]:
    if accepted := sum(commit.accepted is not None for commit in report.commits):
        yield f"Accepted earlier: {words.count(accepted, 'finding')}.", ""
    causes = words.causes(report)
    for why, number in causes[:4]:
        yield f"Not judged: {words.count(number, 'commit')}: {why}", ""
    if others := sum(number for _, number in causes[4:]):
        yield f"Not judged: {others:,} more for other reasons; --format json lists them.", ""


def _evidence(commit: Judgement, rank: str, width: int, *, everything: bool) -> Iterator[Line]:
    flagged = commit.verdict is Verdict.MISMATCH
    headline = f" is {words.oddity(commit)}" if flagged else f": {commit.verdict}"
    yield rank + words.title(commit) + headline, _COLOURS.get(commit.verdict, "yellow")
    if commit.subject:
        yield _fit(f"   {commit.subject}", width), "bold"
    yield f"   Claimed author: {words.claimed(commit)}, {words.when(commit)}", ""
    if excuse := words.excuse(commit):
        yield from _wrap(f"Why: {excuse}", width, "   ")
    if commit.p_value is not None:
        yield from _wrap(f"{words.p(commit.p_value)}: {words.odds(commit.p_value)}", width, "   ")
    if everything:
        yield f"   Compared with {words.count(commit.profile_commits, 'earlier commit')}", ""
        if commit.paths:
            yield from _wrap(f"Files: {', '.join(commit.paths)}", width, "   ")
        if commit.views:
            yield BLANK
        for view in sorted(commit.views, key=lambda view: view.p_value):
            row = f"   {words.VIEWS[view.view]:20}{words.p(view.p_value):13}"
            yield (f"{row}disagrees", "yellow") if view.disagrees else (row, "")
    elif commit.views:
        yield from _wrap(f"Views that disagree: {words.disagreeing(commit)}", width, "   ")
    if commit.reasons:
        yield BLANK
    for reason in commit.reasons:
        yield from _wrap(words.clip(reason.text, 500), width, "   - ")
    yield from _excerpts(commit, width, None if everything else EXCERPT_LINES)
    if flagged and (command := words.accept_command(commit)):
        yield BLANK
        yield f"   If it is genuine: {command}", "cyan"
    yield BLANK


def _excerpts(commit: Judgement, width: int, limit: int | None) -> Iterator[Line]:
    panes = []
    if commit.hunk:
        panes.append(_pane("Most foreign hunk", commit.hunk, limit))
    if commit.nearest:
        label = f"Their nearest own snippet, from {words.short(commit.nearest.commit)}"
        label += "" if commit.similarity is None else f" (similarity {commit.similarity:.2f})"
        panes.append(_pane(label, commit.nearest, limit))
    if len(panes) == 2 and width >= SIDE_BY_SIDE:
        half = (width - 6) // 2
        pairs = zip_longest(*panes, fillvalue="")
        panes = [[f"{_fit(left, half)}   {_fit(right, half)}" for left, right in pairs]]
    for pane in panes:
        yield BLANK
        for number, row in enumerate(pane):
            yield _fit(f"   {row}", width), "bold" if number == 0 else "dim" if number == 1 else ""


def _pane(label: str, excerpt: Excerpt, limit: int | None) -> list[str]:
    lines = words.code_lines(excerpt)
    digits = len(str(excerpt.line + len(lines)))
    shown = textwrap.dedent("\n".join(lines[:limit])).split("\n")
    rows = [f"{number:{digits}} | {line}" for number, line in enumerate(shown, excerpt.line)]
    if len(shown) < len(lines):
        rows.append(f"{'':{digits}} | … {words.count(len(lines) - len(shown), 'more line')}")
    return [label, words.place(excerpt), *rows]


def _wrap(text: str, width: int, lead: str = "", look: str = "") -> Iterator[Line]:
    rows = textwrap.wrap(
        plain(text),
        width,
        initial_indent=lead,
        subsequent_indent=" " * max(len(lead), 2),
        break_on_hyphens=False,
        break_long_words=False,
    )
    return ((row, look) for row in rows)


def _fit(text: str, width: int) -> str:
    """Cut or pad to `width` terminal cells."""
    text = plain(text).rstrip()[: 2 * width]
    cells = [
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    ]
    used = sum(cells)
    if used > width:
        while used >= width:
            used -= cells.pop()
        text, used = text[: len(cells)] + "…", used + 1
    return text + " " * (width - used)
