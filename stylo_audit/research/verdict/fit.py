"""Fits the verdict model: the views' trees and tables, the alarms, and the honest scores."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from safetensors.numpy import save

from stylo_audit import tuning
from stylo_audit.errors import AuditError
from stylo_audit.numeric import nested
from stylo_audit.numeric.arrays import Array, Floats, Ints, Mask
from stylo_audit.research.verdict import alarms, trees
from stylo_audit.research.verdict.examples import LEVELS, SETS, Examples, joined
from stylo_audit.scoring.model import COLUMNS, PROFILE, Header
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.views.foreign import Foreign, worst_of
from stylo_audit.views.oddities import Oddities, Oddity
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Fitted, ProfileView

_FOLDS = 3
_PRIOR_SIZE = 16_000


class Learned(NamedTuple):
    fitted: Fitted
    scores: Floats
    """For each example, from weights that never saw its repository."""


def fit(repositories: Sequence[Examples], common: Counts, output: Path) -> tuple[Examples, Floats]:
    """Writes the model. Returns the examples, and their scores as unseen repositories."""
    data = joined(repositories)
    data["fold"] = np.repeat(
        np.arange(len(repositories)) % _FOLDS, [len(x["level"]) for x in repositories]
    )
    learned = {view.name: _profile(data, view) for view in VIEWS if isinstance(view, ProfileView)}
    learned |= {Foreign.name: _foreign(data, common), Oddities.name: _oddities(data)}
    columns = (learned[x].scores if x in learned else data[f"scores/{x}"] for x in COLUMNS)
    scores = np.stack(list(columns), axis=1).astype(np.float32)
    write({name: one.fitted for name, one in learned.items()}, data, scores, output)
    return data, scores


def write(views: dict[str, Fitted], data: Examples, scores: Floats, output: Path) -> None:
    landed = scores[(data["set"] == SETS.index("landed")) & (scores[:, PROFILE] > 0)]
    tensors = dict(nested.flatten("alarms", alarms.fit(data, scores)))
    tensors["honest"] = (
        np.random.default_rng(0).permutation(landed)[:_PRIOR_SIZE].astype(np.float16)
    )
    for name, (forest, _, tables) in views.items():
        tensors.update(nested.flatten(name, {"forest": forest or {}, "tables": tables}))
    measures = {
        view.name: views[view.name].measures if view.name in views else [] for view in VIEWS
    }
    header = Header(hashlib.sha256(save(tensors)).hexdigest()[:12], [*tuning.ALARMS], measures)
    output.write_bytes(save(tensors, {"header": msgspec.json.encode(header).decode()}))


def _profile(data: Examples, view: ProfileView) -> Learned:
    """A view learns from the colleague who copies the most without copying it."""
    paired = np.isin(data["set"], [SETS.index("swapped"), SETS.index("branch")])
    taught = paired & np.isin(data["level"], (0, LEVELS.index(view.taught_by)))
    speaks = data[f"speaks/{view.name}"]
    fitted, scores = _boost(
        data, view.name, data["level"] > 0, taught, speaks, data["fold"], trees.PROFILE
    )
    return Learned(fitted, scores)


def _foreign(data: Examples, common: Counts) -> Learned:
    """Planted snippets against those of history. Each commit's snippets share one vote."""
    commits = np.repeat(np.arange(len(data["level"])), data["snippets"])
    planted, sizes = data["snippet/planted"] >= 0.5, data["snippet/size"]
    honest = data["set"][commits] == SETS.index("landed")
    votes = np.where(planted, 1, 1 / np.sqrt(data["snippets"][commits].clip(1)))
    fitted, ratios = _boost(
        data,
        f"snippet/{Foreign.name}",
        planted,
        planted | honest,
        data["snippet/speaks"],
        data["fold"][commits],
        trees.FOREIGN,
        votes,
    )
    data["snippet/ratio"] = ratios = np.nan_to_num(ratios, nan=-np.inf)
    scores = worst_of(ratios, commits, sizes, len(data["level"]))
    return Learned(fitted._replace(tables=common._asdict()), scores)


def _oddities(data: Examples) -> Learned:
    """The share of history that has at least each set of oddities."""

    def rates(among: Mask) -> Floats:
        seen, times = np.unique(data["oddities"][among], return_counts=True)
        sets = np.arange(1 << len(Oddity))
        return ((times @ (seen[:, None] & sets == sets) + 1) / (among.sum() + 1)).astype(np.float32)

    landed, scores = data["set"] == SETS.index("landed"), np.zeros(len(data["level"]), np.float32)
    for fold in np.unique(data["fold"]):
        rows = data["fold"] == fold
        scores[rows] = -np.log(rates(landed & ~rows)[data["oddities"][rows]])
    return Learned(Fitted(None, [], {"rates": rates(landed)}), scores)


def _boost(
    data: Examples,
    prefix: str,
    forged: Mask,
    taught: Mask,
    speaks: Mask,
    folds: Ints,
    recipe: trees.Recipe,
    votes: Array | None = None,
) -> Learned:
    """Trees over the columns under `prefix`, which learn from `taught` and score `speaks`."""
    names = sorted(key.removeprefix(f"{prefix}/") for key in data if key.startswith(f"{prefix}/"))
    taught = taught & speaks
    if len(np.unique(folds[taught & forged])) < 2:
        view = prefix.rpartition("/")[2]
        raise AuditError(f"too few repositories show the {view} view", "List more, or longer ones.")
    table = np.stack([data[f"{prefix}/{name}"] for name in names], axis=1)
    votes, scores = (
        np.ones(len(table)) if votes is None else votes,
        np.full(len(table), np.nan, np.float32),
    )
    for fold in np.unique(folds):
        rows, others = speaks & (folds == fold), taught & (folds != fold)
        booster = trees.boost(table[others], forged[others], recipe, votes[others])
        scores[rows] = booster.predict(table[rows], raw_score=True) if rows.any() else 0
    forest = trees.flatten(
        trees.boost(table[taught], forged[taught], recipe, votes[taught]), recipe
    )
    return Learned(Fitted(forest, names, {}), scores)
