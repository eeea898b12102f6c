"""The steps of the exported scikit-learn pipeline. This text follows the script's, and runs when the file is loaded."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from core.export.python.script_runtime import INPUTS, MODELS


class FittedStep(BaseEstimator):
    def fit(self, X: Any, y: Any = None, **_: Any) -> None:
        # Doing nothing would let cross-validation score the model on rows that it has seen.
        raise TypeError(
            "This model is already fitted, and only Grainfit can fit it again ('grainfit fit STUDY'). To use it as it "
            "is inside something that calls fit, wrap it in sklearn.frozen.FrozenEstimator."
        )

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(INPUTS, dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(INPUTS)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = len(MODELS.targets) > 1
        return tags

    def __reduce__(self) -> tuple[Any, ...]:
        # These classes are in no module that pickle could import, so a copy is rebuilt as the file's original was.
        names = {name: globals()[name] for name in ("RECIPE", "SOURCE")} | {"WANTED": type(self).__name__}
        return eval, (names["RECIPE"], names), vars(self)


class GrainfitInputs(TransformerMixin, FittedStep):
    """Finds the inputs by name, and numbers their categories."""

    def transform(self, X: Any) -> np.ndarray:
        return MODELS.matrix(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return self.feature_names_in_


class GrainfitRegressor(RegressorMixin, FittedStep):
    """The fitted model of each target, with its scaling and other preparation. Takes what GrainfitInputs gives."""

    @property
    def models_(self) -> dict[str, str]:
        """For each target, in the order of the predictions' columns, the kind of model."""
        return {target.header: target.model for target in MODELS.targets}

    def predict(self, X: Any, intervals: bool = False) -> Any:
        """With `intervals`, a dict of columns: predictions, 90% intervals and the outside-data mark."""
        x = np.asarray(X, dtype=float)
        if x.shape[1:] != (self.n_features_in_,) or list(getattr(X, "columns", INPUTS)) != INPUTS:
            raise ValueError(f"This step needs the columns {INPUTS}, in order. The whole pipeline finds them by name.")
        return MODELS.table(x) if intervals else MODELS.predict(x)


def make_pipeline() -> Pipeline:
    return Pipeline([("inputs", GrainfitInputs()), ("model", GrainfitRegressor())])
