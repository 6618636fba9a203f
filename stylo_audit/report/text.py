"""The terminal report. It is on the commit hook's path, so it imports nothing heavy."""

import os
import sys
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from click import style

from stylo_audit.records import Excerpt, Judgement, Report, Severity, Verdict
from stylo_audit.report import advice, steps, summary, telling, whereabouts, words
from stylo_audit.report.escape import plain
from stylo_audit.report.folding import Folded, fold
from stylo_audit.report.kinds import labels
from stylo_audit.report.queue import FEW_REFS, Entry, refs

FEW_COMMITS = 20
DETAILED_FINDINGS = 10
EXCERPT_LINES = 12
EPISODE_CHANGES = 10
UNREAD_PARTS = 10
HIGHLIGHTS = 30
EXPLAINED_REFS = 1_000
SIDE_BY_SIDE = 130

_COLOURS = {Severity.HIGH: "red", Severity.MEDIUM: "magenta", Severity.LOW: "yellow"}

Line = tuple[str, str]
"""Raw text and its look: a colour, "bold", "dim" or nothing."""
BLANK: Line = ("", "")


def render(
    report: Report, *, color: bool = False, width: int | None = None, unfold: Severity | None = None
) -> str:
    lines = _report(report, max(40, width or _terminal_width()), unfold)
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


def _report(report: Report, width: int, unfold: Severity | None) -> Iterator[Line]:
    parts = fold(report, unfold)
    entries = parts.shown
    explained = report.command == "explain"
    listed = report.command == "check" and len(report.commits) <= FEW_COMMITS
    for sentence in report.overview:
        yield from _wrap(sentence, width)
    if report.overview:
        yield BLANK
    yield from _first_page(report, parts, width)
    if listed:
        yield from map(_one_line, report.commits)
        if entries:
            yield BLANK
    for rank, entry in enumerate(entries[:DETAILED_FINDINGS], 1):
        yield from _evidence(report, entry, "" if explained else f"{rank}. ", width)
    if (rest := entries[DETAILED_FINDINGS:]) and not listed:
        yield f"{len(rest):,} more; `stylo-audit explain COMMIT` shows the evidence:", "bold"
        yield from ((_queue_line(report, entry), "") for entry in rest)
        yield BLANK
    yield from _wrap(parts.notice(report), width)
    yield from ((run, "red") for run in summary.odd_runs(report))
    unread = summary.unread(report)
    some = unread if explained else unread[:UNREAD_PARTS]
    yield from ((f"Not read: {words.clip(part, 300)}", "yellow") for part in some)
    if len(some) < len(unread):
        yield f"Not read: {len(unread) - len(some):,} more; --format json lists them.", "yellow"
    if report.pusher:
        yield f"All that {report.pusher} pushed:", "bold"
        yield from (_pushed_line(report, commit) for commit in report.commits)
        yield BLANK
    if not explained and not listed:
        yield from _unjudged(report)
    yield from ((sentence, "") for sentence in summary.settings(report))
    notes = summary.highlights(report)[HIGHLIGHTS:] + summary.notes(report)
    yield from ((f"Note: {note}", "") for note in notes)
    yield from ((failure, "red") for failure in summary.failures(report))
    yield from _wrap(summary.all_clear(report), width)
    yield summary.tally(report), "bold"
    if report.findings:
        if len(report.findings) > 1 or not entries:
            yield summary.levels(report), "bold"
        if report.command == "audit":
            yield from _wrap(summary.VERDICTS, width, look="dim")
            yield from _wrap(summary.chance(report), width, look="dim")
        yield words.CAUTION, "dim"


def _first_page(report: Report, parts: Folded, width: int) -> Iterator[Line]:
    """An audit starts with what it found, before any evidence."""
    entries, highlights = parts.shown, summary.highlights(report)
    index = entries[:DETAILED_FINDINGS] if report.command == "audit" and entries[1:] else []
    if index or highlights:
        yield summary.headline(report) + _whereabouts(report, parts), "bold"
        for rank, entry in enumerate(index, 1):
            yield f"{rank:3}. {_queue_line(report, entry)}", _colour(entry.lead)
        if highlights:
            yield "Also worth knowing:", ""
        for note in highlights[:HIGHLIGHTS]:
            yield from _wrap(note, width, "  - ", "yellow")
        if more := len(highlights[HIGHLIGHTS:]):
            yield f"  - and {more:,} more, among the notes at the end", "yellow"
        yield BLANK


