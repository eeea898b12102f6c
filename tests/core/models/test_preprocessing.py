import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from core.errors import InputError
from core.models.preprocessing import Preprocessing, check_logarithms, fit_encoder
from core.tables.dataset import Variable
from tests.support import make_dataset

X = np.random.default_rng(0).lognormal(size=(60, 4))
TRAIN = np.arange(40)


def encoder(x=X, y=X[:, 0], dataset_fields=None, **choices):
    return fit_encoder(make_dataset(x, y, **(dataset_fields or {})), TRAIN, y[TRAIN], Preprocessing(**choices))


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("min-max", MinMaxScaler), ("standard", StandardScaler), ("robust", RobustScaler)]
)
def test_scaling_is_fitted_on_the_training_rows_alone(scaling, scaler):
    assert encoder(scaling=scaling)(X) == pytest.approx(scaler().fit(X[TRAIN]).transform(X))


def test_principal_components_match_scikit_learn():
    ours = encoder(scaling="standard", pca_variance=0.7)(X[TRAIN])
    assert abs(ours) == pytest.approx(abs(PCA(0.7).fit_transform(StandardScaler().fit_transform(X[TRAIN]))))


@pytest.mark.parametrize(("imputation", "middle"), [("median", np.median), ("mean", np.mean)])
def test_a_gap_takes_the_middle_of_the_training_rows(imputation, middle):
    assert encoder(scaling="none", imputation=imputation)(np.full((1, 4), np.nan))[0] == pytest.approx(
        middle(X[TRAIN], axis=0)
    )


def test_selection_keeps_an_input_whose_effect_is_curved():
    x = np.random.default_rng(1).uniform(-1, 1, (60, 6))
    assert list(encoder(x, x[:, 4] ** 2, keep_features=1).sources) == [4]


def test_categories_logarithms_and_derived_columns():
    x = np.column_stack([X[:, 0], np.arange(60) % 3])
    fields = {
        "inputs": (Variable("d", "d", log=True), Variable("c", "c", categories=("a", "b", "c"))),
        "derived": ("x0 * 2",),
    }
    assert encoder(x, dataset_fields=fields, scaling="none")(np.array([[np.e, 2]]))[0] == pytest.approx(
        [1, 0, 0, 1, 2 * np.e]
    )


def test_the_logarithm_of_zero_is_refused_by_name():
    with pytest.raises(InputError, match="'x1' goes down to 0"):
        check_logarithms(make_dataset([[1], [0]], [1, 2], inputs=(Variable("x1", "x1", log=True),)), Preprocessing())
