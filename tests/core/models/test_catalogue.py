"""What holds for every model. A new catalogue entry is picked up here."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Lasso
from sklearn.neighbors import KNeighborsRegressor

from core.errors import InputError
from core.models.catalogue import CATALOGUE, default_models, find_model
from core.models.fitting import Recipe, blend_weights, fit
from core.models.preprocessing import Preprocessing
from core.tables.dataset import Variable
from tests.support import make_dataset

SINGLE_MODELS = [name for name, model in CATALOGUE.items() if model.attempt]
TUNED_MODELS = [name for name in SINGLE_MODELS if not CATALOGUE[name].reads_the_table]
RANDOM = np.random.default_rng(1)
UNIT = RANDOM.random((200, 3))
X = UNIT * [1e-4, 5, 7e4]
Y = 0.6 + 1e-3 * (3 * UNIT[:, 0] + UNIT[:, 1] ** 2 + RANDOM.normal(0, 0.03, 200))


def fitted(name, x=X[:80], y=Y[:80], preprocessing=None, **fields):
    recipe = Recipe(name, preprocessing or Preprocessing(), effort="quick")
    return fit(make_dataset(x, y, **fields), np.arange(len(y)), recipe)


@pytest.mark.parametrize("name", SINGLE_MODELS)
def test_learns_a_target_of_tiny_spread_and_does_so_again(name):
    predicted = fitted(name).predictor(X[80:])
    assert np.mean((predicted - Y[80:]) ** 2) < 0.15 * Y.var()
    assert np.array_equal(fitted(name).predictor(X[80:]), predicted)


@pytest.mark.parametrize("name", SINGLE_MODELS)
def test_copes_with_six_rows_gaps_a_category_and_a_constant_input(name):
    x = np.array([[1, 0, 5], [2, 1, 5], [np.nan, 2, 5], [4, np.nan, 5], [5, 1, 5], [6, 0, 5]])
    inputs = (Variable("a", "a"), Variable("b", "b", categories=("p", "q", "r", "s")), Variable("c", "c"))
    predicted = fitted(name, x, np.array([1, 2, 2.5, 4, 5, 7]), inputs=inputs).predictor(np.vstack([x, [3, 3, 5]]))
    assert np.all((predicted > -30) & (predicted < 40))


@pytest.mark.parametrize("name", [name for name in default_models("standard") if name in TUNED_MODELS])
def test_inner_validation_holds_out_whole_groups(name):
    x = np.repeat(UNIT[:40], 3, axis=0)
    y = np.repeat(np.random.default_rng(2).normal(size=40), 3) + np.random.default_rng(3).normal(0, 0.01, 120)
    assert np.nanmean(fitted(name, x, y).held_out_errors ** 2) > 0.3


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("Lasso", lambda found: Lasso(found["penalty"], tol=1e-10)),
        ("PLS", lambda found: PLSRegression(found["components"], scale=False)),
        ("K-nearest neighbours", lambda found: KNeighborsRegressor(found["neighbours"], weights="distance")),
    ],
)
def test_a_tuned_model_equals_scikit_learn_at_the_setting_found(name, reference):
    ours, y = fitted(name), (Y[:80] - Y[:80].mean()) / Y[:80].std()
    features = ours.predictor.encoder(X)
    expected = reference(ours.parameters).fit(features[:80], y).predict(features[80:])
    assert ours.predictor.form(features[80:]) == pytest.approx(expected, abs=1e-3)


def test_the_polynomial_recovers_a_quadratic_exactly():
    y = 1 + UNIT[:, 0] * UNIT[:, 1] - 2 * UNIT[:, 2] ** 2
    assert fitted("Polynomial", y=y[:80]).predictor(X[80:]) == pytest.approx(y[80:], abs=1e-5)


def test_the_polynomial_does_without_interactions_when_runs_are_few():
    x = np.random.default_rng(4).random((100, 7))
    y = ((x - 0.4) ** 2).sum(axis=1)
    assert fitted("Polynomial", x[:25], y[:25]).predictor(x[25:]) == pytest.approx(y[25:], abs=1e-4)


def test_the_network_converges_on_a_small_smooth_table():
    y = np.tanh(3 * UNIT[:, 0] - 2 * UNIT[:, 1]) + UNIT[:, 2] ** 2
    assert np.std(fitted("MLP", y=y[:80]).predictor(X[80:]) - y[80:]) < 0.02 * y.std()


def test_blend_weights_cancel_opposite_errors_and_shun_a_poor_member():
    error = RANDOM.normal(size=50)
    assert list(blend_weights([error, -3 * error, 10 + error])) == [0.75, 0.25, 0]


def test_the_defaults_hold_the_papers_sixteen():
    paper = "Linear SGD Ridge Lasso ElasticNet PLS DecisionTree RandomForest AdaBoost GradientBoosting XGBoost LightGBM"
    names = {find_model(name).name for name in [*paper.split(), "hist-gradient-boosting", "KNN", "SVM", "mlp"]}
    assert len(names) == 16 and names < set(default_models("quick"))
    assert "Formula (simple)" in set(default_models("thorough")) - set(default_models("standard"))


def test_an_unknown_model_is_named():
    with pytest.raises(InputError, match=r"no model called 'Magic'.*Gaussian process"):
        find_model("Magic")
