"""What the user says of a regression."""

from dataclasses import dataclass

REGRESSION = "Regression equation"
"""Its name among the models."""


@dataclass(frozen=True)
class RegressionChoice:
    terms: tuple[tuple[str, ...], ...] | None = None
    """Each is the headers of the factors that it multiplies, so a square names one twice. With none, it is the
    curvature of centre runs. None leaves the terms to be chosen from the data."""
    log: bool = False
    """Whether the result's logarithm is fitted."""
