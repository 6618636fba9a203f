"""What SARIF results and GitHub annotations share: a line to sit on, and a message."""

from stylo_audit.records import Judgement, Report, Spot
from stylo_audit.report import advice, steps, telling, whereabouts, words
from stylo_audit.report.queue import Entry, refs

_RELATED = 20


def spot_of(commit: Judgement) -> Spot:
    """Where lines were not followed to HEAD, they are as numbered in the commit itself."""
    if commit.spot:
        return commit.spot
    if hunk := commit.hunk:
        first = hunk.text.partition("\n")[0].rstrip()
        return Spot(hunk.path, max(hunk.line, 1), first, commit.fate is None)
    # A path that does not exist still makes an alert.
    return Spot(next(iter(commit.paths), "README.md"), 1, "", False)


def describe(report: Report, entry: Entry, spot: Spot) -> list[str]:
    """An entry in raw sentences. The first stands alone, since GitHub may show no more."""
    commit = entry.lead
    score, told = words.score(commit), telling.account(commit)
    sentences = [
        f"{words.title(commit)}, which names {words.clip(commit.name, 80)}, "
        f"{words.oddity(commit)}. {told.lead}".rstrip(),
        *(f"- {words.clip(reason, 300)}" for reason in told.reasons),
        telling.more(commit),
        f"Severity: {words.severity(commit)}.",
        commit.pin and f"From: {words.pinned(commit)}",
        commit.subject and f"Subject: {words.clip(commit.subject, 200)}",
        words.committer(commit) and f"Committer: {words.committer(commit)}",
        *whereabouts.facts(commit),
        score is not None and f"{words.p(score)}: {words.odds(score)}.",
    ]
    if hunk := telling.excerpt(commit):
        place = words.clip(words.place(hunk), 300)
        sentences.append(f"{words.hunk_label(commit)}: {place}, as numbered in that commit.")
    if removed := telling.removed(commit):
        place = words.clip(words.place(removed), 300)
        sentences.append(f"{words.removal_label(commit)}: {place}, as numbered before that commit.")
    if not spot.survived:
        sentences.append("It is shown on no line, since this version of the files lacks its code.")
    if entry.is_episode:
        others = entry.commits[1:]
        sentences.append(f"It is part of an episode of {entry.extent}. The others:")
        sentences += (
            f"- {words.short(other.sha)} {words.clip(other.subject, 60)} ({words.details(other)})"
            for other in others[:_RELATED]
        )
        sentences.append(bool(others[_RELATED:]) and f"- and {len(others) - _RELATED:,} more")
    sentences.append(refs(entry.commits) and f"Refs: {refs(entry.commits)}")
    sentences.append(advice.next_step(commit))
    sentences += map(" ".join, entry.accept_lines(report))
    if response := steps.steps(report, entry):
        sentences += [steps.heading(entry), *(f"- {' '.join(step)}".rstrip() for step in response)]
    return [sentence for sentence in sentences if isinstance(sentence, str) and sentence]
