from dataclasses import dataclass, field

from core.models.catalogue import default_models
from core.models.model import Effort
from core.models.preprocessing import Preprocessing
from core.models.regression.choice import RegressionChoice


@dataclass(frozen=True)
class BenchmarkSettings:
    models: tuple[str, ...] | None = None
    """None stands for the models that are ticked by default at this effort."""
    folds: int = 5
    repeats: int | None = None
    """None repeats the cross-validation only where the table is small."""
    test_share: float = 0.2
    seed: int = 0
    effort: Effort = "standard"
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    regressions: dict[str, RegressionChoice] = field(default_factory=dict, compare=False)
    """By target. Results do depend on it: `Modelling.basis` counts it where it is not empty."""

    @property
    def chosen_models(self) -> tuple[str, ...]:
        return default_models(self.effort) if self.models is None else self.models
