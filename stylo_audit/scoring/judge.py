"""Reads commits against one trusted history, in every way that they can be read."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import Reference
from stylo_audit.history.commits import Commit
from stylo_audit.history.rewrites import is_amended
from stylo_audit.profiles import epochs, references, saved_reference
from stylo_audit.profiles.workers import Progress
from stylo_audit.records import Kind
from stylo_audit.scoring.decide import HEADERS, Case, Decider, Vouches, without
from stylo_audit.scoring.model import COLUMNS, Explanations
from stylo_audit.scoring.scorer import Scorer
from stylo_audit.settings.config import Policy
from stylo_audit.trace import Claim, Trace
from stylo_audit.verdict.resolve import Reading, mildest
from stylo_audit.views.message import numbers_subjects
from stylo_audit.views.reading import envelope
from stylo_audit.views.view import FORGE, CommitPart

_GROUP = 384  # commits that share a fit. A fit costs about as much as scoring this many
_ODDITY = COLUMNS.index("oddity")


class Subject(NamedTuple):
    """A commit to read."""

    sha: str
    limit: int
    """How much of the trusted history it is compared with: for a part of it, its position."""
    under_test: bool = False
    on_branch: bool = False
    """As in `Claim`."""
    is_neighbour: bool = False
    """As in `Case`."""


class Group(NamedTuple):
    """Subjects that are compared with one sample."""

    span: range
    subjects: list[Subject]
    is_kept: bool
    """They are a whole epoch of the trusted history, whose scores the cache keeps."""


class Read(NamedTuple):
    readings: list[Reading]
    paths: tuple[str, ...]


class Judge(Struct):
    scorer: Scorer
    policy: Policy
    vouches: Vouches | None = None

    def groups(self, subjects: Sequence[Subject], progress: Progress | None) -> list[Group]:
        """Divides the work, after doing on all cores what its parts have in common."""
        scorer, end = self.scorer, len(self.scorer.timeline)
        by_span = defaultdict(list)
        for subject in subjects:
            by_span[epochs.epoch_at(subject.limit, end)].append(subject)
        kept, afresh = [], []
        for span, found in by_span.items():
            past = [one for one in found if not one.under_test]
            if len(past) == len(span) and not all(one.is_neighbour for one in past):
                kept.append(Group(span, past, True))
                found = [one for one in found if one.under_test]
            parts = -(-len(found) // _GROUP)
            afresh += [Group(span, found[part::parts], False) for part in range(parts)]
        scorer.scored([group.span for group in kept], progress)
        if afresh:
            landed = [one.sha for group in afresh for one in group.subjects if one.limit < end]
            fits = [(group.span, map(self._person, group.subjects)) for group in afresh]
            references.prepare(scorer.timeline, scorer.traces, fits, progress, landed)
        return kept + afresh

    def read(self, group: Group, *, explain: bool = False) -> list[Read]:
        decider = self.decider()
        if group.is_kept:
            return _read(self._kept_cases(group), decider, explain)
        timeline, traces = self.scorer.timeline, self.scorer.traces
        commits = [traces.commit(subject.sha) for subject in group.subjects]
        claims = [*map(self._claim, commits, group.subjects)]
        found = traces.get([commit.sha for commit in commits], keep=False)
        reference = references.fit(timeline, traces, group.span, claims)
        cases = self._cases(reference, group.subjects, commits, found, claims)
        reads = _read(cases, decider, explain)
        for case, read in zip(cases, reads, strict=True):
            if squashed := self._squashed(reference, case, read.readings[0]):
                read.readings[0] = mildest([read.readings[0], *decider.read([squashed])])
            if addition := self._addition(reference, case):
                read.readings.extend(decider.read([addition], explain=explain))
        return reads

    def read_staged(self, commit: Commit, progress: Progress | None) -> Read:
        """A reference that is kept between runs clears most changes, which keeps a hook quick."""
        timeline, traces = self.scorer.timeline, self.scorer.traces
        end = len(timeline)
        found = cache(lambda: traces.of([commit]))  # as late as can be: a hook is reading it
        subject = Subject(commit.sha, end, under_test=True, on_branch=True)
        unknown = [CommitPart.COMMITTER, *([CommitPart.MESSAGE] if commit.message is None else [])]
        decider = self.decider(unknown)
        exact = self._claim(commit, subject), epochs.epoch_at(end, end)
        for claim, span in dict.fromkeys([saved_reference.frozen(timeline, exact[0]), exact]):
            reference = saved_reference.fit(timeline, traces, span, claim, progress)
            (case,) = self._cases(reference, [subject], [commit], found(), [claim])
            (read,) = _read([case], decider, explain=False)
            if squashed := self._squashed(reference, case, read.readings[0]):
                read.readings[0] = mildest([read.readings[0], *decider.read([squashed])])
            if not read.readings[0].signals:
                break
        return read

    def decider(self, unknown: Sequence[CommitPart] = ()) -> Decider:
        scorer, budget = self.scorer, self.policy.config.budget
        learned = partial(scorer.traces.get, learned=True)
        return Decider(scorer.model, scorer.timeline, learned, budget, unknown, self.vouches)

    def _person(self, subject: Subject) -> int:
        return self.scorer.timeline.person_of(
            self.scorer.traces.commit(subject.sha).author.identity
        )

    def _claim(self, commit: Commit, subject: Subject) -> Claim:
        timeline = self.scorer.timeline
        is_landed = subject.limit < len(timeline)
        claim = (
            timeline.claim_at(subject.limit) if is_landed else timeline.claim(commit, len(timeline))
        )
        return dataclasses.replace(
            claim, under_test=subject.under_test, on_branch=subject.on_branch
        )

    def _kept_cases(self, group: Group) -> list[Case]:
        timeline, traces, span = self.scorer.timeline, self.scorer.traces, group.span
        (epoch,) = self.scorer.scored([span], None)
        found = traces.get([subject.sha for subject in group.subjects])
        claims = [timeline.claim_at(subject.limit) for subject in group.subjects]
        again = cache(lambda: self.scorer.assess(span, found, claims))

        def reasons(i: int) -> Explanations:
            return epoch.explanations.get(group.subjects[i].limit) or again().explain(i)

        scores = epoch.scores
        return [
            Case(
                traces.commit(subject.sha),
                found[i],
                claims[i],
                subject.limit,
                scores[subject.limit - span.start],
                partial(reasons, i),
                is_neighbour=subject.is_neighbour,
            )
            for i, subject in enumerate(group.subjects)
        ]

    def _cases(
        self,
        reference: Reference,
        subjects: Sequence[Subject],
        commits: Sequence[Commit],
        traces: Sequence[Trace],
        claims: Sequence[Claim],
    ) -> list[Case]:
        scores, explain = self.scorer.model.assess(Comparison(reference, traces, claims))
        return [
            Case(
                commits[i],
                traces[i],
                claims[i],
                subject.limit,
                scores[i],
                partial(explain, i),
                is_neighbour=subject.is_neighbour,
            )
            for i, subject in enumerate(subjects)
        ]

    def _squashed(self, reference: Reference, case: Case, reading: Reading) -> Case | None:
        """A branch's commit with the number that a forge adds. A forger could type it as well.

        Its reasons stay those of the commit as it is.
        """
        commit, trace = case.commit, case.trace
        if not any(signal.kind is Kind.UNLIKE_AUTHOR for signal in reading.signals):
            return None
        if not case.claim.on_branch or commit.message is None or trace.answer("role") == FORGE:
            return None
        if not numbers_subjects(reference):
            return None
        subject, newline, body = commit.message.strip().partition("\n")
        message = f"{subject} (#1){newline}{body}\n"
        numbered = envelope(replace(commit, message=message), 0, trace.content)
        trace = replace(trace, envelope=replace(numbered, skew=trace.envelope.skew))
        scores, _ = self.scorer.model.assess(Comparison(reference, [trace], [case.claim]))
        return replace(case, scores=scores[0])

    def _addition(self, reference: Reference, whole: Case) -> Case | None:
        """What a commit adds to the trusted one that it replaces, by itself."""
        lineage, traces = self.scorer.timeline.lineage, self.scorer.traces
        position = traces.replaced(lineage, whole.commit) if whole.limit == len(lineage) else None
        if position is None:
            return None
        old = lineage.sha(position)
        (trace,) = traces.of([replace(whole.commit, parents=(old,))])
        if not trace.content.files:
            return None
        trace = replace(trace, envelope=whole.trace.envelope)
        found, explain = self.scorer.model.assess(Comparison(reference, [trace], [whole.claim]))
        # An amend keeps the message and the headers, so they vouch for nothing.
        scores = without(found[0], HEADERS)
        scores[_ODDITY] = found[0, _ODDITY]
        return replace(
            whole,
            trace=trace,
            scores=scores,
            explain=partial(explain, 0),
            replaces=old,
            is_amended=is_amended(traces.objects, traces.commit(old), whole.commit),
        )


def _read(cases: Sequence[Case], decider: Decider, explain: bool) -> list[Read]:
    found = zip(cases, decider.read(cases, explain=explain), strict=True)
    return [Read([reading], case.trace.content.paths) for case, reading in found]
