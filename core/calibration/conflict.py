"""Whether any parameters match the measurements, and if not, which measurement is at fault."""

import numpy as np

from core.arrays import Floats
from core.calibration.inference import DISCREPANCY, Inference
from core.wording import quoted

CHANCE = 0.005
"""A misfit that the errors would give less often than this is a conflict."""
CURVES_ALLOWANCE = 3 * DISCREPANCY
"""No simulation follows a real curve's shape exactly, so a curve may be further off than a number. The
comparison's `CURVES_FACTOR` comes on top."""


def find_conflict(inference: Inference) -> tuple[str, list[int]]:
    """A sentence, empty if all can be matched, and the places of the measurements that it blames."""
    count, known = len(inference.observed), inference.parameters.known
    names = [each.label for each in inference.observed] + [f"known {each.parameter}" for _, each in known]
    everything = set(range(len(names)))
    if _can_match(inference, everything):
        return "", []
    if blamed := [at for at in range(count) if not _can_match(inference, {at})]:
        sentence = f"No parameters within their ranges give the measured {quoted(names[at] for at in blamed)}."
    else:
        blamed = [at for at in sorted(everything) if _can_match(inference, everything - {at})]
        if len(blamed) == 1:
            sentence = f"No parameters match everything: '{names[blamed[0]]}' conflicts with the rest."
        else:
            blamed = blamed or sorted(everything)
            sentence = f"No parameters match {quoted(names[at] for at in blamed)} together, though each alone can be."
    return sentence, [at for at in blamed if at < count]


def nearest(inference: Inference) -> Floats:
    """(1, coordinates): the best match if the simulation is not excused. In a conflict the posterior excuses it."""

    def cost(points: Floats) -> Floats:
        values = inference.values(points)
        total = (inference.parameters.surprises(values) ** 2).sum(axis=1)
        for comparison, variance in zip(inference.comparisons, variances, strict=True):
            total += ((comparison.measured - comparison.predict(values)[0]) ** 2 / variance).sum(axis=1)
        return np.where(inference.parameters.breach(values) > 0, np.inf, total)

    points = np.vstack([inference.draws.points[:100], inference.prior[:256]])
    start = inference.values(points[:32])
    variances = [
        np.diag(each.covariance(each.predict(start)[1].mean(axis=0, keepdims=True), np.array([DISCREPANCY]))[0])
        for each in inference.comparisons
    ]
    return inference.lowest(cost, points)[None]


def _can_match(inference: Inference, kept: set[int]) -> bool:
    """`kept` are places among the measurements, and then among the known parameters."""
    from scipy.special import chdtri

    count = len(inference.observed)
    chosen, known = [inference.observed[at] for at in kept if at < count], [at - count for at in kept if at >= count]
    parts = sum(len(each.summary.measured) for each in chosen) + len(known)

    def squares(points: Floats) -> Floats:
        values = inference.values(points)
        total = (inference.parameters.surprises(values)[:, known] ** 2).sum(axis=1)
        for comparison in inference.comparisons:
            columns = np.zeros(len(comparison.measured), bool)
            for each, own in zip(comparison.observed, comparison.columns, strict=True):
                columns[own] = each in chosen
            curves = any(each.summary.output.along for each in comparison.observed if each in chosen)
            allowed = np.full(len(points), CURVES_ALLOWANCE if curves else DISCREPANCY)
            total += comparison.misfit(values, allowed, columns)[0] if columns.any() else 0
        return np.where(inference.parameters.breach(values) > 0, np.inf, total)

    most, near = chdtri(parts, CHANCE), np.vstack([inference.best, inference.draws.points[:100]])
    if squares(near).min() <= most:
        return True
    return bool(squares(inference.lowest(squares, np.vstack([near, inference.prior[:256]]))[None])[0] <= most)
