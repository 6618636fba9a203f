"""Fits the reference for a point of history."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

import numpy as np

from stylo_audit.compare.reference import Premises, Reference, Sample, fit_space
from stylo_audit.history.objects import incomplete
from stylo_audit.numeric.arrays import Ints, distinct
from stylo_audit.numeric.threads import one_thread
from stylo_audit.profiles import epochs
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.profiles.workers import Progress, alongside
from stylo_audit.trace import BagColumns, Claim
from stylo_audit.views.table import HABITS, SPACES, VIEWS
from stylo_audit.views.view import Past


def prepare(
    timeline: Timeline,
    traces: Traces,
    fits: Sequence[tuple[range, Iterable[int]]],
    progress: Progress | None,
    judged: Sequence[str] = (),
) -> None:
    """Read, on all cores, the commits to be judged and those that some fits draw on.

    Each fit is given by its epoch and the persons that it is for.
    """
    needed = [part for span, persons in fits for part in _positions(timeline, span, persons)]
    learned = timeline.shas(distinct(np.concatenate(needed)))
    trees = {epochs.tree_of(timeline, span.start) for span, _ in fits}
    only = trees.pop() if len(trees) == 1 else None  # the cache keeps one vocabulary
    traces.prepare(judged, progress, learned=learned, names_at=only)


def prepare_epochs(
    timeline: Timeline, traces: Traces, spans: Sequence[range], progress: Progress | None
) -> None:
    """The same, for judging every commit of these epochs."""
    if fits := [(span, timeline.writer[span].tolist()) for span in spans]:
        prepare(timeline, traces, fits, progress, timeline.shas(chain.from_iterable(spans)))


def _positions(timeline: Timeline, span: range, persons: Iterable[int]) -> tuple[Ints, Ints]:
    """The sample, and the older commits of these persons that speak only for them."""
    shared = epochs.members(timeline, span.start, span.stop)
    return shared, epochs.left_out(timeline, span.start, shared, set(persons))


@one_thread()
def fit(timeline: Timeline, traces: Traces, span: range, claims: Sequence[Claim]) -> Reference:
    """For commits with these claims, which may see a part of `span` and all before it."""
    shared, own = _positions(timeline, span, (claim.person for claim in claims))
    positions = np.concatenate([shared, own])
    known = traces.get(timeline.shas(positions), learned=True)
    changed = sum(bool(trace.content.files) for trace in known)
    if sum(bool(trace.content.missing) for trace in known) > max(0.3 * changed, 4):
        raise incomplete("the files of many commits")
    persons, merge = timeline.person[positions], timeline.rows["merge"][positions]
    bags = BagColumns(known)
    sample = Sample.of(positions, persons, merge, len(shared), known, bags, HABITS)
    tip = epochs.tree_of(timeline, span.start)
    premises = Premises([blob for trace in known for blob in trace.content.missing], {})

    def is_accepted(row: int) -> bool:
        return premises.accepted.setdefault(known[row].sha, traces.is_accepted(known[row].sha))

    past = Past(sample, known, bags, span.start, lambda: traces.vocabulary(tip), is_accepted)
    fit_one = partial(fit_space, sample=sample, traces=known, bags=bags, start=span.start)
    with alongside(fit_one, SPACES) as models:
        tables = {view.name: view.tabulate(past) for view in VIEWS if view.table_type}
        spaces = {space.name: model for space, model in zip(SPACES, models, strict=True)}
    return Reference(sample, HABITS, spaces, tables, premises, lambda: known)
