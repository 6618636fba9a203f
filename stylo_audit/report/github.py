"""Workflow commands that GitHub Actions shows as annotations."""

from stylo_audit.records import Report, Severity
from stylo_audit.report import summary, words
from stylo_audit.report.alerts import describe, spot_of
from stylo_audit.report.escape import plain
from stylo_audit.report.folding import fold
from stylo_audit.report.kinds import labels
from stylo_audit.report.queue import Entry

PER_LEVEL = 10
MAX_MESSAGE = 4096


def render(report: Report, unfold: Severity | None = None) -> str:
    parts = fold(report, unfold)
    entries = parts.shown
    lines = [_warning(report, entry) for entry in entries[:PER_LEVEL]]
    rest = entries[PER_LEVEL:]
    lines += (plain(f"Also a mismatch: {_one_line(report, entry)}") for entry in rest)
    if report.failures:
        lines.append(_command("error", summary.failures(report), title="Not checked"))
    severities = summary.severities(report) if report.findings else ""
    said = summary.all_clear(report), summary.tally(report), severities, parts.notice(report)
    outcome = [*filter(None, said)]
    if rest:
        outcome.append(f"GitHub shows {PER_LEVEL} warnings; the log lists {len(rest):,} more.")
    notices = {
        "Read first": summary.highlights(report),
        "Runs of commits to review": summary.odd_runs(report),
        "stylo-audit": [*report.overview, *outcome, *summary.notes(report)],
        "Settings": summary.settings(report),
        "Not read": summary.unread(report),
    }
    lines += (_command("notice", text, title=title) for title, text in notices.items() if text)
    return "\n".join(lines) + "\n"


def _warning(report: Report, entry: Entry) -> str:
    commit = entry.lead
    spot = commit.annotated_spot or spot_of(commit)
    message = describe(report, entry, spot)
    where = {"file": spot.path, **({"line": str(spot.line)} if spot.survived else {})}
    if report.merged:  # GitHub would look for the file in the workflow's own repository.
        where, message = {}, [f"In {commit.repository}:", *message]
    elif plain(spot.path) != spot.path:  # Once escaped, it would name no file.
        where = {}
    title = f"{words.title(commit)} {words.oddity(commit)} ({words.severity(commit)})"
    return _command("warning", message, title=title, **where)


def _one_line(report: Report, entry: Entry) -> str:
    commit = entry.lead
    text = f"{words.short(commit.sha)} {words.claimed(commit)}"
    text += f" in {commit.repository}" if report.merged else ""
    text += f" ({words.severity(commit)}; {labels(entry.commits)})"
    return text + (f", in an episode of {entry.extent}" if entry.is_episode else "")


def _command(level: str, lines: list[str], **properties: str) -> str:
    message = words.clip("\n".join(map(plain, lines)), MAX_MESSAGE)
    listed = ",".join(
        f"{name}={_data(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
