"""A repository's refs as they are now and as they were, and the audits that start from that."""

from collections.abc import Sequence
from typing import NamedTuple

from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import Judgement
from stylo_audit.report.words import count
from stylo_audit.survey.moves import Find, Move, past_of
from stylo_audit.survey.refs import Tips, read_tips, trusted_tip
from stylo_audit.survey.repository import Survey, Surveyor
from stylo_audit.survey.scope import Scope


class State(NamedTuple):
    tip: str | None
    """Of the trusted history. None in a repository that has no commit yet."""
    tips: Tips
    moves: list[Move]
    notes: list[str]
    """On what cannot be known of the past."""


def read_state(
    pipeline: Pipeline, trusted: str, find: Find | None = None, *, remember: bool = True
) -> State:
    tips = read_tips(pipeline.repo)
    tip = trusted_tip(pipeline.repo, trusted, tips)
    moves, lost, notes = past_of(pipeline.repo, tips, pipeline.cache, find, remember)
    if lost:
        note = f"{count(len(lost), 'ref')} moved from a commit that is gone, so what changed "
        notes.append(f"{note}could not be compared: {', '.join(lost[:10])}.")
    return State(tip, tips, moves, notes)


def survey(pipeline: Pipeline, scope: Scope, state: State) -> Survey:
    if state.tip is None:
        return Survey(pipeline.report("audit", "", None, []))
    return Surveyor(pipeline, scope, state.tip, state.tips, state.moves).survey()


def as_audited(
    pipeline: Pipeline, shas: Sequence[str], *, explain: bool = False
) -> tuple[str, list[Judgement]]:
    """The trusted commit of a plain audit, and what that audit says of these commits."""
    tip, tips, moves, _ = read_state(pipeline, "HEAD", remember=False)
    tip = tip or shas[0]  # no ref holds any commit
    return tip, Surveyor(pipeline, Scope(), tip, tips, moves).verdicts(shas, explain=explain)
