"""Scores the trusted history against its own past, and keeps the result for each epoch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import Premises
from stylo_audit.numeric.arrays import Floats
from stylo_audit.profiles import references
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress, run_all
from stylo_audit.scoring.model import COLUMNS, SEVERITY, Assessment, Explanations, Model
from stylo_audit.trace import Claim, Trace

_EXPLAINED = 0.03
"""The share of honest commits that keep their reasons, so that a finding needs no second fit."""


class Scored(msgspec.Struct, array_like=True):
    """The commits of one epoch."""

    packed: bytes
    explanations: dict[int, Explanations]
    """For the most suspect, by position."""
    premises: Premises

    @property
    def scores(self) -> Floats:
        """A row for each commit. One with no change has only NaN."""
        return np.frombuffer(self.packed, np.float32).reshape(-1, len(COLUMNS))


@dataclass
class Scorer:
    timeline: Timeline
    traces: Traces
    model: Model

    def assess(self, span: range, traces: Sequence[Trace], claims: Sequence[Claim]) -> Assessment:
        """Fit the reference of an epoch, and score any commits against it."""
        reference = references.fit(self.timeline, self.traces, span, claims)
        return self.model.assess(Comparison(reference, traces, claims))

    def scored(self, spans: Sequence[range], progress: Progress | None) -> list[Scored]:
        keys = {span: self._key(span) for span in spans}
        stored = self.traces.store.get([*keys.values()])
        found = {}
        for span, key in keys.items():
            if key in stored:
                entry = msgspec.msgpack.decode(stored[key], type=Scored)
                if self.traces.still_hold(entry.premises):
                    found[span] = entry
        if lacking := [span for span in spans if span not in found]:
            references.prepare_epochs(self.timeline, self.traces, lacking, progress)
            made = run_all(self._score, lacking, "Scoring history", progress)
            found |= zip(lacking, made, strict=True)
        return [found[span] for span in spans]

    def _key(self, span: range) -> str:
        recipe = f"{self.traces.recipe}-{self.model.fingerprint}"
        return f"scores-{recipe}-{self.timeline.fingerprint(span.stop)}"

    @cached_property
    def _suspect(self) -> float:
        return float(np.quantile(self.model.fuse(self.model.honest), 1 - _EXPLAINED))

    def _score(self, span: range) -> Scored:
        found = self.traces.get(self.timeline.shas(span))
        self.traces.remember(found)
        changed = [i for i, trace in enumerate(found) if trace.content.files]
        claims = [self.timeline.claim_at(span[i]) for i in changed]
        reference = references.fit(self.timeline, self.traces, span, claims)
        scores, explanations = np.full((len(span), len(COLUMNS)), np.nan, np.float32), {}
        if changed:
            comparison = Comparison(reference, [found[i] for i in changed], claims)
            scores[changed], explain = self.model.assess(comparison)
            suspect = self.model.fuse(scores[changed]) > self._suspect
            for i in np.flatnonzero(suspect | (scores[changed, SEVERITY] >= 0)).tolist():
                explanations[span[changed[i]]] = explain(i)
        entry = Scored(scores.tobytes(), explanations, reference.premises)
        self.traces.store.put({self._key(span): msgspec.msgpack.encode(entry)})
        return entry
