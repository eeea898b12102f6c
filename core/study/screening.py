"""The Screening workspace's part of a study."""

from dataclasses import dataclass, field

from core.benchmark.settings import BenchmarkSettings
from core.experiments.next_runs import Purpose
from core.experiments.plan import Calculation, DesignSettings, EffectsSettings, RunSheet
from core.models.catalogue import default_models
from core.models.catalogue.swarm_svr import PAPER_MODELS
from core.models.surrogate import Surrogate
from core.optimisation.confirmation import Confirmation
from core.optimisation.contest import Contest
from core.optimisation.request import Request
from core.optimisation.results import Optimum, Proposals
from core.study.kernel_comparison import KernelComparison
from core.study.modelling import Modelling


def _no_trials() -> Modelling:
    return Modelling(settings=BenchmarkSettings(models=(*default_models("standard"), *PAPER_MODELS)))


@dataclass(frozen=True, eq=False)
class Screening:
    """Read the optimiser's results through `core.study.optimising.Optimising`, which knows which are current."""

    design: DesignSettings = field(default_factory=DesignSettings)
    sheet: RunSheet | None = None
    calculations: tuple[Calculation, ...] = ()
    trials: Modelling = field(default_factory=_no_trials)
    effects: EffectsSettings = field(default_factory=EffectsSettings)
    kernels: dict[str, KernelComparison] = field(default_factory=dict)
    """By response."""
    prefer_surrogate: bool = False
    """Optimise the Surrogate workspace's models, although there are trials here."""
    request: Request = field(default_factory=Request)
    optimum: Optimum | None = None
    chosen: int = 0
    """The proposal that is to be run: a line of the optimum's."""
    contests: tuple[Contest, ...] = ()
    confirmations: tuple[Confirmation, ...] = ()
    runs_wanted: int = 5
    purpose: Purpose = "optimum"
    next_runs: Proposals | None = None
    made_from: dict[str, str] = field(default_factory=dict)
    """For `optimum`, `contests` and `next_runs`: a fingerprint of the models and the request at the time."""

    @property
    def surrogates(self) -> tuple[Surrogate, ...]:
        return self.trials.surrogates
