"""A decision tree, and forests of them."""

import math
from functools import partial
from typing import Any

import numpy as np

from core.arrays import Floats
from core.models.forms import Trees
from core.models.model import Model, Range, Sample, Settings, Trial, validated
from core.models.tree_import import from_sklearn

TREES_FOR_A_TRIAL = 24
TREES = {"quick": 64, "standard": 128, "thorough": 256}
MOST_LEAVES = 4000


def _decision_tree(sample: Sample, settings: Settings) -> Trial:
    from sklearn.tree import DecisionTreeRegressor

    def fit(x: Floats, y: Floats) -> Trees:
        tree = DecisionTreeRegressor(
            max_depth=settings["depth"], min_samples_leaf=settings["rows a leaf"], random_state=sample.seed
        )
        return from_sklearn([tree.fit(x.astype(np.float32), y, check_input=False)])

    return validated(sample, fit)


def _forest(sample: Sample, settings: Settings, extra: bool) -> Trial:
    """Bags whole groups, which scikit-learn's forests cannot: a replicate in the bag would flatter the score."""
    from sklearn.tree import DecisionTreeRegressor

    x, random = np.ascontiguousarray(sample.x, np.float32), np.random.RandomState(sample.seed)
    groups = sample.group_count
    trees: list[Any] = []

    def grow() -> Floats:
        drawn = random.permutation(groups)[: max(1, groups * 4 // 5)] if extra else random.randint(groups, size=groups)
        counts = np.bincount(drawn, minlength=groups)[sample.groups].astype(float)
        tree = DecisionTreeRegressor(
            splitter="random" if extra else "best",
            max_features=settings["share of inputs"],
            min_samples_leaf=max(settings["rows a leaf"], len(x) // MOST_LEAVES),
            random_state=random,
        )
        trees.append(tree.fit(x, sample.y, sample_weight=counts, check_input=False))
        return counts

    def finish() -> Trees:
        while len(trees) < TREES[sample.effort]:
            grow()
        return from_sklearn(trees, 1 / len(trees))

    out_of_bag = np.array([grow() == 0 for _ in range(TREES_FOR_A_TRIAL)])
    predictions = np.array([tree.predict(x, check_input=False) for tree in trees])
    votes = out_of_bag.sum(axis=0)
    return Trial((predictions * out_of_bag).sum(axis=0) / np.where(votes, votes, np.nan), finish)


def tree_cost(rows: int, features: int) -> float:
    return 2e-4 + 3e-8 * rows * (features + 1) * math.log2(rows)


_trees = partial(Model, family="Trees", smooth=False, library="sklearn.tree")
_forests = partial(
    _trees,
    space={"share of inputs": Range(0.3, 1.0, 1.0), "rows a leaf": Range(1, 8, 1, log=True)},
    light_trials=2,
)
MODELS = (
    _trees(
        "Decision tree",
        suits="A few sharp thresholds, such as a change of flow regime.",
        attempt=_decision_tree,
        cost=lambda rows, features: 2.5 * tree_cost(rows, features),
        space={"depth": Range(2, 20, 16), "rows a leaf": Range(1, 20, 2, log=True)},
        light_trials=4,
    ),
    _forests(
        "Random forest",
        suits="Noisy plant data with many inputs. Hard to lead astray.",
        attempt=partial(_forest, extra=False),
        cost=lambda rows, features: 110 * tree_cost(rows, features),
        aliases=("RF",),
    ),
    _forests(
        "Extra trees",
        suits="Like a random forest, but smoother and quicker.",
        attempt=partial(_forest, extra=True),
        cost=lambda rows, features: 65 * tree_cost(rows, features),
    ),
)
