"""Collects honest and forged commits from one repository, with all their measures."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file

from stylo_audit.analyses import forgeries
from stylo_audit.analyses.forgeries import Specimen
from stylo_audit.analyses.lenders import Lender
from stylo_audit.analyses.plantings import TAUGHT, UNDISGUISED, plant
from stylo_audit.compare.comparison import Comparison
from stylo_audit.compare.reference import Reference
from stylo_audit.files import replacing
from stylo_audit.history.repo import Repo
from stylo_audit.numeric.arrays import Array, Mask
from stylo_audit.profiles import epochs, references
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.research.corpus import Source
from stylo_audit.research.verdict import branches
from stylo_audit.research.verdict.common_names import Census
from stylo_audit.scoring.model import strength
from stylo_audit.settings.config import Policy
from stylo_audit.snippets.extract import extract
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.views import foreign
from stylo_audit.views.oddities import Oddities, oddities
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Fitted, ProfileView

Examples = dict[str, Array]
"""Columns with a row for each commit; under "piece/", for each of their pieces of code;
and under "plant/", for each piece of the many more plantings that only the foreign view sees."""

LEVELS = ("honest", *forgeries.LEVELS)
SETS = ("landed", "swapped", "branch", "planted")
"""The first is history as an audit sees it. In the others, honest commits alternate with forged."""
_SWAPPED, _BRANCH, _PLANTED = 140, 40, 20  # in each epoch
_PLANTS = 2  # in each commit, for the foreign view alone
_ALONE = 0.2
_LARGEST_HOST = 30_000  # characters of code
_LENDERS = 4
_lenders: dict[Source, Lender] = {}


@dataclass(frozen=True)
class Collector:
    sources: Sequence[Source]
    """All the training repositories. Code is lent only between these."""
    census: Census
    work: Path
    depth: int

    def __call__(self, source: Source) -> Examples:
        """Examples from the last `depth` commits, kept under `work` for the next run."""
        folder = self.work / source.name.replace("/", "+")
        folder.mkdir(parents=True, exist_ok=True)
        kept = folder / f"examples-{self.depth}.safetensors"
        if not kept.exists():
            with replacing(kept) as draft:
                save_file(joined(self._epochs(source, Store(folder))), draft)
        return load_file(kept)

    def _epochs(self, source: Source, store: Store) -> list[Examples]:
        repo, found = Repo(source.path), []
        traces, requests = Traces(repo.object_dirs, store), branches.heads(repo)
        timeline = Timeline.load(repo.objects, store, repo.resolve(source.head), Policy())
        kin = [other for other in self.sources if other.glob == source.glob and other != source]
        everyday = self.census.table()
        for span in epochs.epochs(max(len(timeline) - self.depth, 0), len(timeline)):
            rng = random.Random(f"{source.name} {span.start}")
            # Neither the host nor a lender will be in the table when it is used in earnest.
            lenders = rng.sample(kin, min(len(kin), _LENDERS if len(kin) > 2 * _LENDERS else 1))
            landed = zip(span, traces.get(timeline.shas(span)), strict=True)
            lent = [lender(one, everyday) for one in lenders]
            sets = (
                [Specimen("honest", t, timeline.claim_at(p)) for p, t in landed if t.content.files],
                [*forgeries.swapped(timeline, traces, span, _SWAPPED, rng)],
                [*branches.cases(timeline, traces, span, requests, _BRANCH, rng)],
                [
                    *forgeries.planted(
                        timeline, traces, span, _PLANTED * bool(lent), lent, rng, TAUGHT
                    )
                ],
            )
            if cases := [case for own in sets for case in own]:
                reference = references.fit(timeline, traces, span, [case.claim for case in cases])
                comparison = _compared(reference, cases)
                common = self.census.table([source, *lenders])
                plants = [*_plants(timeline, traces, span, lent, rng)] if lent else []
                found.append(
                    {"set": np.repeat(np.arange(len(SETS)), [len(own) for own in sets])}
                    | _commits(comparison, cases)
                    | _pieces(comparison, common)
                    | _planted_pieces(_compared(reference, plants), plants, common)
                )
        return found


def joined(parts: Sequence[Examples]) -> Examples:
    """A column that a part lacks, since no commit there had a profile or code, is NaN."""
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([_column(part, name) for part in parts]) for name in names}


def _column(part: Examples, name: str) -> Array:
    if name in part:
        return part[name]
    kind = name.partition("/")[0]
    return np.full(len(part.get(f"{kind}/speaks", part["level"])), np.nan, np.float32)


def lender(source: Source, common: Counts) -> Lender:
    """Kept for the next host, since all that a process asks for come with one table."""
    if source not in _lenders:
        repo = Repo(source.path)
        _lenders[source] = Lender.of_repository(repo.objects, repo.resolve(source.head), common)
    return _lenders[source]


def _commits(comparison: Comparison, cases: list[Specimen]) -> Examples:
    found: Examples = {
        "level": np.array([LEVELS.index(case.level) for case in cases]),
        "oddities": oddities(comparison),
        "scores/profile": strength(comparison),
    }
    rows, part = comparison.profiled
    for view in VIEWS:
        if isinstance(view, ProfileView):
            found[f"speaks/{view.name}"] = np.zeros(len(cases), bool)
            for name, values in view.inputs(part).items() if len(rows) else ():
                found[f"{view.name}/{name}"] = column = np.full(len(cases), np.nan, np.float32)
                column[rows] = values
            found[f"speaks/{view.name}"][rows] = view.speaks(part) if len(rows) else False
        elif not isinstance(view, foreign.Foreign | Oddities):
            opinion = view.assess(comparison, Fitted(None, [], {}))
            columns = {view.name: opinion.scores, **opinion.context}
            found |= {f"scores/{name}": x.astype(np.float32) for name, x in columns.items()}
    return found


def _compared(reference: Reference, cases: list[Specimen]) -> Comparison:
    return Comparison(reference, [case.trace for case in cases], [case.claim for case in cases])


def _plants(
    timeline: Timeline, traces: Traces, span: range, lenders: list[Lender], rng: random.Random
) -> Iterator[Specimen]:
    """Plantings whose traces hold only what the foreign view reads, which is far quicker."""
    for honest, claim in forgeries.hosts(timeline, traces, span, len(span), rng):
        if honest.content.code_size > _LARGEST_HOST:
            continue
        change = traces.change(traces.commit(honest.sha))
        for disguise in rng.choices(TAUGHT, k=_PLANTS):
            alone = rng.random() < _ALONE
            if one := plant(change, rng.choice(lenders), rng, alone=alone, disguise=disguise):
                read = [(one.change, extract(one.change))]
                (facts,) = foreign.Foreign().read_changes(read, learned=False)
                trace = replace(honest, content=replace(honest.content, facts=facts))
                yield Specimen("outsider" if alone else "graft", trace, claim, one)


def _pieces(comparison: Comparison, common: Counts) -> Examples:
    pieces = foreign.Pieces.of(comparison)
    every = np.ones(len(pieces.commits), bool)
    return {
        "pieces": np.bincount(pieces.commits, minlength=len(comparison)),
        "piece/speaks": foreign.speaks(comparison, pieces),
        "piece/in library": pieces.code.column("in_library"),
        **_measured("piece", comparison, pieces, every, common),
    }


def _planted_pieces(comparison: Comparison, cases: list[Specimen], common: Counts) -> Examples:
    """Each planting's pieces share one vote."""
    pieces = foreign.Pieces.of(comparison)
    planted, disguised = np.zeros((2, len(pieces.commits)), bool)
    for i, (piece, commit) in enumerate(zip(pieces.code.pieces, pieces.commits, strict=True)):
        planting = cases[commit].planting
        assert planting
        lines = planting.lines.intersection(range(piece.line, piece.line + piece.span))
        planted[i] = planting.path == piece.path and 2 * len(lines) >= piece.span
        disguised[i] = planting.disguise not in UNDISGUISED
    commits = pieces.commits[planted]
    return {
        "plant/speaks": foreign.speaks(comparison, pieces)[planted],
        "plant/disguised": disguised[planted],
        "plant/vote": 1 / np.bincount(commits)[commits],
        **_measured("plant", comparison, pieces, planted, common),
    }


def _measured(
    kind: str, comparison: Comparison, pieces: foreign.Pieces, chosen: Mask, common: Counts
) -> Examples:
    batches = [measures for _, measures in foreign.measure(comparison, pieces, chosen, common)]
    return {
        f"{kind}/foreign/{name}": np.concatenate([x[name] for x in batches], dtype=np.float32)
        for name in (batches[0] if batches else ())
    }
