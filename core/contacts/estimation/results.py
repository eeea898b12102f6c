"""What a study keeps of force estimation. A rose here has 180 bins, and is divided by its largest."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import Frame
from core.models.forms import Network, Trees

Method = Literal["equilibrium", "per-bin"]
METHOD_NAMES: dict[Method, str] = {"equilibrium": "Force balance", "per-bin": "Per-bin networks"}
BinInput = Literal["size", "count", "x-velocity", "y-velocity", "spin"]
LengthUnit = Literal["m", "cm", "mm", "µm"]
METRES: dict[LengthUnit, float] = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "µm": 1e-6}


@dataclass(frozen=True, eq=False)
class StressRule:
    """The stress ratio, (major - minor) / (major + minor), as a linear function of a frame's fabric."""

    weights: Floats
    """One for each of `fabric_terms`, then the constant. The ratio is kept from `low` to `high`."""
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class BalanceModel:
    stress: StressRule
    correction: Trees
    """What to add to a contact's balanced force."""
    normal_share: float
    """Normal force over total force, on average."""
    coordination_range: tuple[float, float]
    """Contacts a load-bearing particle, in the training frames."""


@dataclass(frozen=True, eq=False)
class BinNetworks:
    inputs: tuple[BinInput, ...]
    networks: tuple[Network, ...]


@dataclass(frozen=True, eq=False)
class PerBinModel:
    choices: tuple[BinNetworks, ...]
    """The first whose inputs a run has is used."""


@dataclass(frozen=True, eq=False)
class Estimator:
    model: BalanceModel | PerBinModel
    run_names: tuple[str, ...]
    run_keys: tuple[str, ...]
    training_r: Floats
    """(bins,)"""
    test_median_r: float | None = None
    test_frames: tuple[Frame, ...] = field(default=(), compare=False)
    """A few frames with forces that it did not learn from, on which to rehearse the estimate of a scan."""

    @property
    def method(self) -> Method:
        return "equilibrium" if isinstance(self.model, BalanceModel) else "per-bin"


@dataclass(frozen=True, eq=False)
class ContactForces:
    """For the contacts between particles, in the order of each frame's list."""

    relative: Floats
    """Force over the frame's mean force, one frame after another."""
    starts: Ints
    """(frames + 1,): where each frame begins in `relative`."""
    mean_over_stress: Floats
    """A frame's mean force over its minor principal stress and its thickness: a length in the run's unit."""

    def of_frame(self, index: int) -> Floats:
        return self.relative[self.starts[index] : self.starts[index + 1]].astype(float)


@dataclass(frozen=True, eq=False)
class Check:
    """How an estimate compares with a run's own forces. An R that cannot be computed is NaN."""

    true_roses: Floats
    """(frames, bins). `bin_r` and `baseline_r` are (bins,)."""
    bin_r: Floats
    baseline_r: Floats
    """Of the number of contacts alone."""
    contact_r: float | None

    @property
    def is_scored_by_bin(self) -> bool:
        """A run of very few frames is not."""
        return bool(np.isfinite(self.bin_r).any())


@dataclass(frozen=True)
class Flaws:
    """What makes a scan harder than a simulation. Lengths are in mean diameters."""

    error: float
    """Of a coordinate or a radius."""
    gap: float
    """The widest that counts as a contact."""
    has_edges: bool
    particles: int
    followed: bool
    """It has several frames, through which the particles keep their ids."""


@dataclass(frozen=True)
class Rehearsal:
    """The score on test frames that were given a scan's flaws."""

    flaws: Flaws
    contact_r: float


@dataclass(frozen=True, eq=False)
class Estimate:
    run_key: str
    roses: Floats
    """(frames, bins)"""
    forces: ContactForces | None
    check: Check | None
    notes: tuple[str, ...] = ()
    rehearsal: Rehearsal | None = None
    """Only for a run without forces."""


@dataclass(frozen=True, eq=False)
class Trial:
    """An estimator, and its estimate of the test run."""

    estimator: Estimator
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Variant:
    name: str
    inputs: tuple[BinInput, ...]
    share: float
    """Of the training frames."""
    bin_r: Floats


@dataclass(frozen=True, eq=False)
class FeatureStudy:
    run_keys: tuple[str, ...]
    test_key: str
    variants: tuple[Variant, ...]
    baseline_r: Floats
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Loading:
    """What turns relative forces into newtons."""

    confining_stress: float | None = None
    """In pascals."""
    thickness: float = 1.0
    """In metres."""
    length_unit: LengthUnit | None = None
    """Needed where the run's files do not say that they are in SI units."""


@dataclass(frozen=True, eq=False)
class Application:
    estimator_fingerprint: str
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class EstimationChoices:
    """Runs are named by their keys."""

    method: Method = "equilibrium"
    test_key: str = ""
    """By default, the last run with forces."""
    unused_keys: tuple[str, ...] = ()
    """Every other run with forces is for training."""
    saved: Estimator | None = None
    """From a file. It is applied in place of one trained here."""
    target_key: str = ""
    """The run to apply the estimator to. By default, the last without forces."""
    loading: Loading = Loading()


@dataclass(frozen=True, eq=False)
class Estimation:
    """`core.study.forces` says which of these still hold."""

    trials: dict[str, Trial] = field(default_factory=dict)
    """By method."""
    feature_study: FeatureStudy | None = None
    application: Application | None = None
