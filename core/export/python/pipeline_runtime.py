"""The steps of the exported scikit-learn pipeline. This text follows the script's, and runs when the file is loaded."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from core.export.python.script_runtime import Models

# The script's text defines the models, and the joblib file the other two.
MODELS: Models = globals().get("MODELS", Models((), ()))
RECIPE, SOURCE = globals().get("RECIPE"), globals().get("SOURCE")


class FittedStep(BaseEstimator):
    def fit(self, X: Any, y: Any = None) -> None:
        # Doing nothing would let cross-validation score the model on rows that it has seen.
        raise TypeError("This model is already fitted, and only Grainfit can fit it again.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, (RECIPE, {"RECIPE": RECIPE, "SOURCE": SOURCE, "WANTED": type(self).__name__})


class GrainfitInputs(TransformerMixin, FittedStep):
    """Finds the inputs by name, and numbers their categories."""

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array([each.header for each in MODELS.inputs], dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(MODELS.inputs)

    def transform(self, X: Any) -> np.ndarray:
        return MODELS.matrix(X)


class GrainfitRegressor(RegressorMixin, FittedStep):
    def predict(self, X: np.ndarray, intervals: bool = False) -> Any:
        """With `intervals`, a dict of columns: predictions, 90% intervals and the outside-data mark."""
        return MODELS.table(X) if intervals else MODELS.predict(X)


def make_pipeline() -> Pipeline:
    return Pipeline([("inputs", GrainfitInputs()), ("model", GrainfitRegressor())])