def _whereabouts(report: Report, parts: Folded) -> str:
    """Squares the number of commits with the list, in which an episode is one entry."""
    listed, entries = len(report.findings) - parts.size, len(parts.shown)
    grouped = f" in the {words.count(entries, 'entry', 'entries')}" if listed > entries else ""
    if not parts.folded:
        return f",{grouped} below" if grouped else ""
    return f": {listed:,}{grouped} below, and {parts.size:,} left out that only differ in style"


def _pushed_line(report: Report, commit: Judgement) -> Line:
    text, look = _one_line(commit)
    where = f"{commit.repository}  " if report.merged else ""
    return f"{where}{text}  {whereabouts.pushed(commit)}", look


def _colour(commit: Judgement) -> str:
    if commit.verdict is Verdict.MISMATCH:
        return _COLOURS[words.severity(commit)]
    return "green" if commit.verdict is Verdict.MATCH else "yellow"


def _one_line(commit: Judgement) -> Line:
    text = f"{words.short(commit.sha)}  {words.claimed(commit)}: {commit.verdict}"
    text += f" ({details})" if (details := words.details(commit)) else ""
    return f"{text}  {words.clip(commit.subject, 50)}", _colour(commit)


def _queue_line(report: Report, entry: Entry) -> str:
    commit = entry.lead
    parts = (
        f"{words.severity(commit):6}",
        words.short(commit.sha),
        commit.repository if report.merged else words.pinned(commit),
        f"{words.clip(commit.name, 30)}: {words.clip(commit.subject, 40)}",
        f"({labels([commit])}{f'; episode of {entry.extent}' if entry.is_episode else ''})",
        words.presence(commit),
    )
    return "  ".join(filter(None, parts))


def _unjudged(report: Report) -> Iterator[Line]:
    if accepted := sum(commit.accepted is not None for commit in report.commits):
        yield f"Accepted earlier: {words.count(accepted, 'finding')}, counted as skipped.", ""
    causes = summary.causes(report)
    if total := sum(number for _, number in causes):
        yield f"Style not compared for {words.count(total, 'commit')}:", ""
    yield from ((f"  {number:,}: {why}", "") for why, number in causes[:4])
    if others := sum(number for _, number in causes[4:]):
        yield f"  {others:,}: other reasons, which --format json gives", ""


def _evidence(report: Report, entry: Entry, rank: str, width: int) -> Iterator[Line]:
    commit, everything = entry.lead, report.command == "explain"
    whose = f" of {commit.pin.name}" if commit.pin else ""
    yield rank + words.title(commit) + whose + words.outcome(commit), _colour(commit)
    told = telling.account(commit)
    yield from _wrap(told.lead, width, "   ", "bold")
    for reason in (*told.reasons, *(told.more if everything else ())):
        yield from _wrap(reason, width, "   - ")
    if not everything:
        yield from _wrap(telling.more(commit), width, "   ", "dim")
    yield BLANK
    if commit.subject:
        yield _fit(f"   Subject: {commit.subject}", width), ""
    for fact in _facts(report, entry):
        yield from _wrap(fact, width, "   ")
    if everything:
        yield from _every_view(commit, width)
    yield from _excerpts(commit, width, everything)
    if entry.is_episode:
        yield from _episode(report, entry, width)
    if first := advice.next_step(commit):
        yield BLANK
        yield from _wrap(first, width, "   ")
    if response := steps.steps(report, entry, 1):
        yield BLANK
        yield f"   {steps.heading(entry)}", "bold"
    for step in response:
        yield from _wrap(step.text, width, "   - ")
        if step.command:
            yield f"       {step.command}", "cyan"
    if accepts := entry.accept_lines(report):
        yield from [BLANK] if response else []
        for lead_in, command in accepts:
            yield from _wrap(lead_in, width, "   ")
            yield f"       {command}", "cyan"
    yield BLANK


def _facts(report: Report, entry: Entry) -> Iterator[str]:
    commit = entry.lead
    if commit.verdict is Verdict.MISMATCH:
        yield f"Severity: {words.severity(commit)} ({labels([commit])}){words.why_severe(commit)}"
    if report.merged:
        yield f"Repository: {commit.repository}"
    if commit.pin:
        yield f"From: {words.pinned(commit)}"
    yield f"Claimed author: {words.claimed(commit)}, {words.when(commit)}"
    if committer := words.committer(commit):
        yield f"Committer: {committer}"
    is_placed = commit.live and report.command != "explain"  # a later line says where it is
    if commit.paths and not (
        commit.is_about_lines or commit.removed or report.command == "explain"
    ):
        yield f"Files: {words.files(commit)}"
    if commit.refs and not (entry.is_episode or is_placed):
        most = EXPLAINED_REFS if report.command == "explain" else FEW_REFS
        yield f"In the history of: {refs([commit], most)}"
    yield from whereabouts.facts(commit)
    if excuse := words.excuse(commit):
        yield f"Why: {excuse}"
    score = commit.p_value if report.command == "explain" else words.score(commit)
    if score is not None:
        yield f"Style: {words.odds(score)} ({words.p(score)})"


