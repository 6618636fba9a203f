"""GitHub-flavoured Markdown that fits a step summary."""

import re
from collections.abc import Iterable
from itertools import islice

from stylo_audit.records import Excerpt, Judgement, Report, Severity, Verdict
from stylo_audit.report import advice, steps, summary, telling, whereabouts, words
from stylo_audit.report.escape import plain, visible
from stylo_audit.report.folding import Folded, fold
from stylo_audit.report.highlight import syntax_of
from stylo_audit.report.kinds import labels
from stylo_audit.report.queue import Entry, refs

MAX_BYTES = 1_000_000
"""GitHub drops a summary over 1 MiB whole. This leaves room for a few lines of the caller's."""
DETAILED_FINDINGS = 50
EXCERPT_LINES = 20
LIST_ITEMS = 30

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#@:]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.IGNORECASE)


def render(report: Report, unfold: Severity | None = None) -> str:
    parts = fold(report, unfold)
    head, tail, entries = _head(report), _folded(report, parts) + _tail(report), parts.shown
    room = MAX_BYTES - _size(head + tail) - 300
    # Listing every finding comes first; evidence takes the room that is left.
    lines: list[str] = []
    for entry in entries:
        episode = f", in an episode of {entry.extent}" if entry.is_episode else ""
        line = f"- {_one_line(report, entry.lead)}{episode}\n"
        if _size(line) > room:
            break
        lines.append(line)
        room -= _size(line)
    detailed: list[str] = []
    for entry, line in zip(entries[:DETAILED_FINDINGS], lines, strict=False):
        evidence = _evidence(report, entry, len(detailed) + 1)
        room -= _size(evidence) - _size(line)
        if room < 0:
            break
        detailed.append(evidence)
    body = "".join(detailed)
    if brief := lines[len(detailed) :]:
        body += "### More findings\n\n`stylo-audit explain COMMIT` shows their evidence.\n\n"
        body += "".join(brief) + "\n"
    if cut := len(entries) - len(lines):
        body += f"**{cut:,} more did not fit here.** The HTML and JSON reports list them all.\n\n"
    return (head + body + tail).rstrip() + "\n"


def _head(report: Report) -> str:
    head = f"## stylo-audit: {summary.headline(report)}\n\n"
    head += f"{_code(report.repository)}, {_code(report.scope)}\n\n"
    if summary.all_clear(report):
        head += f"{summary.what_ran(report)}\n\n"
    head += _list("What it brings", map(_prose, report.overview))
    counts = report.counts
    head += f"| {' | '.join(counts)} |\n|{'--:|' * len(counts)}\n"
    head += f"| {' | '.join(f'{number:,}' for number in counts.values())} |\n\n"
    if counts[Verdict.MISMATCH]:
        head += f"**{summary.severities(report)}** {words.CAUTION} {summary.chance(report)}\n\n"
    head += _list("Not checked", map(_prose, summary.failures(report)))
    return head + _list("Read first", map(_prose, summary.highlights(report)))


def _folded(report: Report, parts: Folded) -> str:
    lines = _bullets(_one_line(report, one) for entry in parts.folded for one in entry.commits)
    return f"{_details(parts.sentence, lines)}\n\n" if lines else ""


