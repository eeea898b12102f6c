"""A regression as a form that predicts, with the errors of its coefficients."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.models.forms import Linear
from core.models.intervals import CoefficientErrors
from core.models.predictor import Encoder
from core.models.regression.model import Model
from core.models.regression.polynomial import NUMBER, Atom, multiplied_out
from core.tables.dataset import Variable


def without_logs_of_parts(model: Model, inputs: Sequence[Variable], encoder: Encoder) -> Encoder:
    """A blend's parts add up only as they are."""
    parts = {factor.variable.header for factor in model.layout.settings if factor.mixture}
    is_part = np.isin(encoder.sources, [index for index, variable in enumerate(inputs) if variable.header in parts])
    logged = is_part & (encoder.log_floors > 0)
    fills = np.exp(encoder.fills, out=encoder.fills.copy(), where=logged)
    return replace(encoder, log_floors=np.where(logged, 0, encoder.log_floors), fills=fills)


def as_form(model: Model, inputs: Sequence[Variable], encoder: Encoder) -> tuple[Linear, CoefficientErrors]:
    """For an average block. The `encoder` must neither scale nor drop a feature."""
    source_of = {variable.header: index for index, variable in enumerate(inputs)}
    feature_of = {pair: index for index, pair in enumerate(zip(encoder.sources, encoder.categories, strict=True))}
    middle, half_span = np.zeros(len(feature_of)), np.ones(len(feature_of))
    for factor in (factor for factor in model.layout.settings if not factor.is_category):
        feature = feature_of[source_of[factor.variable.header], NUMBER]
        middle[feature], half_span[feature] = (0, factor.total) if factor.mixture else factor.coding

    def features(atom: Atom) -> list[tuple[int, int]]:
        """With their signs. Of two categories only the second has a mark."""
        source = source_of[model.layout.factors[atom.position].variable.header]
        if (source, atom.level) in feature_of:
            return [(feature_of[source, atom.level], 1)]
        return [(-1, 1), (feature_of[source, 1], -1)]

    shares: dict[tuple[int, ...], Floats] = defaultdict(lambda: np.zeros(len(model.coefficients)))
    shares[()] += 0
    for monomial, share in multiplied_out(model, coded=True).items():
        for choice in itertools.product(*map(features, monomial)):
            shares[tuple(f for f, _ in choice if f >= 0)] += math.prod(sign for _, sign in choice) * share
    longest = max(1, *map(len, shares))
    factors = np.array([(*product, *[-1] * (longest - len(product))) for product in shares])
    mixing = np.array(list(shares.values()))
    # Rounded parts miss their total a little. That must cost a share of the effects, and not of the whole result.
    level = float(model.y.mean())
    form = Linear(factors, mixing @ (model.coefficients - level * model.constant_columns), level, middle, half_span)
    return form, CoefficientErrors(form, mixing @ model.root / math.sqrt(model.run_variance))


def classical_margin(model: Model) -> float:
    """The half-width of the textbook 90% interval of a run, if the coefficients were known. 0 with no run to spare."""
    from scipy.special import stdtrit

    if not model.freedom:
        return 0.0
    freedom = model.plots.freedom_of(np.eye(len(model.y), 1))[0] if model.plots else model.freedom
    return float(stdtrit(freedom, 0.95) * math.sqrt(model.variance * model.run_variance))
