"""Assembles the pool for a point of history, and puts commits on trial before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylo_audit.history.objects import incomplete
from stylo_audit.profiles import epochs
from stylo_audit.profiles.timeline import Claim, Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.verdict import pool
from stylo_audit.verdict.spaces import SPACES
from stylo_audit.verdict.trial import Trial
from stylo_audit.views.trace import Trace


@dataclass
class Panel:
    arrays: pool.Arrays
    core: int
    missing: list[str]
    """Blobs of its commits that the object store lacks."""
    known: Sequence[Trace] = ()
    """The trace of each of its commits, which reasons need and scores do not."""

    @classmethod
    def convene(
        cls,
        timeline: Timeline,
        traces: Traces,
        span: range,
        claims: Sequence[Claim],
        spaces: Sequence[str] = tuple(SPACES),
    ) -> "Panel":
        """For commits that may see part of `span`, and all before it. Fitting is the slow part."""
        core = epochs.members(timeline, span.start, span.stop)
        persons = {claim.person for claim in claims}
        positions = np.concatenate([core, epochs.guests(timeline, span.start, core, persons)])
        known = traces.get(timeline.shas(positions))
        arrays = pool.describe(positions, timeline.person[positions], known, traces.encoder.width)
        missing = [blob for trace in known for blob in trace.content.missing]
        changed = sum(bool(trace.content.files) for trace in known)
        if sum(bool(trace.content.missing) for trace in known) > max(0.3 * changed, 4):
            raise incomplete("the files of many commits")
        arrays |= pool.fit(arrays, known, span.start, spaces, len(core))
        return cls(arrays, len(core), missing, known)

    def hear(self, traces: Sequence[Trace], claims: Sequence[Claim]) -> Trial:
        return Trial(self.arrays, self.core, traces, claims)
