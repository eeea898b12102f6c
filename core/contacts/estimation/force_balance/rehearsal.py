"""How far to trust the estimate of a scan.

The network expects an R of itself, which follows the scan's structure. Samples of other materials, with known forces,
are spoilt as the scan is and estimated, to see by how much that expectation errs.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.built_in import Sample, read_samples, samples_path
from core.contacts.estimation.force_balance.estimator import estimate_frame, own_r
from core.contacts.estimation.force_balance.examination import Findings
from core.contacts.estimation.force_balance.persistence import pair_keys
from core.contacts.estimation.force_balance.skeleton import as_scanned
from core.contacts.estimation.force_balance.spoiling import blurred, measured
from core.contacts.estimation.results import BalanceNetwork, Flaws, Known, Rehearsal
from core.contacts.estimation.scores import correlations, true_forces
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame
from core.contacts.measuring_error import contact_peak
from core.workers.tasks import Task

COVERAGE = 0.9
CALIBRATIONS, CALIBRATING_SAMPLES = 2, 4
# In mean diameters. A list of contacts can hold a few pairs that are further apart than any gap would allow.
WIDEST_GAP = 0.1
NEARLY_PERFECT = 0.999


def rehearse(model: BalanceNetwork, scan: Findings, known: Known, expected: float, stage: Stage) -> Rehearsal:
    """`expected` is the network's own R for the scan."""
    (rehearsal,) = stage.map([Task(_rehearse, (model, scan, known, expected))])
    return rehearsal


def _rehearse(model: BalanceNetwork, scan: Findings, known: Known, expected: float) -> Rehearsal:
    from scipy.special import stdtrit

    samples = read_samples(samples_path(model.dimensions, is_bed=scan.down is not None))
    is_measured = scan.gap or scan.peak.gap
    error = _error_for(scan.peak.spread, [frame for frame, _ in samples[:CALIBRATING_SAMPLES]]) if is_measured else 0.0
    flaws = Flaws(error, min(scan.gap, WIDEST_GAP))
    down = None if scan.down is None else -np.eye(model.dimensions)[1]
    misses = np.array([_miss(model, sample, down, known, flaws) for sample in samples])
    count, middle = len(misses), _stretched(expected) + misses.mean()
    reach = stdtrit(count - 1, (1 + COVERAGE) / 2) * misses.std(ddof=1) * math.sqrt(1 + 1 / count)
    return Rehearsal(flaws, math.tanh(middle), (math.tanh(middle - reach), math.tanh(middle + reach)))


def _miss(model: BalanceNetwork, sample: Sample, down: Floats | None, known: Known, flaws: Flaws) -> float:
    """The true R less the expected one. The sample's own values are told where the scan's are."""
    truth, values = sample
    told = replace(known, **{name: value for name, value in values.items() if getattr(known, name) is not None})  # type: ignore[arg-type]
    scan = blurred(truth, flaws.error, flaws.gap, np.random.default_rng(0)) if flaws.error or flaws.gap else truth
    estimate = estimate_frame(model, as_scanned(scan), down, told)
    real = float(np.nan_to_num(correlations(*side_by_side(truth, scan, estimate.relative))))
    return _stretched(real) - _stretched(own_r([estimate]))


def _stretched(r: float) -> float:
    """Fisher's z, on which errors are about as large at any R."""
    return math.atanh(min(r, NEARLY_PERFECT))


def _error_for(spread: float, frames: Sequence[Frame]) -> float:
    """The error that spreads these frames' gaps this much. Four errors add up in a gap, with the real overlap."""
    error, random = spread / 2, np.random.default_rng(0)
    for _ in range(CALIBRATIONS):
        found = fmean(contact_peak(*measured(frame, error, random), frame.cell).spread for frame in frames)
        error = math.sqrt(max(error**2 + (spread**2 - found**2) / 4, 0)) if found else error
    return error


def side_by_side(truth: Frame, scan: Frame, estimated: Floats) -> Floats:
    """(2, contacts): true and estimated forces. A false contact truly bears nothing, and a missed one gets nothing."""
    real, found = pair_keys(truth), pair_keys(scan)
    pairs, places = np.unique(np.concatenate([real, found]), return_inverse=True)
    forces = np.zeros((2, len(pairs)))
    forces[0, places[: len(real)]], forces[1, places[len(real) :]] = true_forces(truth), estimated
    return forces
