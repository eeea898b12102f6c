"""A screen's partition curve, from sieve analyses of its feed, oversize and undersize."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.granular.sieving import undersize

STREAMS = ("feed", "oversize", "undersize")
SAMPLING, WEIGHING = 0.02, 0.001
"""A class that holds the share p of a sample is taken to be measured within hypot(SAMPLING √p, WEIGHING)."""
MOST_ERRORS, HARMLESS = 5.0, 0.02
"""Streams do not balance if a class is off by more of its standard errors than this, and by this share of the feed."""
LEAST_SPLIT = 0.005
LEAST_CLASS = 0.003
"""Of the feed. Where so little of a size goes is noise."""
SLICES, FEWEST_CLASSES = 16, 4
SHARPEST = 0.15
"""The least scale of the S-curve, over its class's width. From d25 to d75 is then a third of a class, and sieves
cannot show a sharper cut."""
USUAL_SKEW, SKEW_PULL = 0.6, 0.005
"""Where few classes lie on the slope, the skew is drawn to that of Whiten's curve, by about one share's error."""
SAME_MASS, SAME_SPLIT = 0.03, 0.03
"""Samples are the whole streams if they add up within the first, and give the analyses' own split within the second."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Analyses:
    """One run's three streams, on the sieves that they have in common."""

    run: str
    sieves: Floats
    """(sieves,), rising."""
    shares: Floats
    """(`STREAMS`, sieves + 1): each stream's shares, from the pan up. The feed's are NaN if it was not sieved."""
    masses: tuple[float, ...] = ()
    """Of the three samples, if they were given as masses."""
    split: float | None = None
    """The share of the feed that went to the oversize, if it was weighed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Partition:
    """Sizes are in the sieves' unit, and shares run from 0 to 1. What the curve does not reach is NaN."""

    run: str
    sieves: Floats
    balanced: Floats
    """Like `Analyses.shares`."""
    split: float
    weighed: bool
    adjustment: float
    """The most that any share was moved by."""
    sizes: Floats
    """(classes,): the geometric middle of each class that holds enough of the feed."""
    to_oversize: Floats
    """(classes,)."""
    curve: Floats
    """(classes,): the nearest values that never fall."""
    d25: float
    d50: float
    d75: float
    shape: tuple[float, ...] = ()
    """Of the S-curve that fits the classes, if there are enough of them."""

    @property
    def ep(self) -> float:
        return (self.d75 - self.d25) / 2

    @property
    def bypass(self) -> float:
        return float(self.curve[0])

    def efficiency(self, aperture: float) -> float:
        """The share of the feed finer than the aperture that went to the undersize."""
        sieves = np.append(0, self.sieves)
        feed, _, through = (undersize(sieves, shares, aperture) for shares in self.balanced)
        if not feed > 0:
            raise InputError(f"Nothing in the feed is finer than the aperture, {aperture:g}.")
        if self.sizes[0] < aperture < self.sizes[-1] and aperture not in self.sieves:
            above = int(np.searchsorted(self.sieves, aperture))
            sizes, weights = (each[above] for each in _within_classes(self.sieves, self.balanced[0]))
            passed = weights * np.maximum(1 - np.interp(sizes, *self.smooth()), 1e-9)
            edges = np.log(np.geomspace(self.sieves[above - 1], self.sieves[above], len(sizes) + 1))
            feed, through = (
                100 * (shares[:above].sum() + shares[above] * np.interp(np.log(aperture), edges, _running(within)))
                for shares, within in ((self.balanced[0], weights), (self.balanced[2], passed))
            )
        return min((1 - self.split) * through / feed, 1.0)

    def smooth(self, count: int = 200) -> tuple[Floats, Floats]:
        return _smooth(self.sieves, self.balanced[0], self.curve, self.shape, count)