def _details(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _tail(report: Report) -> str:
    accepted = [c for c in reversed(report.commits) if c.accepted is not None and words.excuse(c)]
    others = (c for c in reversed(report.commits) if c.why and c.accepted is None and not c.closed)
    unjudged = list(islice(others, LIST_ITEMS + 1))
    if len(unjudged) > LIST_ITEMS:
        causes = [f"{words.count(n, 'commit')}: {_prose(why)}" for why, n in summary.causes(report)]
    else:
        causes = [_one_line(report, commit) for commit in unjudged]
    pushed = report.commits if report.pusher else ()
    return (
        _list("Runs of commits to review", map(_prose, summary.odd_runs(report)))
        + _list("All that the account pushed", (_one_line(report, commit) for commit in pushed))
        + _list("Style not compared", causes)
        + _list("Not read", map(_code, summary.unread(report)))
        + _list("Accepted earlier", (_one_line(report, commit) for commit in accepted))
        + _list("Settings", map(_prose, summary.settings(report)))
        + _list("Notes", map(_prose, summary.notes(report)))
    )


def _list(heading: str, entries: Iterable[str]) -> str:
    bullets = _bullets(entries)
    return f"### {heading}\n\n{bullets}\n\n" if bullets else ""


def _bullets(entries: Iterable[str]) -> str:
    items = list(entries)
    if items[LIST_ITEMS:]:
        items[LIST_ITEMS:] = [f"and {len(items) - LIST_ITEMS:,} more, in the JSON report"]
    return "\n".join(f"- {item}" for item in items)


def _one_line(report: Report, commit: Judgement) -> str:
    who, subject = _code(words.claimed(commit)), _code(words.clip(commit.subject, 80))
    return f"{_name(report, commit)} {who} {subject}: {_prose(words.details(commit))}"


def _evidence(report: Report, entry: Entry, rank: int) -> str:
    commit = entry.lead
    blocks = [f"### {rank}. {_name(report, commit)}{words.outcome(commit)}"]
    told = telling.account(commit)
    blocks += [_prose(told.lead), _bullets(map(_prose, told.reasons))]
    if told.more:
        title = told.more_in_words.capitalize()
        blocks.append(_details(title, _bullets(map(_prose, told.more))))
    blocks.append(commit.subject and f"Subject: {_code(commit.subject)}")
    if commit.verdict is Verdict.MISMATCH:
        blocks.append(f"Severity: **{words.severity(commit)}** ({labels([commit])})")
    if commit.pin:
        blocks.append(f"From: {_code(words.pinned(commit))}")
    blocks.append(f"Claimed author: {_code(words.claimed(commit))}, {words.when(commit)}")
    if committer := words.committer(commit):
        blocks.append(f"Committer: {_code(committer)}")
    if commit.paths:
        blocks.append(f"Files: {_code(words.files(commit), 900)}")
    blocks += map(_prose, whereabouts.facts(commit))
    if (score := words.score(commit)) is not None:
        blocks.append(f"**{words.p(score)}**: {words.odds(score)}.")
    hunk = commit.hunk if report.command == "explain" else telling.excerpt(commit)
    panes = {
        words.hunk_label(commit): hunk,
        words.removal_label(commit): commit.removed if hunk else telling.removed(commit),
        "Their nearest own snippet": telling.nearest(commit),
    }
    if shown := [_excerpt(report, commit, label, one) for label, one in panes.items() if one]:
        blocks += [f"<details{' open' * (rank == 1)}><summary>Code</summary>", *shown, "</details>"]
    if entry.is_episode:
        blocks.append(f"It is part of an episode of {entry.extent}. The others:")
        blocks.append(_bullets(_one_line(report, other) for other in entry.commits[1:]))
    for repository, commits in entry.by_repository.items():
        if names := refs(commits):
            where = f" in {_code(repository)}" if report.merged else ""
            blocks.append(f"Refs{where}: {_code(names, limit=len(names))}")
    blocks.append(advice.next_step(commit))
    if response := steps.steps(report, entry):
        lines = (f"{_prose(text)} {_code(command, len(command))}" for text, command in response)
        blocks += [f"**{steps.heading(entry)}**", _bullets(map(str.rstrip, lines))]
    blocks += (f"{_prose(lead_in)} `{command}`" for lead_in, command in entry.accept_lines(report))
    return "".join(f"{block}\n\n" for block in blocks if block)


def _excerpt(report: Report, commit: Judgement, label: str, excerpt: Excerpt) -> str:
    is_whole = commit.is_about_lines and excerpt is commit.hunk
    lines, more = words.code_lines(excerpt, None if is_whole else EXCERPT_LINES)
    texts = [words.clip(line.text, 1_001 if is_whole else 300) for line in lines]
    language = syntax_of(excerpt.path)
    if excerpt is commit.removed:
        language, texts = "diff", [f"-{text}" for text in texts]
    elif excerpt.focus or not all(line.marked for line in lines):
        language = "diff"
        signs = ("!" if line.is_focus else " +"[line.marked] for line in lines)
        texts = [sign + text for sign, text in zip(signs, texts, strict=True)]
    text = "\n".join(map(plain, texts))
    fence = _ticks(text, at_least=3)
    return (
        f"{label}, {_code(words.place(excerpt))} in {_link(report, commit, excerpt.commit)}:\n\n"
        f"{fence}{language}\n{text}\n{fence}"
    ) + (f"\n\nand {words.count(more, 'more line')}" if more else "")


def _name(report: Report, commit: Judgement) -> str:
    where = f" in {_code(commit.repository)}" if report.merged else ""
    return _link(report, commit, commit.sha) + where


def _link(report: Report, commit: Judgement, sha: str) -> str:
    """To `sha`, in the repository of `commit`."""
    url = words.commit_url(report.source_of(commit).web_url, sha)
    return f"[`{words.short(sha)}`]({url})" if url else f"`{words.short(sha)}`"


def _code(text: str, limit: int = 300) -> str:
    """A code span, inside which GitHub makes no link, mention or emoji."""
    text = plain(words.clip(text, limit)).strip()
    ticks = _ticks(text, at_least=1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _prose(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(words.clip(text, 1000)).strip())


def _size(text: str) -> int:
    return len(text.encode())
