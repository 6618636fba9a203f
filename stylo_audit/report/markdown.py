"""GitHub-flavoured Markdown that fits a step summary."""

import re
from collections.abc import Iterable

from stylo_audit.records import Excerpt, Judgement, Report, Verdict
from stylo_audit.report import words
from stylo_audit.report.escape import plain, visible

MAX_BYTES = 1_000_000
"""GitHub drops a summary over 1 MiB whole. This leaves room for a few lines of the caller's."""
DETAILED_FINDINGS = 50
EXCERPT_LINES = 20
LIST_ITEMS = 30

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#@:]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.IGNORECASE)


def render(report: Report) -> str:
    head, tail = _head(report), _tail(report)
    listed = list(report.commits) if report.command == "explain" else report.findings
    room = MAX_BYTES - _size(head + tail) - 300
    # Listing every finding comes first; evidence takes the room that is left.
    entries: list[str] = []
    for commit in listed:
        entry = f"- {_one_line(report, commit)}\n"
        if _size(entry) > room:
            break
        entries.append(entry)
        room -= _size(entry)
    detailed: list[str] = []
    for commit, entry in zip(listed[:DETAILED_FINDINGS], entries, strict=False):
        evidence = _evidence(report, commit, len(detailed) + 1)
        room -= _size(evidence) - _size(entry)
        if room < 0:
            break
        detailed.append(evidence)
    body = "".join(detailed)
    if brief := entries[len(detailed) :]:
        body += "### More findings\n\n`stylo-audit explain COMMIT` shows their evidence.\n\n"
        body += "".join(brief) + "\n"
    if cut := len(listed) - len(entries):
        body += f"**{cut:,} more did not fit here.** The HTML and JSON reports list them all.\n\n"
    return (head + body + tail).rstrip() + "\n"


def _head(report: Report) -> str:
    head = f"## stylo-audit: {words.headline(report)}\n\n"
    head += f"{_code(report.repository)}, {_code(report.scope)}\n\n"
    counts = report.counts
    head += f"| {' | '.join(counts)} |\n|{'--:|' * len(counts)}\n"
    head += f"| {' | '.join(f'{number:,}' for number in counts.values())} |\n\n"
    if counts[Verdict.MISMATCH]:
        head += f"{words.CAUTION} {words.chance(report)}\n\n"
    return head


def _tail(report: Report) -> str:
    others = [c for c in reversed(report.commits) if words.excuse(c)]
    accepted = [c for c in others if c.accepted is not None]
    unjudged = [c for c in others if c.accepted is None]
    if len(unjudged) > LIST_ITEMS:
        causes = [f"{words.count(n, 'commit')}: {_prose(why)}" for why, n in words.causes(report)]
    else:
        causes = [_one_line(report, commit) for commit in unjudged]
    return (
        _list("Runs of commits to review", map(_prose, words.odd_runs(report)))
        + _list("Not judged", causes)
        + _list("Not read", map(_code, words.unread(report)))
        + _list("Accepted earlier", (_one_line(report, commit) for commit in accepted))
        + _list("Notes", map(_prose, report.notes))
    )


def _list(heading: str, entries: Iterable[str]) -> str:
    items = list(entries)
    if items[LIST_ITEMS:]:
        items[LIST_ITEMS:] = [f"and {len(items) - LIST_ITEMS:,} more, in the JSON report"]
    return f"### {heading}\n\n" + "".join(f"- {item}\n" for item in items) + "\n" if items else ""


def _one_line(report: Report, commit: Judgement) -> str:
    detail = words.excuse(commit) or words.p(commit.p_value or 0.0)
    subject = _code(words.clip(commit.subject, 80))
    return f"{_link(report, commit.sha)} {_code(words.claimed(commit))} {subject}: {_prose(detail)}"


def _evidence(report: Report, commit: Judgement, rank: int) -> str:
    flagged = commit.verdict is Verdict.MISMATCH
    verdict = f" is {words.oddity(commit)}" if flagged else f": {commit.verdict}"
    blocks = [
        f"### {rank}. {_link(report, commit.sha)}{verdict}",
        _code(commit.subject),
        f"Claimed author: {_code(words.claimed(commit))}, {words.when(commit)}",
    ]
    if commit.p_value is not None:
        blocks.append(f"**{words.p(commit.p_value)}**: {words.odds(commit.p_value)}.")
    if flagged:
        blocks.append(f"Views that disagree: {words.disagreeing(commit)}.")
    blocks.append("\n".join(f"- {_prose(reason.text)}" for reason in commit.reasons))
    if commit.hunk:
        blocks.append(f"<details{' open' * (rank == 1)}><summary>Code</summary>")
        blocks.append(_excerpt(report, "Most foreign hunk", commit.hunk))
        if commit.nearest:
            blocks.append(_excerpt(report, "Their nearest own snippet", commit.nearest))
        blocks.append("</details>")
    if flagged and (command := words.accept_command(commit)):
        blocks.append(f"If it is genuine: `{command}`")
    return "".join(f"{block}\n\n" for block in blocks if block)


def _excerpt(report: Report, label: str, excerpt: Excerpt) -> str:
    lines = words.code_lines(excerpt)
    text = "\n".join(plain(words.clip(line, 300)) for line in lines[:EXCERPT_LINES])
    fence = _ticks(text, at_least=3)
    language = "python" if excerpt.path.lower().endswith((".py", ".pyi")) else "text"
    more = len(lines) - EXCERPT_LINES
    return (
        f"{label}, {_code(words.place(excerpt))} in {_link(report, excerpt.commit)}:\n\n"
        f"{fence}{language}\n{text}\n{fence}"
    ) + (f"\n\nand {words.count(more, 'more line')}" if more > 0 else "")


def _link(report: Report, sha: str) -> str:
    url = words.commit_url(report, sha)
    return f"[`{words.short(sha)}`]({url})" if url else f"`{words.short(sha)}`"


def _code(text: str) -> str:
    """A code span, inside which GitHub makes no link, mention or emoji."""
    text = plain(words.clip(text, 300)).strip()
    ticks = _ticks(text, at_least=1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _prose(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(words.clip(text, 500)).strip())


def _size(text: str) -> int:
    return len(text.encode())