def partition(analyses: Analyses) -> Partition:
    """Raises InputError, with the likely cause, if the streams cannot be balanced."""
    from scipy.optimize import isotonic_regression

    shares, split = analyses.shares, analyses.split
    if np.isnan(shares[0]).any():
        if split is None:
            raise InputError("It has no analysis of the feed. Give one, or the weighed oversize and undersize.")
        shares = np.vstack([split * shares[1] + (1 - split) * shares[2], shares[1:]])
    elif split is None:
        split = _split_of_whole_streams(analyses)
    weighed, split = split is not None, estimate_split(shares) if split is None else split
    _check(analyses.sieves, shares, split, weighed)
    balanced = reconcile(shares, split)[0]
    if (held := balanced[0] >= LEAST_CLASS).sum() < 2:
        raise InputError("Its feed lies in a single size class. A curve needs more sieves.")
    sizes, to_oversize = class_sizes(analyses.sieves)[held], (split * balanced[1, held] / balanced[0, held]).clip(0, 1)
    curve = isotonic_regression(to_oversize, weights=balanced[0, held]).x
    shape = _fitted_shape(analyses.sieves, balanced[0], curve)
    fine_sizes, fine_curve = _smooth(analyses.sieves, balanced[0], curve, shape, 2000)

    def size_at(share: float) -> float:
        return float(np.interp(share, fine_curve, fine_sizes, left=math.nan, right=math.nan))

    return Partition(
        run=analyses.run,
        sieves=analyses.sieves,
        balanced=balanced,
        split=split,
        weighed=weighed,
        adjustment=float(abs(balanced - shares).max()),
        sizes=sizes,
        to_oversize=to_oversize,
        curve=curve,
        shape=shape,
        d25=size_at(0.25),
        d50=size_at(0.5),
        d75=size_at(0.75),
    )


def class_sizes(sieves: Floats) -> Floats:
    """(sieves + 1,). The pan counts as half the finest sieve, and the top class as wide as the one below it."""
    top = sieves[-1] * math.sqrt(sieves[-1] / sieves[-2])
    return np.array([sieves[0] / 2, *np.sqrt(sieves[1:] * sieves[:-1]), top])


def reconcile(shares: Floats, split: float) -> tuple[Floats, float]:
    """The nearest shares (streams, classes), by weighted least squares, that balance, and their sum of squares.

    None is below 0, and each stream's add up to 1.
    """
    from scipy.optimize import nnls

    classes, errors = shares.shape[1], _errors(shares).ravel()
    mixing = np.kron([[split, 1 - split], [1, 0], [0, 1]], np.eye(classes))
    # The two sums are held by a weight far above any measurement's.
    firm = 1e4 / WEIGHING
    matrix = np.vstack([mixing / errors[:, None], firm * np.kron(np.eye(2), np.ones(classes))])
    products, misfit = nnls(matrix, np.append(shares.ravel() / errors, [firm, firm]), maxiter=100 * classes)
    return (mixing @ products).reshape(3, classes), float(misfit**2)


def estimate_split(shares: Floats) -> float:
    """The one that needs the least adjustment."""
    from scipy.optimize import minimize_scalar

    found = minimize_scalar(lambda split: reconcile(shares, split)[1], bounds=(0, 1), options={"xatol": 1e-7})
    return float(found.x)


def _errors(shares: Floats) -> Floats:
    return np.hypot(SAMPLING * np.sqrt(shares), WEIGHING)


def _split_of_whole_streams(analyses: Analyses) -> float | None:
    """Samples of 1000, 500 and 500 g add up too, so the analyses must bear the masses out."""
    if not analyses.masses:
        return None
    feed, over, under = analyses.masses
    split = over / (over + under)
    adds_up = abs(over + under - feed) <= SAME_MASS * feed
    return split if adds_up and abs(split - estimate_split(analyses.shares)) <= SAME_SPLIT else None


def _worst_class(shares: Floats, split: float) -> int | None:
    """None if all balance."""
    weights = np.array([1, -split, split - 1])
    gaps = abs(weights @ shares)
    surprises = np.where(gaps > HARMLESS, gaps / np.sqrt(weights**2 @ _errors(shares) ** 2), 0)
    return int(surprises.argmax()) if surprises.max() > MOST_ERRORS else None


def _is_sound(shares: Floats, split: float) -> bool:
    is_coarser = np.cumsum(shares[2] - shares[1]).sum() > HARMLESS
    return bool(is_coarser) and LEAST_SPLIT < split < 1 - LEAST_SPLIT and _worst_class(shares, split) is None


