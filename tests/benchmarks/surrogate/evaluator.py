"""The stored trees' evaluator against scikit-learn's `predict`, on the same fitted trees."""

import timeit
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn import ensemble
from threadpoolctl import threadpool_limits

from core.models.tree_import import from_histogram_boosting, from_sklearn
from tests.benchmarks.surrogate import tables

ENSEMBLES = (
    (ensemble.RandomForestRegressor(128), lambda m: from_sklearn(m.estimators_, 1 / 128)),
    (ensemble.ExtraTreesRegressor(128), lambda m: from_sklearn(m.estimators_, 1 / 128)),
    (
        ensemble.AdaBoostRegressor(n_estimators=30),
        lambda m: replace(from_sklearn(m), median_weights=m.estimator_weights_),
    ),
    (
        ensemble.GradientBoostingRegressor(n_estimators=160, max_depth=4),
        lambda m: from_sklearn(m.estimators_[:, 0], m.learning_rate, m.init_.constant_.item()),
    ),
    (ensemble.HistGradientBoostingRegressor(max_iter=160, max_leaf_nodes=10), from_histogram_boosting),
)


@threadpool_limits.wrap(1)
def evaluator(_):
    table = tables.load("concrete").to_numpy(np.float32)
    x, y = table[:, :-1], table[:, -1]
    random = np.random.default_rng(0)
    many = (x[random.integers(len(x), size=100_000)] * random.normal(1, 0.05, (100_000, x.shape[1]))).astype(np.float32)
    for model, stored in ENSEMBLES:
        trees = stored(model.fit(x, y))
        assert np.allclose(trees(many[:500]), model.predict(many[:500]))
        one, all_rows = (
            [min(timeit.repeat(partial(predict, rows), number=1, repeat=repeats)) for predict in (trees, model.predict)]
            for rows, repeats in ((many[:1], 100), (many, 2))
        )
        tracemalloc.start()
        trees(many)
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{type(model).__name__}: one row {one[0] * 1e6:.0f} µs, {one[1] / one[0]:.1f} times faster; "
            f"100,000 rows {all_rows[0]:.2f} s, {all_rows[0] / all_rows[1]:.1f} times its time, {memory / 1e6:.0f} MB"
        )
