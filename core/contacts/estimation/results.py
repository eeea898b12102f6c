"""What a study keeps of force estimation. A rose here has 180 bins, and is divided by its largest."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Network

Method = Literal["equilibrium", "per-bin"]
METHOD_NAMES: dict[Method, str] = {"equilibrium": "Force balance", "per-bin": "Per-bin networks"}
BinInput = Literal["size", "count", "x-velocity", "y-velocity", "spin"]
LengthUnit = Literal["m", "cm", "mm", "µm"]
METRES: dict[LengthUnit, float] = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "µm": 1e-6}
Gravity = Literal["auto", "none", "-x", "+x", "-y", "+y", "-z", "+z"]


@dataclass(frozen=True, eq=False)
class BalanceNetwork:
    weights: dict[str, Floats]
    dimensions: int
    coordination_range: tuple[float, float]
    """Contacts a load-bearing particle, in the training frames."""


@dataclass(frozen=True, eq=False)
class BalanceModel:
    """Stands for the model of a study from release 0.1.0, whose results hold but which cannot estimate another run."""

    coordination_range: tuple[float, float]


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
    model: BalanceNetwork | BalanceModel | PerBinModel
    run_names: tuple[str, ...]
    """Of the user's runs that it learnt from. A built-in one has none."""
    run_keys: tuple[str, ...]
    training_r: Floats
    """(bins,)"""
    test_median_r: float | None = None

    @property
    def method(self) -> Method:
        return "per-bin" if isinstance(self.model, PerBinModel) else "equilibrium"

    @property
    def dimensions(self) -> int:
        return self.model.dimensions if isinstance(self.model, BalanceNetwork) else 2


@dataclass(frozen=True)
class Known:
    """What the user can tell force balance about a run, beside its geometry."""

    friction: float | None = None
    stress_ratio: float | None = None
    """Of the principal stresses: (largest - least) / (largest + least)."""
    gravity: Gravity = "auto"
    """The way down in a bed with a free surface, or "none" for a confined sample."""


@dataclass(frozen=True, eq=False)
class ContactForces:
    """For the contacts between particles, in the order of each frame's list."""

    relative: Floats
    """Force over the frame's mean force, one frame after another."""
    starts: Ints
    """(frames + 1,): where each frame begins in `relative`."""
    mean_over_stress: Floats
    """A frame's mean force over its least principal stress or, in a bed, over the particles' density times gravity.

    In 2D it is also over the thickness. What is left is a power of a length, in the run's unit.
    """
    down: Floats | None = None
    """The direction of gravity, if the run was taken for a bed."""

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


@dataclass(frozen=True)
class Rehearsal:
    """The R to expect of a scan, from samples with known forces that were given its flaws."""

    flaws: Flaws
    contact_r: float
    bounds: tuple[float, float] | None = None
    """Nine in ten simulated materials score between these."""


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
    known: Known = Known()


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
    """What the user knows of the run to estimate. The load turns relative forces into newtons."""

    confining_stress: float | None = None
    """In pascals."""
    thickness: float = 1.0
    """In metres."""
    length_unit: LengthUnit | None = None
    """Needed where the run's files do not say that they are in SI units."""
    axial_stress: float | None = None
    """In pascals. It counts only with a confining stress."""
    density: float | None = None
    """Of a bed's particles, in kg/m³."""
    friction: float | None = None
    gravity: Gravity = "auto"

    @property
    def known(self) -> Known:
        side, axial = self.confining_stress, self.axial_stress
        ratio = round(abs(axial - side) / (axial + side), 6) if side and axial else None
        return Known(self.friction, ratio, self.gravity)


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
    prefers_built_in: bool = False
    """Even where there is an estimator of the user's own."""


@dataclass(frozen=True, eq=False)
class Estimation:
    """`core.study.forces` says which of these still hold."""

    trials: dict[str, Trial] = field(default_factory=dict)
    """By method."""
    feature_study: FeatureStudy | None = None
    application: Application | None = None