def _check(sieves: Floats, shares: Floats, split: float, weighed: bool) -> None:
    if _is_sound(shares, split):
        return
    own = estimate_split(shares)
    if weighed and _is_sound(shares, own):
        raise InputError(f"By weight {split:.0%} went to the oversize, but the analyses balance at {own:.0%}.")
    if abs(shares[1] - shares[2]).max() <= 2 * HARMLESS:
        raise InputError("Its oversize and undersize are alike, so they cannot show a separation.")
    for order in list(map(list, permutations(range(3))))[1:]:
        if _is_sound(shares[order], estimate_split(shares[order])):
            moved = [STREAMS[place] for place in range(3) if order[place] != place]
            what = f"{moved[0]} and {moved[1]} swapped" if len(moved) == 2 else "three streams mixed up"
            raise InputError(f"It does not balance. Are its {what}?")
    if (worst := _worst_class(shares, own)) is None:
        raise InputError("Its feed is no mix of a coarser oversize and a finer undersize.")
    where, made = (
        f"on the {sieves[worst - 1]:g} sieve" if worst else "in the pan",
        np.array([own, 1 - own]) @ shares[1:],
    )
    raise InputError(
        f"It does not balance: the feed has {shares[0, worst]:.1%} {where}, but its products make {made[worst]:.1%}."
    )


def _running(weights: Floats) -> Floats:
    return np.append(0, weights.cumsum()) / weights.sum()


def _within_classes(sieves: Floats, feed: Floats) -> tuple[Floats, Floats]:
    """(classes, `SLICES`) each: sizes, and their shares of their class. The two open classes are single sizes."""
    from scipy.interpolate import PchipInterpolator

    logs = np.log(sieves)
    edges = np.linspace(logs[:-1], logs[1:], SLICES + 1, axis=1)
    inner = np.maximum(np.diff(PchipInterpolator(logs, feed.cumsum()[:-1])(edges)), 1e-12)
    sizes = np.repeat(class_sizes(sieves)[:, None], SLICES, axis=1)
    sizes[1:-1] = np.exp((edges[:, 1:] + edges[:, :-1]) / 2)
    weights = np.vstack([np.ones(SLICES), inner, np.ones(SLICES)])
    return sizes, weights / weights.sum(axis=1, keepdims=True)


def _s_curve(logs: Floats, shape: Sequence[float], curve: Floats) -> Floats:
    """From the curve's floor to its top. A skew of 1 makes it logistic, and one near 0 Plitt's."""
    middle, scale, skew = shape
    passed = np.exp(-np.logaddexp(0, (logs - middle) / scale + math.log(skew)) / skew)
    return np.asarray(curve[-1] - np.ptp(curve) * passed)


def _missed(shape: Sequence[float], curve: Floats, sizes: Floats, weights: Floats) -> Floats:
    return curve - (weights * _s_curve(np.log(sizes), shape, curve)).sum(axis=1)


def _fitted_shape(sieves: Floats, feed: Floats, curve: Floats) -> tuple[float, ...]:
    """A class's share is an average over its sizes, which makes a sharp screen look dull. So averages are fitted."""
    from scipy.optimize import least_squares

    if len(curve) < FEWEST_CLASSES or not np.ptp(curve):
        return ()
    middles, *within = (
        each[feed >= LEAST_CLASS] for each in (np.log(class_sizes(sieves)), *_within_classes(sieves, feed))
    )
    cut = np.interp(curve[[0, -1]].mean(), curve, middles)
    width = np.interp(cut, (middles[1:] + middles[:-1]) / 2, np.diff(middles))
    found = least_squares(
        lambda shape: np.append(_missed(shape, curve, *within), SKEW_PULL * (shape[2] - USUAL_SKEW)),
        [cut, width / 2, USUAL_SKEW],
        bounds=([middles[0], SHARPEST * width, 0.01], [middles[-1], np.inf, 2]),
    )
    return tuple(found.x.tolist())


def _smooth(sieves: Floats, feed: Floats, curve: Floats, shape: Sequence[float], count: int) -> tuple[Floats, Floats]:
    """Sizes, and the share of each that goes over. What the S-curve misses is interpolated and added to it."""
    from scipy.interpolate import PchipInterpolator

    middles, *within = (
        each[feed >= LEAST_CLASS] for each in (np.log(class_sizes(sieves)), *_within_classes(sieves, feed))
    )
    logs = np.linspace(middles[0], middles[-1], count)
    shares = PchipInterpolator(middles, _missed(shape, curve, *within) if shape else curve)(logs)
    if shape:
        shares += _s_curve(logs, shape, curve)
    return np.exp(logs), np.maximum.accumulate(shares.clip(curve[0], curve[-1]))
