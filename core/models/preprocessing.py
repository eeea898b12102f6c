"""Turning inputs into features. Everything here is fitted on training rows alone."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Formula
from core.models.predictor import Decoder, Encoder
from core.tables.dataset import Dataset


@dataclass(frozen=True)
class Preprocessing:
    scaling: Literal["min-max", "standard", "robust", "none"] = "min-max"
    imputation: Literal["median", "mean"] = "median"
    log_target: bool = False
    pca_variance: float | None = None
    """Keep the principal components that explain this share of the inputs' variance."""
    keep_features: int | None = None
    """Keep this many features: those most related to the target."""


def check_logarithms(dataset: Dataset, preprocessing: Preprocessing) -> None:
    kept = ~dataset.excluded
    logged = [(dataset.inputs[i], dataset.x[kept, i]) for i in dataset.logged]
    if preprocessing.log_target:
        logged.append((dataset.target, dataset.y[kept]))
    for variable, values in logged:
        variable.check_logarithm(values)


def fit_decoder(dataset: Dataset, rows: Ints, preprocessing: Preprocessing) -> tuple[Decoder, Floats]:
    """And the rows' standardised target."""
    y = np.log(dataset.y[rows]) if preprocessing.log_target else dataset.y[rows]
    centre, spread = float(y.mean()), float(y.std()) if np.ptp(y) else 1.0
    return Decoder(centre, spread, preprocessing.log_target, dataset.limits), (y - centre) / spread


def fit_encoder(dataset: Dataset, rows: Ints, y: Floats, preprocessing: Preprocessing) -> Encoder:
    x = dataset.x[rows]
    columns = [
        (source, category)
        for source, variable in enumerate(dataset.inputs)
        for category in _marked_categories(len(variable.categories))
    ]
    columns += [(len(dataset.inputs) + index, -1) for index in range(len(dataset.derived))]
    sources, categories = np.array(columns).T
    floors = np.zeros(len(sources))
    for source in dataset.logged:
        floors[sources == source] = np.nanmin(x[:, source], initial=1) / 1000
    derived = tuple(Formula(text) for text in dataset.derived)
    features = Encoder(
        derived=derived,
        sources=sources,
        categories=categories,
        log_floors=floors,
        fills=floors,
        centres=floors,
        spreads=floors,
    ).unscaled(x)

    missing = ~np.isfinite(features)
    features[missing] = np.nan
    features[:, missing.all(axis=0)] = 0
    fills = np.nanmean(features, axis=0)
    if preprocessing.imputation == "median":
        fills = np.where(categories < 0, np.nanmedian(features, axis=0), fills)
    features = np.where(missing, fills, features)

    keep = (
        np.sort(np.argsort(-_relevance(features, y), kind="stable")[: preprocessing.keep_features])
        if preprocessing.keep_features
        else slice(None)
    )
    centres, spreads = _scaling(features[:, keep], preprocessing.scaling)
    encoder = Encoder(
        derived=derived,
        sources=sources[keep],
        categories=categories[keep],
        log_floors=floors[keep],
        fills=fills[keep],
        centres=centres,
        spreads=spreads,
    )
    if preprocessing.pca_variance is None:
        return encoder
    return replace(encoder, rotation=_principal_axes(encoder(x), preprocessing.pca_variance))


def feature_count(dataset: Dataset) -> int:
    return sum(len(_marked_categories(len(v.categories))) for v in dataset.inputs) + len(dataset.derived)


def _marked_categories(count: int) -> range:
    """A number is one feature (-1), two categories need one mark, and more get one each."""
    return range(-1, 0) if count == 0 else range(1 if count == 2 else 0, count)


def _scaling(features: Floats, kind: str) -> tuple[Floats, Floats]:
    span = np.ptp(features, axis=0)
    if kind == "none":
        return np.zeros_like(span), np.ones_like(span)
    if kind == "min-max":
        centres, spreads = features.min(axis=0), span
    elif kind == "standard":
        centres, spreads = features.mean(axis=0), features.std(axis=0)
    else:
        lower, centres, upper = np.percentile(features, [25, 50, 75], axis=0)
        spreads = np.where(upper > lower, upper - lower, span)
    return centres, np.where(span > 0, spreads, np.where(centres == 0, 1, abs(centres)))


def _relevance(features: Floats, y: Floats) -> Floats:
    """The share of the target's variance that a cubic in each feature alone explains, so curved effects count."""
    shares = np.zeros(features.shape[1])
    for index, column in enumerate(features.T):
        if np.ptp(column):
            basis = np.vander((column - column.mean()) / np.ptp(column), 4)
            weights, _, rank, _ = np.linalg.lstsq(basis, y)
            shares[index] = 1 - np.sum((y - basis @ weights) ** 2) / max(len(y) - rank, 1) / (y.var() or 1)
    return shares


def _principal_axes(features: Floats, share: float) -> Floats:
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(features, rowvar=False)))
    explained = np.cumsum(variances[::-1])
    count = min(int(np.searchsorted(explained, share * explained[-1] * (1 - 1e-12))) + 1, len(explained))
    return np.ascontiguousarray(axes[:, ::-1][:, :count])
