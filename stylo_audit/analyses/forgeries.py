"""Forged commits made from real ones, to fit the model and to say what it would catch."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from stylo_audit.analyses.lenders import Lender
from stylo_audit.analyses.plantings import UNDISGUISED, Planting, plant
from stylo_audit.history.commits import Commit
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.trace import Claim, Trace
from stylo_audit.tuning import MIN_PROFILE
from stylo_audit.views.reading import contents, envelope
from stylo_audit.views.view import DAY

COLLEAGUES = ("name", "headers", "message")
"""What a colleague copies: the author line; also clock, committer and signature; also a message."""
OUTSIDERS = ("outsider", "graft")
"""Another project's code: alone, with that project's clock and message; or in a genuine commit."""
LEVELS = (*COLLEAGUES, *OUTSIDERS)
_TOLD = 0.15
_REACH = 60
_MOST_FILES = 40
_STALE = 0.4  # the share that is judged from further back, as a long-lived branch is


class Specimen(NamedTuple):
    level: str
    """"honest", or one of `LEVELS`."""
    trace: Trace
    claim: Claim
    planting: Planting | None = None


def swapped(
    timeline: Timeline, traces: Traces, span: range, most: int, rng: random.Random
) -> Iterator[Specimen]:
    """Honest commits of `span`, each followed by a colleague's work under the same name.

    Both are judged from before either was made, so profiles are stale by varying amounts.
    """
    found = _work(timeline, traces, span)
    claims = {position: timeline.claim_at(position) for position in found}
    victims = [p for p in found if claims[p].commits >= MIN_PROFILE]
    for victim in sorted(rng.sample(victims, min(most, len(victims)))):
        person = claims[victim].person
        if nearby := [p for p in found if abs(p - victim) <= _REACH and claims[p].person != person]:
            source = rng.choice(nearby)
            cut = min(claims[victim].cut, claims[source].cut)
            claim = _older(timeline, claims[victim], cut, span, rng)
            if claim.commits >= MIN_PROFILE:
                yield from with_forgeries(traces, found[victim], found[source], claim)


def planted(
    timeline: Timeline,
    traces: Traces,
    span: range,
    most: int,
    lenders: Sequence[Lender],
    rng: random.Random,
    disguises: Sequence[str] = UNDISGUISED,
) -> Iterator[Specimen]:
    """Honest commits of `span` that write code, each followed by both kinds of outsider."""
    for honest, claim in hosts(timeline, traces, span, most, rng):
        lender, disguise = rng.choice(lenders), rng.choice(disguises)
        yield from with_plantings(traces, honest, claim, lender, disguise, rng)


def hosts(
    timeline: Timeline, traces: Traces, span: range, most: int, rng: random.Random
) -> Iterator[tuple[Trace, Claim]]:
    """Some honest commits of `span` that code can be planted in."""
    work = _work(timeline, traces, span)
    found = [p for p, t in work.items() if t.content.code_size and t.content.files <= _MOST_FILES]
    for position in sorted(rng.sample(found, min(most, len(found)))):
        claim = timeline.claim_at(position)
        yield work[position], _older(timeline, claim, claim.cut, span, rng)


def with_forgeries(
    traces: Traces, honest: Trace, source: Trace, claim: Claim
) -> Iterator[Specimen]:
    yield Specimen("honest", honest, claim)
    victim, own = traces.commit(honest.sha), traces.commit(source.sha)
    for level, commit in zip(COLLEAGUES, _forged(own, victim), strict=True):
        # The forger's dates agree with the graph.
        yield Specimen(level, replace(source, envelope=envelope(commit, 0)), claim)


def with_plantings(
    traces: Traces, honest: Trace, claim: Claim, lender: Lender, disguise: str, rng: random.Random
) -> Iterator[Specimen]:
    victim = traces.commit(honest.sha)
    change = traces.change(victim)
    alone, graft = (plant(change, lender, rng, alone=x, disguise=disguise) for x in (True, False))
    if alone and graft:
        theirs = rng.choice(lender.commits)
        time = victim.author.time + (theirs.author.time - victim.author.time) % DAY
        who = replace(victim.author, time=time, zone=theirs.author.zone)
        # Some intruders describe their code, and some write the message of the commit they amend.
        told = [f"Add {x.title}\n" if rng.random() < _TOLD else "" for x in (alone, graft)]
        subject = told[0] or f"{theirs.subject.partition(' (#')[0]}\n"
        outsider = replace(victim, author=who, committer=who, message=subject, seal=b"")
        amended = envelope(replace(victim, message=f"{victim.message}\n{told[1]}"), 0)
        lone, grafted = contents([alone.change, graft.change])
        yield Specimen("honest", honest, claim)
        yield Specimen("outsider", Trace(honest.sha, lone, envelope(outsider, 0)), claim, alone)
        yield Specimen(
            "graft",
            Trace(honest.sha, grafted, amended if told[1] else honest.envelope),
            claim,
            graft,
        )


def _work(timeline: Timeline, traces: Traces, span: range) -> dict[int, Trace]:
    found = zip(span, traces.get(timeline.shas(span)), strict=True)
    return {p: trace for p, trace in found if trace.content.added and not timeline.rows["merge"][p]}


def _older(timeline: Timeline, claim: Claim, cut: int, span: range, rng: random.Random) -> Claim:
    """The claim with history up to `cut`, or at times less; half of the time as on a branch."""
    if cut > span.start and rng.random() < _STALE:
        cut = rng.randint(span.start, cut)
    commits = len(timeline.commits_of(claim.person, cut))
    return dataclasses.replace(claim, cut=cut, commits=commits, on_branch=rng.random() < 0.5)


def _forged(own: Commit, victim: Commit) -> Iterator[Commit]:
    """`own` passed off as the work of `victim`'s author, at each of `COLLEAGUES`."""
    name, email = victim.author.name, victim.author.email
    old = f"{own.author.name} <{own.author.email}>"
    message = (own.message or "").replace(old, f"{name} <{email}>")
    borrowed = replace(own, author=replace(own.author, name=name, email=email), message=message)
    if own.committer.email == own.author.email or own.committer.name == own.author.name:
        committer = replace(own.committer, name=name, email=email)
        borrowed = replace(borrowed, committer=committer, seal=b"")  # the forger lacks the key
    yield borrowed
    yield replace(victim, message=message)
    yield victim
