"""Workflow commands that GitHub Actions shows as annotations."""

from stylo_audit.history.repo import Repo
from stylo_audit.records import STAGED, Report
from stylo_audit.report import words
from stylo_audit.report.escape import plain
from stylo_audit.report.locate import Locator, describe

PER_LEVEL = 10
MAX_MESSAGE = 4096


def render(report: Report) -> str:
    findings = report.findings
    lines = []
    if findings:
        locator = Locator(Repo(report.git_dir), _annotated_commit(report))
        for commit in findings[:PER_LEVEL]:
            spot = locator.finding(commit)
            # A path that cannot be printed as it is would name no file once escaped.
            where = {"file": spot.path, "line": str(spot.line)}
            where = where if plain(spot.path) == spot.path else {}
            title = f"{words.title(commit)} is {words.oddity(commit)}"
            lines.append(_command("warning", describe(commit, spot), title=title, **where))
    rest = findings[PER_LEVEL:]
    lines += (plain(f"Also a mismatch: {words.short(c.sha)} {words.claimed(c)}") for c in rest)
    summary = [words.tally(report)]
    if rest:
        summary.append(f"GitHub shows {PER_LEVEL} warnings; the log lists {len(rest):,} more.")
    notices = {
        "Runs of commits to review": words.odd_runs(report),
        "stylo-audit": [*summary, *report.notes],
        "Not read": words.unread(report),
    }
    lines += (_command("notice", text, title=title) for title, text in notices.items() if text)
    return "\n".join(lines) + "\n"


def _annotated_commit(report: Report) -> str:
    """Annotations belong to a pull request's head, though the checkout is a merge of it."""
    newest = report.commits[-1].sha
    return (report.trusted or newest) if report.command == "audit" or newest == STAGED else newest


def _command(level: str, lines: list[str], **properties: str) -> str:
    message = words.clip("\n".join(map(plain, lines)), MAX_MESSAGE)
    listed = ",".join(
        f"{name}={_data(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
