"""Trains boosted trees with LightGBM, and rewrites them as plain arrays."""

from typing import Any, NamedTuple

import lightgbm
import numpy as np

from stylo_audit.numeric.arrays import Array, Floats, Mask
from stylo_audit.numeric.forest import Forest, steadied


class Recipe(NamedTuple):
    rounds: int
    depth: int
    leaves: int
    random_thresholds: bool
    """These smooth the trees, which helps where the evidence is weak."""
    learning_rate: float = 0.07
    honest_weight: float = 1
    """Over 1, the trees work hardest on the few honest rows that set the threshold."""
    rising: Mask | None = None
    """The columns in which a higher value may never lower the score."""
    unused: Mask | None = None


PROFILE = Recipe(300, 4, 16, True)
FOREIGN = Recipe(400, 4, 16, False, learning_rate=0.11, honest_weight=5)
_LEAST_VOTE = 0.25
_SETTINGS = {
    "objective": "binary",
    "min_data_in_leaf": 40,
    "lambda_l2": 20,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "boost_from_average": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}


def boost(
    table: Floats, forged: Mask, recipe: Recipe, votes: Array | None = None
) -> lightgbm.Booster:
    """The trees give a log-likelihood ratio, less the log of the recipe's `honest_weight`."""
    votes = np.ones(len(table)) if votes is None else votes
    table, forged, votes = steadied(table[votes > 0]), forged[votes > 0], votes[votes > 0]
    balance = recipe.honest_weight * votes[forged].sum() / votes[~forged].sum()
    settings = _SETTINGS | {
        "max_depth": recipe.depth,
        "num_leaves": recipe.leaves,
        "extra_trees": recipe.random_thresholds,
        "learning_rate": recipe.learning_rate,
    }
    if recipe.rising is not None:
        settings["monotone_constraints"] = recipe.rising.astype(int).tolist()
        settings["monotone_constraints_method"] = "intermediate"
    if recipe.unused is not None:
        table[:, recipe.unused] = 0
    rows = lightgbm.Dataset(table, forged, weight=np.where(forged, votes, votes * balance))
    return lightgbm.train(settings, rows, recipe.rounds)


def thinned(votes: Array) -> Array:
    """About the same votes on fewer rows, since a few huge commits hold most of them."""
    lucky = np.random.default_rng(0).random(len(votes)) * _LEAST_VOTE < votes
    return np.maximum(votes, _LEAST_VOTE) * lucky


def flatten(booster: lightgbm.Booster, recipe: Recipe) -> Forest:
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    inner, width = 2**recipe.depth - 1, booster.num_feature()
    forest = Forest(
        np.zeros((len(trees), inner), np.int16),
        np.zeros((len(trees), inner), np.float32),
        np.zeros((len(trees), inner + 1), np.float32),
    )

    def place(tree: int, at: int, node: dict[str, Any]) -> None:
        if at >= inner:
            forest.leaves[tree, at - inner] = node["leaf_value"]
            return
        if "split_feature" in node:
            # Where training saw no NaN, LightGBM takes it for zero.
            saw_gaps = node["missing_type"] == "NaN"
            left = node["default_left"] if saw_gaps else node["threshold"] >= 0
            forest.columns[tree, at] = node["split_feature"] + width * left
            forest.thresholds[tree, at] = min(node["threshold"], 1e38)
        place(tree, 2 * at + 1, node.get("left_child", node))
        place(tree, 2 * at + 2, node.get("right_child", node))

    for tree, root in enumerate(trees):
        place(tree, 0, root)
    return forest
