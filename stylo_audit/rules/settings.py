"""The rule against a commit that weakens the settings without the standing to, or breaks them."""

from collections.abc import Iterator

from msgspec.structs import replace

from stylo_audit.history.commits import Commit
from stylo_audit.records import Kind, Reason, Severity, Signal
from stylo_audit.rules.remapping import only_tidies
from stylo_audit.rules.rule import Ground
from stylo_audit.rules.weakening import (
    A_FINDING,
    STRANGER,
    in_words,
    is_routine,
    may_weaken,
    weakening,
)


def settings(ground: Ground, commit: Commit, position: int) -> Iterator[Signal]:
    if position < len(ground.timeline):
        return _landed(ground, commit.sha)
    return _proposed(ground, commit)


def _landed(ground: Ground, sha: str) -> Iterator[Signal]:
    if refusal := ground.standing.refused.get(sha):
        yield _refused(refusal.what, refusal.why, refusal.only_tidies)
    for broken in ground.standing.broken.values():
        if broken.sha == sha:
            yield _breaks(broken.cause)


def _proposed(ground: Ground, commit: Commit) -> Iterator[Signal]:
    timeline, force, author = ground.timeline, ground.standing.force, commit.author.identity
    proposal = ground.reader.proposal(commit, ground.standing.written)
    for cause, _ in proposal.broken.values():
        yield _breaks(cause)
    if weak := weakening(proposal.edits, force, timeline.lineage, [author]):
        tidies = only_tidies(weak, force, timeline.lineage, author)
        if not may_weaken(timeline, commit):
            yield _refused(in_words(weak), STRANGER, tidies)
        elif not is_routine(weak, timeline, commit):
            yield replace(_refused(in_words(weak), A_FINDING, tidies), basis="other signals")


def _refused(what: str, why: str, only_tidies: bool) -> Signal:
    text = f"in the settings, it {what}; since {why}, "
    text += "the change has no effect unless an established author runs `accept` on it"
    severity = Severity.LOW if only_tidies else Severity.HIGH
    return Signal(Kind.WEAKENED_SETTINGS, severity, "settings", (Reason("content", text),))


def _breaks(cause: str) -> Signal:
    reason = Reason("content", f"it leaves settings that cannot be read: {cause}")
    return Signal(Kind.WEAKENED_SETTINGS, Severity.HIGH, "broken-settings", (reason,))
