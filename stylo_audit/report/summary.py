"""Raw sentences on a report as a whole: its outcome, and what it did not check."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from stylo_audit.records import STAGED, Failure, Report, Severity, Verdict
from stylo_audit.report import words
from stylo_audit.report.queue import queue

_PINS = "that each pin is on a branch or tag of its repository, and fits its version comment"
VERDICTS = (
    "Each mismatch is a finding. Insufficient and unknown-author commits were still checked for "
    "risky content."
)
_PARTIAL = "the record of pushes is incomplete"


def judged(report: Report) -> int:
    counts = report.counts
    return counts[Verdict.MATCH] + counts[Verdict.MISMATCH]


def headline(report: Report) -> str:
    """The outcome. It does not sound like a pass where something could not be read."""
    text = _outcome(report) + (f"; {failed(report)}" if report.failures else "")
    return text + (f"; {_PARTIAL}" if has_gaps(report) else "")


def failed(report: Report) -> str:
    number = words.count(len(report.failures), "repository", "repositories")
    return f"{number} could not be checked{_in_full(report, report.failures)}"


def _in_full(report: Report, failures: Sequence[Failure]) -> str:
    """A repository whose record of pushes could not be had is checked all the same."""
    return " in full" * any(one.repository in report.sources for one in failures)


def has_gaps(report: Report) -> bool:
    return any(source.pushers == "partial" for source in report.sources.values())


def _outcome(report: Report) -> str:
    if not report.commits:
        return "No commit was checked" if report.failures else "No commits to check"
    if flagged := report.counts[Verdict.MISMATCH]:
        return f"{words.count(flagged, 'commit')} to review"
    text = f"No findings in {words.count(len(report.commits), 'commit')}"
    partly = sum(bool(commit.unread) for commit in report.commits)
    return text + (f"; {partly:,} could not be read in full" if partly else "")


def what_ran(report: Report) -> str:
    """Which checks ran. Style needs a history to compare with; the rest do not."""
    parts = [_PINS] if report.command == "deps" and report.commits else []
    # A commit is skipped where it changes nothing that is read, or was a finding once.
    read = sum(
        one.verdict is not Verdict.SKIPPED or one.accepted is not None or one.closed is not None
        for one in report.commits
    )
    if read:
        is_staged = report.commits[0].sha == STAGED
        checks = (
            "content and author line" if is_staged else "content, author line and any signature"
        )
        styled = judged(report)
        share = "all" if styled == read else f"{styled:,}" if styled else "none"
        style = "its style" if styled == read == 1 else f"the style of {share}"
        parts += [f"the {checks} of {words.count(read, 'commit')}", style]
    return f"Checked: {'; '.join(parts)}." if parts else "There was no changed file to check."


def all_clear(report: Report) -> str:
    """For a report without findings: that, and what ran."""
    if report.findings or not report.commits or report.command == "explain":
        return ""
    return f"{headline(report)}. {what_ran(report)}"


def tally(report: Report) -> str:
    gaps = f" {_PARTIAL.capitalize()}." if has_gaps(report) else ""
    if not report.commits:
        return f"{_outcome(report)} in {report.scope}.{gaps}"
    counts = ", ".join(f"{number:,} {verdict}" for verdict, number in report.counts.items())
    where = words.count(len(report.sources), "repository", "repositories")
    scope = f"{where}, {report.scope}" if report.merged else report.scope
    return f"{words.count(len(report.commits), 'commit')} ({scope}): {counts}.{gaps}"


def levels(report: Report) -> str:
    seen = Counter(words.severity(commit) for commit in report.findings)
    each = ", ".join(f"{seen[level]:,} {level}" for level in reversed(Severity))
    return f"Severity: {each}."


def severities(report: Report) -> str:
    return f"{levels(report)} {episodes(report)}".rstrip()


def episodes(report: Report) -> str:
    """Why the queue has fewer lines than there are findings; empty if it has not."""
    sizes = [len(entry.commits) for entry in queue(report) if entry.is_episode]
    episodes = words.count(len(sizes), "episode")
    return f"{sum(sizes):,} of the commits form {episodes}." if sizes else ""


def one_budget(report: Report) -> bool:
    return len({source.budget for source in report.sources.values()}) == 1


def chance(report: Report) -> str:
    """How many findings to expect if every commit is honest."""
    budgets = {name: source.budget for name, source in report.sources.items()}
    expected = sum(
        budgets.get(commit.repository, report.budget)
        for commit in report.commits
        if commit.verdict in (Verdict.MATCH, Verdict.MISMATCH)
    )
    amount = words.count(max(round(expected), 1), "style finding")
    amount = "fewer than one style finding" if expected < 1 else f"up to about {amount}"
    budget = f"a {words.percent(report.budget)}" if one_budget(report) else "each repository's"
    return (
        f"Even if every commit is honest, expect {amount} among the {judged(report):,} judged "
        f"({budget} false-alarm budget). Such findings are seldom of high severity."
    )


def failures(report: Report) -> list[str]:
    return [
        f"{x.repository} was not checked{_in_full(report, [x])}: {x.cause}. {x.cure}".rstrip()
        for x in report.failures
    ]


def settings(report: Report) -> list[str]:
    """A sentence for each repository whose settings are not the defaults."""
    return [
        f"{_within(report, name)}Settings that are not the defaults: "
        + "; ".join(f"{setting} = {value}" for setting, value in source.settings.items())
        for name, source in report.sources.items()
        if source.settings
    ]


def highlights(report: Report) -> list[str]:
    """The notes to read first: what refs did, what was accepted, and gaps in a record."""
    return _shared(report, ((one.name, one.highlights) for one in report.sources.values()))


def notes(report: Report) -> list[str]:
    """The other notes."""
    own = (
        (one.name, [note for note in one.notes if note not in one.highlights])
        for one in report.sources.values()
    )
    return [*(report.notes if report.merged else ()), *_shared(report, own)]


def _shared(report: Report, notes: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """Each note once, after the repositories that it is about."""
    names = defaultdict(list)
    for name, own in notes:
        for note in own:
            names[note].append(name)
    return [_within(report, words.listed(some, 5)) + note for note, some in names.items()]


def unread(report: Report) -> list[str]:
    return [
        f"{_within(report, commit.repository)}{words.short(commit.sha)} {part.path}: {part.why}"
        for commit in reversed(report.commits)
        for part in commit.unread
    ]


def odd_runs(report: Report) -> list[str]:
    return [
        f"{_within(report, run.repository)}Taken together, {len(run.commits):,} commits by "
        f"{words.clip(run.author, 80)} are unlike this author's earlier commits "
        f"({words.p(run.p_value)}): "
        f"{words.short(run.commits[0])} to {words.short(run.commits[-1])}."
        for run in report.runs
        if run.verdict is Verdict.MISMATCH
    ]


def causes(report: Report) -> list[tuple[str, int]]:
    """Why the style of commits was not compared, commonest first."""
    unjudged = (c for c in report.commits if c.accepted is None and c.closed is None)
    return Counter(commit.why for commit in unjudged if commit.why).most_common()


def _within(report: Report, repository: str) -> str:
    return f"{repository}: " if report.merged else ""
