"""Nearest neighbours. One search serves every number of them."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Neighbours
from core.models.model import Model, Sample, Settings, Trial, best_on_path

MOST_NEIGHBOURS = 20


def _attempt(sample: Sample, _: Settings) -> Trial:
    from sklearn.neighbors import NearestNeighbors

    def path(train: Ints, held: Ints) -> Floats:
        search = NearestNeighbors(n_neighbors=min(MOST_NEIGHBOURS, len(train))).fit(sample.x[train])
        distances, nearest = search.kneighbors(sample.x[held])
        weights = 1 / (distances + 1e-12)
        return np.cumsum(weights * sample.y[train][nearest], axis=1) / np.cumsum(weights, axis=1)

    best, held_out = best_on_path(sample, sample.cheap_folds(), path)
    return Trial(held_out, lambda: Neighbours(sample.x, sample.y, best + 1), {"neighbours": best + 1})


MODELS = (
    Model(
        "K-nearest neighbours",
        "Neighbours",
        "Dense data with few inputs. It averages the most similar runs.",
        _attempt,
        lambda rows, features: 0.002 + rows**2 * (1.5e-9 + 2e-11 * features),
        smooth=False,
        aliases=("KNN", "K-nearest neighbors", "Nearest neighbours"),
        library="sklearn.neighbors",
    ),
)
