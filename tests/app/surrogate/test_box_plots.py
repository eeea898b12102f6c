import numpy as np
import pytest

from app.plots.layers import Points
from app.surrogate.clean.charts import box_plots
from core.tables.cleaning.outliers import exclude
from core.tables.cleaning.review import review
from core.tables.roles.guessing import guess_choices
from tests.core.tables.support import table_of

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "planned levels in both tails": (np.repeat([1.0, 10, 11, 12, 13, 20], [30, 210, 210, 210, 210, 30]), []),
    "one value in most rows": (np.concatenate([np.zeros(700), RANDOM.uniform(0, 1, 200)]), []),
    "whiskers that excluded rows drew in": (
        np.concatenate([RANDOM.normal(0, 9, 400), RANDOM.normal(0, 1, 480), RANDOM.uniform(4, 5, 20)]),
        range(400),
    ),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_row_is_within_the_whiskers_or_drawn_once(name):
    values, excluded = COLUMNS[name]
    table = table_of(size=values, mass=np.random.default_rng(1).normal(size=len(values)))
    choices = exclude(guess_choices(table, ["mass"], ["size"]), list(excluded), "faulty")
    found = review(table, choices, "mass")
    (chart,) = box_plots(found.dataset, found.flags(None), [0]).charts
    drawn = [row for layer in chart.layers if isinstance(layer, Points) for row in layer.rows]
    lower, upper = np.percentile(np.delete(values, list(excluded)), [25, 75])
    beyond = np.flatnonzero(abs(values - (lower + upper) / 2) > 2 * (upper - lower))
    assert len(beyond) >= 20 and set(beyond) <= set(drawn)
    assert len(set(drawn)) == len(drawn) < len(values)
