"""What the user asks of the analysis of a table of trials."""

from dataclasses import dataclass, field

from core.models.regression.choice import RegressionChoice


@dataclass(frozen=True)
class EffectsSettings:
    pooled: tuple[str, ...] = ()
    """Headers of the factors whose sums of squares count as error."""
    regressions: dict[str, RegressionChoice] = field(default_factory=dict)
    """By target. Read them through `core.study.regressions`."""
    regression_seen: bool = False
    """The report has the regression once the user has looked at it."""
