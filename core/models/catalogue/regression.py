"""The equation of the Effects page. Its terms are chosen from the rows that it is given, unless the user chose them."""

import numpy as np

from core.models.block_shifts import shifts_of
from core.models.model import Model, Sample, Settings, Trial
from core.models.regression.choice import REGRESSION
from core.models.regression.equation import equation
from core.models.regression.prediction import as_form, classical_margin, without_logs_of_parts
from core.models.regression.runs import fit_regression


def _attempt(sample: Sample, _: Settings) -> Trial:
    source = sample.source
    assert source
    model = fit_regression(source.dataset, source.rows, sample.y, source.choice)
    form, errors = as_form(model, source.dataset.inputs, source.encoder)
    formula = equation(model, coded=False)
    return Trial(
        np.full(len(sample.y), np.nan),
        lambda: form,
        {"formula": f"exp({formula})" if source.choice.log else formula},
        encoder=without_logs_of_parts(model, source.dataset.inputs, source.encoder),
        coefficients=errors,
        least_margin=classical_margin(model),
        shifts=shifts_of(model, source.dataset),
    )


def _cost(rows: int, features: int) -> float:
    return 0.02 + 0.002 * features + 4e-10 * rows * min(features**3 / 6 + 100, 1000) ** 2


MODELS = (
    Model(
        REGRESSION,
        "Regression",
        "A short equation that a reviewer can check, as on the Effects page. It knows blends and split plots.",
        _attempt,
        _cost,
        aliases=("Regression", "Stepwise", "Scheffe", "Scheffé"),
        library="scipy.special",
        raw=True,
        reads_the_table=True,
    ),
)
