import numpy as np
import pytest

from core.prediction.columns import OUTSIDE, predict_table
from core.tables.cleaning.typos import typo_warnings
from core.tables.making import make_table
from core.tables.mixtures import find_mixtures
from core.tables.roles.guessing import guess_choices
from tests.core.prediction.beds import fitted
from tests.core.tables.support import dataset_of

PARTS = "sand", "silt", "clay"
DENSITIES = np.array([18, 16, 14])


@pytest.fixture
def recipes():
    """Every third has no clay."""
    x = np.random.default_rng(0).integers(10, 45, (24, 3)).astype(float)
    x[::3, 2] = 0
    x[:, 0] = 100 - x[:, 1:].sum(axis=1)
    return x


def typed(x):
    """With an empty cell for an absent part."""
    return {name: [f"{value:g}" if value else "" for value in values] for name, values in zip(PARTS, x.T, strict=True)}


def measured(x):
    return typed(x) | {"density": x @ DENSITIES + np.random.default_rng(0).normal(0, 0.1, len(x))}


def warnings_of(x):
    table = make_table("", typed(x) | {"density": np.linspace(1500, 1700, len(x))})
    return typo_warnings(table, guess_choices(table, ["density"], PARTS))


def test_an_empty_part_is_absent_where_the_rest_adds_up(recipes):
    columns = measured(recipes)
    columns["silt"][1] = ""
    x = dataset_of(make_table("", columns), "density").x
    recipes[1, 1] = np.nan
    np.testing.assert_array_equal(x, recipes)


def test_two_mistyped_recipes_are_named_and_leave_the_total(recipes):
    assert warnings_of(recipes) == ()
    recipes[[4, 7], 1] += -10, 10
    assert [each.total for each in find_mixtures(recipes)] == [100]
    first, second = warnings_of(recipes)
    assert first.startswith("Row 5 looks mistyped: 'sand', 'silt' and 'clay' add up to 90 there, and otherwise to 100.")
    assert second.startswith("Row 8 ") and "110" in second


def test_a_mistyped_part_is_named_once(recipes):
    recipes[4, 1] *= 100
    (warning,) = warnings_of(recipes)
    assert warning.startswith("Row 5 looks mistyped: 'silt' is")


def test_an_empty_part_is_absent_in_a_row_to_predict(recipes):
    asked = np.array([[70, 30, 0], [50, 30, 0]])
    predicted = predict_table(fitted(measured(recipes), ["density"]).surrogates, make_table("", typed(asked)))
    assert predicted.columns["density predicted"][0] == pytest.approx(asked[0] @ DENSITIES, abs=1)
    assert predicted.incomplete.tolist() == predicted.columns[OUTSIDE].tolist() == [False, True]
