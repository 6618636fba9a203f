"""Collects honest and forged commits from one repository, with all their measures."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from stylo_audit.analyses import forgeries
from stylo_audit.analyses.forgeries import Case
from stylo_audit.analyses.lenders import Lender
from stylo_audit.analyses.plantings import FORMS
from stylo_audit.compare.comparison import Comparison
from stylo_audit.files import replacing
from stylo_audit.history.repo import Repo
from stylo_audit.numeric.arrays import Array
from stylo_audit.profiles import epochs, references
from stylo_audit.profiles.store import Store
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.profiles.traces import Traces
from stylo_audit.research.corpus import Source
from stylo_audit.research.verdict import branches, common_names
from stylo_audit.scoring.model import strength
from stylo_audit.settings.config import Policy
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.views import foreign
from stylo_audit.views.oddities import Oddities, oddities
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Fitted, ProfileView

Examples = dict[str, Array]
"""Columns with a row for each commit or, under "snippet/", for each snippet of code."""

LEVELS = ("honest", *forgeries.LEVELS)
SETS = ("landed", "swapped", "branch", "planted")
"""The first is history as an audit sees it. In the others, honest commits alternate with forged."""
_SWAPPED, _BRANCH, _PLANTED = 110, 40, 60  # in each epoch
_LENDERS = 4


@dataclass(frozen=True)
class Collector:
    sources: Sequence[Source]
    """All the training repositories. Code is lent only between these."""
    common: Counts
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
        for span in epochs.epochs(max(len(timeline) - self.depth, 0), len(timeline)):
            rng = random.Random(f"{source.name} {span.start}")
            # Neither the host nor a lender will be in the table when it is used in earnest.
            lenders = rng.sample(kin, min(len(kin), _LENDERS if len(kin) > 2 * _LENDERS else 1))
            left_out = (common_names.of_project(one, self.work) for one in (source, *lenders))
            landed = zip(span, traces.get(timeline.shas(span)), strict=True)
            lent = [*map(lender, lenders)]
            sets = (
                [Case("honest", t, timeline.claim_at(p)) for p, t in landed if t.content.files],
                [*forgeries.swapped(timeline, traces, span, _SWAPPED, rng)],
                [*branches.cases(timeline, traces, span, requests, _BRANCH, rng)],
                [*forgeries.planted(timeline, traces, span, _PLANTED if lent else 0, lent, rng)],
            )
            if cases := [case for own in sets for case in own]:
                _, known, claims, _ = zip(*cases, strict=True)
                comparison = Comparison(
                    references.fit(timeline, traces, span, claims), known, claims
                )
                common = common_names.without(self.common, left_out)
                found.append(
                    {"set": np.repeat(np.arange(len(SETS)), [len(own) for own in sets])}
                    | _commits(comparison, cases)
                    | _snippets(comparison, cases, common)
                )
        return found


def joined(parts: Sequence[Examples]) -> Examples:
    """A column that a part lacks, since no commit there had a profile or code, is NaN."""
    lengths = {
        name: "snippet/size" if name.startswith("snippet/") else "level"
        for x in parts
        for name in x
    }
    columns = defaultdict(list)
    for part in parts:
        for name, ruler in lengths.items():
            columns[name].append(
                part[name] if name in part else np.full(len(part[ruler]), np.nan, np.float32)
            )
    return {name: np.concatenate(arrays) for name, arrays in columns.items()}


@cache
def lender(source: Source) -> Lender:
    repo = Repo(source.path)
    return Lender.of_repository(repo.objects, repo.resolve(source.head))


def _commits(comparison: Comparison, cases: list[Case]) -> Examples:
    found: Examples = {
        "level": np.array([LEVELS.index(case.level) for case in cases]),
        "form": np.array([[*FORMS].index(c.planting.form) if c.planting else -1 for c in cases]),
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


def _snippets(comparison: Comparison, cases: list[Case], common: Counts) -> Examples:
    snippets = foreign.Snippets.of(comparison.traces)
    planted = np.zeros(len(snippets.commits), np.float32)
    places = zip(snippets.paths, snippets.number("line"), snippets.number("lines"), strict=True)
    for i, (path, line, lines) in enumerate(places):
        if (planting := cases[snippets.commits[i]].planting) and planting.path == path:
            planted[i] = (
                len(planting.lines.intersection(range(int(line), int(line + lines)))) / lines
            )
    found: Examples = {
        "snippets": np.bincount(snippets.commits, minlength=len(cases)),
        "snippet/planted": planted,
        "snippet/speaks": foreign.speaks(comparison, snippets),
        "snippet/size": snippets.number("size").copy(),
    }
    batches = [measures for _, measures in foreign.measure(comparison, snippets, common)]
    for name in batches[0] if batches else ():
        found[f"snippet/foreign/{name}"] = np.concatenate(
            [x[name] for x in batches], dtype=np.float32
        )
    return found
