"""Each parameter's interval, and whether it is pinned down, trades off or cannot be seen."""

import numpy as np

from core.arrays import Floats
from core.calibration.inference import Inference
from core.calibration.results import LEVEL, Estimate, Standing

ENDS = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
PINNED, UNSEEN = 1 / 3, 0.8
"""Of the interval that a parameter had beforehand."""
TRADING = 0.5
"""The partial correlation from which two parameters trade off."""
SHUFFLED, LOSS, MOST_LOSS = 200, 1 / 3, 10
"""The mean loss of log density that a normal pair with that correlation has when one of them is shuffled."""
STEPS_IN_A_DEVIATION = 10


def recommended(inference: Inference, best: Floats) -> Floats:
    """(parameters): the values at `best`, rounded too finely to matter even where the posterior is thinnest."""
    unit = inference.draws.points[:, : inference.dimensions]
    thinnest = np.sqrt(max(np.linalg.eigvalsh(np.atleast_2d(np.cov(unit.T)))[0], 1e-12))
    return np.asarray(inference.parameters.rounded(best, STEPS_IN_A_DEVIATION / thinnest)[0])


def trade_offs(inference: Inference) -> list[tuple[int, int, float]]:
    """Pairs of places among the parameters, with their correlation when the others are held. The strongest first."""
    region = inference.parameters.region
    numbers = [at for at, place in enumerate(region.free) if not region.factors[place].categories]
    if len(numbers) < 2:
        return []
    precision = np.linalg.pinv(np.cov(inference.draws.points[:, numbers].T))
    partial = -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    places = region.free[numbers].tolist()
    pairs = [(places[a], places[b], float(partial[a, b])) for b in range(len(places)) for a in range(b)]
    return sorted((pair for pair in pairs if abs(pair[2]) >= TRADING), key=lambda pair: -abs(pair[2]))


def _trading(inference: Inference) -> set[int]:
    """The places of the parameters that lose the match if they move alone, even within their own intervals."""
    points, free = inference.draws.points[:SHUFFLED], inference.parameters.region.free
    before, trading = inference.log_density(points), set()
    for at, place in enumerate(free.tolist()):
        moved = points.copy()
        moved[:, at] = np.roll(points[:, at], 1)
        if np.minimum(before - inference.log_density(moved), MOST_LOSS).mean() > LOSS:
            trading.add(place)
    return trading


def estimates(inference: Inference, samples: Floats, best: Floats) -> tuple[Estimate, ...]:
    region, found, trading = inference.parameters.region, [], _trading(inference)
    before, after = (
        np.diff(np.quantile(region.unit(values), ENDS, axis=0), axis=0)[0]
        for values in (inference.values(inference.prior), samples)
    )
    shares = dict(zip(region.free.tolist(), after / np.maximum(before, 1e-12), strict=False))
    for place, variable in enumerate(region.factors):
        low, high = np.quantile(samples[:, place], ENDS, method="inverted_cdf")
        likely: tuple[str, ...] = ()
        if variable.categories:
            counts = np.bincount(samples[:, place].astype(int))
            order = np.argsort(-counts, kind="stable")
            count = int(np.searchsorted(np.cumsum(counts[order]), LEVEL * len(samples))) + 1
            likely = tuple(variable.categories[index] for index in order[:count])
            if place in shares:
                shares[place] = (count - 1) / (len(region.levels[place]) - 1)
        found.append(
            Estimate(
                variable=variable,
                best=float(best[place]),
                low=float(min(low, best[place])),
                high=float(max(high, best[place])),
                allowed=(float(region.low[place]), float(region.high[place])),
                standing=_standing(shares.get(place), place in trading),
                likely=likely,
            )
        )
    return tuple(found)


def _standing(share: float | None, trades: bool) -> Standing:
    if share is None:
        return "fixed"
    if share <= PINNED:
        return "pinned down"
    return "trades off" if trades else "not seen" if share >= UNSEEN else "narrowed"
