"""A repository's refs as they are now and as they were."""

from typing import NamedTuple

from stylo_audit.forges.pushes import PushRecord
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.report.words import count
from stylo_audit.survey.moves import Find, Move, past_of
from stylo_audit.survey.record import hook_log, peeled
from stylo_audit.survey.refs import USUAL_REFS, Tips, read_tips, trusted_tip
from stylo_audit.survey.scope import Scope


class State(NamedTuple):
    tip: str | None
    """Of the trusted history. None in a repository that has no commit yet."""
    tips: Tips
    moves: list[Move]
    """From reflogs and earlier audits, oldest first."""
    record: PushRecord | None
    notes: list[str]
    """On what cannot be known of the past."""


def read_state(
    pipeline: Pipeline,
    scope: Scope,
    find: Find | None = None,
    record: PushRecord | None = None,
    *,
    remember: bool = True,
) -> State:
    """Without `record`, a server's own log of pushes is read."""
    repo = pipeline.repo
    tips = read_tips(repo, scope.named_refs)
    tip = trusted_tip(repo, scope.trusted, tips)
    # The next audit may not ask for the other refs, and would take them for deleted.
    usual = {ref: sha for ref, sha in tips.items() if ref.startswith(USUAL_REFS)}
    moves, lost, notes = past_of(repo, usual, pipeline.cache, find, remember)
    if lost:
        note = f"{count(len(lost), 'ref')} moved from a commit that is gone, so what changed "
        notes.append(f"{note}could not be compared: {', '.join(lost[:10])}.")
    record = record or hook_log(repo)
    return State(tip, tips, moves, record and peeled(repo, record, scope.since), notes)
