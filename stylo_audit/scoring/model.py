"""From the views' scores to one: how much likelier the commit is from a forger than its author.

Each kind of forger has an alarm, a weighted sum of the views that they cannot copy, and the score
is the mixture of the alarms. So a copied message and clock can clear a commit of one kind of
forgery, but not of the others.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from stylo_audit import tuning
from stylo_audit.compare.comparison import Comparison
from stylo_audit.content.reach import Reach
from stylo_audit.numeric import nested
from stylo_audit.numeric.arrays import Array, Floats, Ints, Mask
from stylo_audit.numeric.forest import Forest
from stylo_audit.numeric.threads import one_thread
from stylo_audit.resources import VERDICT, read_tensors
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Explanation, Fitted

CONTEXT = ("profile", "reach", "severity")
COLUMNS = (*(view.name for view in VIEWS), *CONTEXT)
"""A commit's scores: one for each view, NaN where it has nothing to say. Then the strength of its
author's profile (0 none, 1 thin, 2 established), and the content view's `Reach` and severity."""
PROFILE, REACH, SEVERITY = map(COLUMNS.index, CONTEXT)
THIN = 1

Explanations = dict[str, Explanation]


class Assessment(NamedTuple):
    scores: Floats
    """A row of `COLUMNS` for each commit."""
    explain: Callable[[int], Explanations]


class Alarms(NamedTuple):
    """The last axis has an entry for each of `tuning.ALARMS`."""

    weights: Floats
    """A row for each view."""
    slopes: Floats
    """With `offsets`, these turn a weighted sum into about -ln of the share of honest commits
    that reach it. They have a row for each strength of profile."""
    offsets: Floats

    def __call__(self, scores: Floats) -> Floats:
        """For each commit and alarm, -ln of that share over the alarm's part of the budget."""
        views, profile = scores[:, : len(VIEWS)], np.nan_to_num(scores[:, PROFILE]).astype(np.int64)
        levels = np.nan_to_num(views) @ self.weights * self.slopes[profile] + self.offsets[profile]
        rules = [(x.share, x.pivot, x.steepness, x.harmless_slope) for x in tuning.ALARMS.values()]
        share, pivot, steepness, harmless_slope = np.array(rules, np.float32).T
        over = levels + np.log(share) - pivot
        slope = np.where(scores[:, REACH, None] < Reach.CAPABLE, harmless_slope, np.float32(1))
        levels = pivot + over * np.where(over < 0, steepness, slope)
        return np.where(speaking(scores), levels, np.float32(-30))


class Header(msgspec.Struct, frozen=True):
    fingerprint: str
    alarms: list[str]
    measures: dict[str, list[str]]
    """For each view, the columns of its forest."""


class Model(msgspec.Struct, frozen=True):
    fingerprint: str
    views: dict[str, Fitted]
    alarms: Alarms
    honest: Floats
    """The scores of honest commits in the training repositories."""

    @classmethod
    def of(cls, metadata: dict[str, str], tensors: dict[str, Array]) -> "Model":
        header = msgspec.json.decode(metadata["header"], type=Header)
        if (header.alarms, [*header.measures]) != ([*tuning.ALARMS], [v.name for v in VIEWS]):
            raise ValueError("the weights are for other views or alarms: run `research fit`")
        views = {
            view: Fitted(
                nested.restore(f"{view}/forest", Forest, tensors) if measures else None,
                measures,
                nested.restore(f"{view}/tables", dict[str, Array], tensors),
            )
            for view, measures in header.measures.items()
        }
        alarms = nested.restore("alarms", Alarms, tensors)
        return cls(header.fingerprint, views, alarms, tensors["honest"].astype(np.float32))

    @one_thread()
    def assess(self, comparison: Comparison) -> Assessment:
        opinions = {view.name: view.assess(comparison, self.views[view.name]) for view in VIEWS}
        columns: dict[str, Array] = {"profile": strength(comparison)}
        for name, opinion in opinions.items():
            columns |= {name: opinion.scores, **opinion.context}

        def explain(commit: int) -> Explanations:
            return {
                name: o.explain(commit) for name, o in opinions.items() if columns[name][commit] > 0
            }

        return Assessment(
            np.stack([columns[x] for x in COLUMNS], axis=1).astype(np.float32), explain
        )

    def fuse(self, scores: Floats) -> Floats:
        levels = self.alarms(scores)
        top = levels.max(axis=1)
        return top + np.log(np.exp(levels - top[:, None]).sum(axis=1))


def strength(comparison: Comparison) -> Ints:
    commits = [claim.commits for claim in comparison.claims]
    return np.searchsorted([tuning.MIN_PROFILE, tuning.ESTABLISHED], commits, "right")


def members() -> Mask:
    """For each view and alarm, whether the one feeds the other."""
    if unknown := {alarm for view in VIEWS for alarm in view.alarms} - tuning.ALARMS.keys():
        raise ValueError(f"a view feeds an alarm that does not exist: {unknown}")
    return np.array([[alarm in view.alarms for alarm in tuning.ALARMS] for view in VIEWS])


def speaking(scores: Floats) -> Mask:
    """For each commit and alarm, whether the views that it needs have anything to say."""
    needed = [
        [alarm.needs in (None, view.name) for alarm in tuning.ALARMS.values()] for view in VIEWS
    ]
    present = ~np.isnan(scores[:, : len(VIEWS)])
    return present.astype(np.float32) @ (members() & needed).astype(np.float32) > 0


@cache
def shipped_model() -> Model:
    return Model.of(*read_tensors(VERDICT))
