"""One named table of a study: the plan of its runs, its models, and what was asked of them."""

from dataclasses import dataclass, field

from core.experiments.analysis.settings import EffectsSettings
from core.experiments.next_runs import Purpose
from core.experiments.plan import Calculation, DesignSettings, RunSheet
from core.experiments.sieves.responses import Sieving
from core.optimisation.confirmation import Confirmation
from core.optimisation.request import Request
from core.optimisation.results import Contest, Optimum, Proposals
from core.study.kernel_comparison import KernelComparison
from core.study.modelling import Modelling
from core.study.solving import RunsMade, Solving


@dataclass(frozen=True, eq=False)
class Planning:
    design: DesignSettings = field(default_factory=lambda: DesignSettings(kind="optimal"))
    sheet: RunSheet | None = None
    calculations: tuple[Calculation, ...] = ()
    solving: Solving | None = None
    """If a solver makes the runs."""
    runs_made: RunsMade | None = None
    sieving: Sieving | None = None


@dataclass(frozen=True, eq=False)
class Screening:
    """Read the optimiser's results through `core.study.optimising.Optimising`, which knows which are current."""

    effects: EffectsSettings = field(default_factory=EffectsSettings)
    effects_seen: bool = False
    """The report has the effects once the user has looked at them."""
    kernels: dict[str, KernelComparison] = field(default_factory=dict)
    """By response."""
    request: Request = field(default_factory=Request)
    optimum: Optimum | None = None
    chosen: int = 0
    """The proposal that is to be run: a line of the optimum's."""
    map_inputs: tuple[str, ...] = ()
    """The factors of a design space's map, if the user chose them."""
    contests: tuple[Contest, ...] = ()
    confirmations: tuple[Confirmation, ...] = ()
    runs_wanted: int = 5
    purpose: Purpose = "optimum"
    next_runs: Proposals | None = None
    made_from: dict[str, str] = field(default_factory=dict)
    """For `optimum`, `contests` and `next_runs`: a fingerprint of the models and the request at the time."""


@dataclass(frozen=True, eq=False)
class Experiment:
    planning: Planning = field(default_factory=Planning)
    modelling: Modelling = field(default_factory=Modelling)
    screening: Screening = field(default_factory=Screening)

    @property
    def is_empty(self) -> bool:
        planning = self.planning
        return self.modelling.table is None and not (
            planning.design.factors or planning.calculations or planning.sieving or planning.solving
        )
