"""Some of a dataset's rows, laid out for a regression."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.models.regression.choice import RegressionChoice
from core.models.regression.layout import Layout
from core.models.regression.model import Model
from core.models.regression.products import Product, given_model
from core.models.regression.reduction import chosen_model
from core.models.regression.selection import MOST_COLUMNS, workable_layout
from core.tables.dataset import Dataset
from core.tables.mixtures import find_mixtures

FEWEST_RUNS_A_BLOCK = 1.5
"""On average. With fewer, the blocks' shifts would use up the runs."""


def fit_regression(dataset: Dataset, rows: Ints, y: Floats, choice: RegressionChoice) -> Model:
    """`y` is for these rows, on the scale that is fitted. The model's factors are among the dataset's inputs.

    Rows that lack an input are left out, as in the analysis of effects. If most do, the gaps get typical values.
    """
    x = dataset.x[rows]
    if 2 * (complete := ~np.isnan(x).any(axis=1)).sum() > len(rows):
        rows, x, y = rows[complete], x[complete], y[complete]
    else:
        x = np.column_stack([_filled(values) for values in x.T])
    varying = np.flatnonzero(np.ptp(x, axis=0) > 0)
    variables = [dataset.inputs[index] for index in varying]
    # What the inputs add up to says nothing of the results, and all rows show it best.
    known = dataset.x[~dataset.excluded][:, varying]
    mixtures = (
        find_mixtures(np.where([bool(variable.categories) for variable in variables], np.nan, known))
        if variables
        else []
    )
    blocking, most = dataset.blocking.of(rows), min(len(rows) / FEWEST_RUNS_A_BLOCK, MOST_COLUMNS / 2)
    blocking = replace(blocking, blocks=tuple(block for block in blocking.blocks if block.count <= most))
    if not variables:
        raise InputError("No input changes between the runs.")
    return regression_of(
        workable_layout(variables, x[:, varying], blocking, [m.places for m in mixtures], y), y, choice
    )


def regression_of(layout: Layout, y: Floats, choice: RegressionChoice) -> Model:
    terms = choice.terms
    model = chosen_model(layout, y) if terms is None else given_model(layout, named_products(layout, terms), y)
    if model is None and layout.plots:
        return regression_of(replace(layout, plots=None), y, choice)
    if model is None:
        raise InputError("There are too few runs for a regression on these factors.")
    return model


def named_products(layout: Layout, terms: Sequence[Sequence[str]]) -> list[Product]:
    """Of those terms whose factors are all among the layout's."""
    positions = {factor.variable.header: factor.position for factor in layout.settings}
    return [tuple(sorted(positions[header] for header in term)) for term in terms if positions.keys() >= set(term)]


def _filled(values: Floats) -> Floats:
    """With a value that occurs, so that a category's stays one."""
    known = np.sort(values[~np.isnan(values)])
    return np.nan_to_num(values, nan=known[len(known) // 2] if len(known) else 1)
