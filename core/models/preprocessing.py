"""Turning inputs into features. Everything here is fitted on training rows alone."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Preprocessing:
    scaling: Literal["min-max", "standard", "robust", "none"] = "min-max"
    imputation: Literal["median", "mean"] = "median"
    log_inputs: tuple[str, ...] = ()
    """Headers of the inputs to take the logarithm of."""
    log_target: bool = False
    pca_variance: float | None = None
    """Keep the principal components that explain this share of the inputs' variance."""
    keep_features: int | None = None
    """Keep this many features: those most related to the target."""
