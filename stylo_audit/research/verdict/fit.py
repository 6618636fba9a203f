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
from stylo_audit.numeric.forest import Forest
from stylo_audit.research.verdict import alarms, trees
from stylo_audit.research.verdict.examples import LEVELS, SETS, Examples, joined
from stylo_audit.scoring.model import COLUMNS, PROFILE, Header
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.views.foreign import Foreign, worse_reading, worst_of
from stylo_audit.views.oddities import Oddities, Oddity
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Fitted, ProfileView

_FOLDS = 3
_PRIOR_SIZE = 16_000


class Lesson(NamedTuple):
    table: Floats
    forged: Mask
    votes: Array
    """A row with none is only scored."""
    folds: Ints


class Learned(NamedTuple):
    fitted: Fitted
    scores: Floats
    """For each example, from weights that never saw its repository."""


def fit(repositories: Sequence[Examples], common: Counts, output: Path) -> tuple[Examples, Floats]:
    """Writes the model. Returns the examples, and their scores as unseen repositories."""
    data = joined(repositories)
    folds = np.arange(len(repositories)) % _FOLDS
    data["fold"] = folds.repeat([len(x["level"]) for x in repositories])
    data["plant/fold"] = folds.repeat([len(x["plant/vote"]) for x in repositories])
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
    names, table = _table(data, view.name)
    lesson = Lesson(table, data["level"] > 0, (taught & speaks).astype(float), data["fold"])
    forest, scores = _boost(view.name, lesson, trees.PROFILE)
    return Learned(Fitted(forest, names, {}), np.where(speaks, scores, np.nan))


def _foreign(data: Examples, common: Counts) -> Learned:
    """Planted pieces against those of history, where a commit with many gets few more votes."""
    commits = np.repeat(np.arange(len(data["level"])), data["pieces"])
    names, judged = _table(data, f"piece/{Foreign.name}")
    table = np.concatenate([judged, _table(data, f"plant/{Foreign.name}")[1]])
    forged = np.arange(len(table)) >= len(judged)
    folds = np.concatenate([data["fold"][commits], data["plant/fold"]])
    is_honest = data["piece/speaks"] & (data["set"][commits] == SETS.index("landed"))
    honest = trees.thinned(is_honest / np.sqrt(data["pieces"][commits]))
    planted = data["plant/vote"] * data["plant/speaks"] * _difficulty(data)

    def read(votes: Array, recipe: trees.Recipe) -> tuple[Forest, Floats]:
        lesson = Lesson(table, forged, np.concatenate([honest, votes]), folds)
        forest, ratios = _boost(Foreign.name, lesson, recipe)
        return forest, ratios[: len(judged)]

    kinds = np.array([name.partition(" ")[0] for name in names])
    careful = trees.FOREIGN._replace(rising=kinds == "strange", unused=kinds == "any")
    first, fixed = read(planted, careful)
    second, pooled = read(planted * ~data["plant/disguised"], trees.FOREIGN)

    ratios = worse_reading(fixed, pooled) - tuning.LIBRARY_ALLOWANCE * data["piece/in library"]
    ratios[~data["piece/speaks"]] = -np.inf
    scores = worst_of(ratios, commits, judged[:, names.index("words")], len(data["level"]))
    forest = Forest._make(
        np.concatenate([ours, theirs]) for ours, theirs in zip(first, second, strict=True)
    )
    return Learned(Fitted(forest, names, common._asdict()), scores)


def _difficulty(data: Examples) -> Array:
    """More votes for a whole function, and for code with no name that gives its lender away.

    An intruder's code has to work where it lands, and lent code often would not.
    """
    is_function = data[f"plant/{Foreign.name}/is_function"] > 0
    is_everyday = data[f"plant/{Foreign.name}/fixed rare names not anywhere"] < 0.3
    return np.where(is_function, 1, 0.4) * np.where(is_everyday, 2, 0.5)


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


def _table(data: Examples, prefix: str) -> tuple[list[str], Floats]:
    """The columns under `prefix`, with their names."""
    names = sorted(key.removeprefix(f"{prefix}/") for key in data if key.startswith(f"{prefix}/"))
    if not names:
        raise _too_few(prefix.rpartition("/")[2])
    return names, np.stack([data[f"{prefix}/{name}"] for name in names], axis=1)


def _boost(view: str, lesson: Lesson, recipe: trees.Recipe) -> tuple[Forest, Floats]:
    """The trees, and each row's score from trees that never saw its fold."""
    if len(np.unique(lesson.folds[lesson.forged & (lesson.votes > 0)])) < 2:
        raise _too_few(view)
    scores = np.empty(len(lesson.table), np.float32)
    for fold in np.unique(lesson.folds):
        rows = lesson.folds == fold
        booster = trees.boost(lesson.table, lesson.forged, recipe, lesson.votes * ~rows)
        scores[rows] = booster.predict(lesson.table[rows], raw_score=True)
    booster = trees.boost(lesson.table, lesson.forged, recipe, lesson.votes)
    return trees.flatten(booster, recipe), scores


def _too_few(view: str) -> AuditError:
    return AuditError(f"too few repositories show the {view} view", "List more, or longer ones.")