def _every_view(commit: Judgement, width: int) -> Iterator[Line]:
    yield f"   Compared with {words.count(commit.profile_commits, 'earlier commit')}", ""
    if commit.paths:
        yield from _wrap(f"Files: {', '.join(commit.paths)}", width, "   ")
    if commit.signals:
        yield BLANK
        yield "   Signals; the first set the severity:", ""
    for signal in commit.signals:
        yield from _wrap(words.signal(signal), width, "     ")
    if commit.views:
        yield BLANK
    for view in sorted(commit.views, key=lambda view: view.p_value):
        row = f"   {words.view(view.view):22}{words.p(view.p_value):13}"
        yield (f"{row}unusual", "yellow") if view.disagrees else (row, "")


def _episode(report: Report, entry: Entry, width: int) -> Iterator[Line]:
    yield BLANK
    yield f"   It is part of an episode, or group of related findings, of {entry.extent}:", "bold"
    for repository, commits in entry.by_repository.items():
        if report.merged:
            yield f"   {repository}", ""
        changes = defaultdict(list)
        for commit in commits:
            changes[commit.key or commit.sha].append(commit)
        for first, *copies in [*changes.values()][:EPISODE_CHANGES]:
            ids = words.short(first.sha)
            ids += f" and {words.count(len(copies), 'copy', 'copies')}" if copies else ""
            yield f"     {ids}  {words.clip(first.subject, 40)}  ({words.details(first)})", ""
            if first.sha != entry.lead.sha and first.reasons:
                yield f"       {words.clip(first.reasons[0].text, 200)}", ""
        if more := sum(map(len, [*changes.values()][EPISODE_CHANGES:])):
            yield f"     and {more:,} more; --format html or json lists them", ""
        if names := refs(commits):
            yield from _wrap(f"In the history of: {names}", width, "     ")


def _excerpts(commit: Judgement, width: int, everything: bool) -> Iterator[Line]:
    """Lines that a reason is about are shown whole. A mere sample of style is cut to fit."""
    is_whole = everything or commit.is_about_lines
    limit, panes = None if is_whole else EXCERPT_LINES, []
    if hunk := commit.hunk if everything else telling.excerpt(commit):
        panes.append(_pane(words.hunk_label(commit), hunk, limit, ">"))
    if nearest := telling.nearest(commit):
        label = f"Their nearest own snippet, from {words.short(nearest.commit)}"
        label += "" if commit.similarity is None else f" (similarity {commit.similarity:.2f})"
        panes.append(_pane(label, nearest, limit if everything else EXCERPT_LINES))
    half = (width - 6) // 2
    if len(panes) == 2 and width >= SIDE_BY_SIDE and not commit.is_about_lines:
        pairs = zip_longest(*panes, fillvalue="")
        panes = [[f"{_fit(left, half)}   {_fit(right, half)}" for left, right in pairs]]
    if removed := commit.removed if everything else telling.removed(commit):
        panes.insert(bool(hunk), _pane(words.removal_label(commit), removed, None, "-"))
    for pane in panes:
        yield BLANK
        for number, row in enumerate(pane):
            text = (
                f"   {row}" if commit.is_about_lines or commit.removed else _fit(f"   {row}", width)
            )
            yield text, "bold" if number == 0 else "dim" if number == 1 else ""


def _pane(label: str, excerpt: Excerpt, limit: int | None, mark: str = "|") -> list[str]:
    lines, more = words.code_lines(excerpt, limit)
    digits = len(str(lines[-1].number))
    texts = textwrap.dedent("\n".join(line.text for line in lines)).split("\n")
    marked = [x for x in lines if x.is_focus and mark != "-"] or [x for x in lines if x.marked]
    rows = [
        f"{line.number:{digits}} {mark if line in marked else '|'} {text}"
        for line, text in zip(lines, texts, strict=True)
    ]
    if more:
        rows.append(f"{'':{digits}} | … {words.count(more, 'more line')}")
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
