"""What a design can detect, and what it confounds, before any run is made."""

from itertools import combinations

import numpy as np

from core.arrays import Bools, Floats
from core.experiments.design.optimal.candidates import Candidates
from core.experiments.design.optimal.strata import Strata
from core.experiments.design.optimal.terms import MAIN, Terms
from core.experiments.plan import Budget, TermPower
from core.tables.roles.plan import BLOCK

SIGNIFICANCE, POWER, EFFECT = 0.05, 0.8, 2.0
Places = tuple[int, ...]


class Assessor:
    """For designs that fit the `fitted` columns of `terms`. Runs are (runs, factors)."""

    def __init__(self, candidates: Candidates, terms: Terms, fitted: Bools) -> None:
        self.terms, self.model = terms, terms.only(fitted)
        main = terms.kinds == MAIN
        # A product is taken less the plane that fits it over the region, which is part of the main effects.
        self.own_share = np.eye(len(terms))
        self.own_share[np.ix_(main, ~main)] = -np.linalg.solve(
            terms.moments[main][:, main], terms.moments[main][:, ~main]
        )
        reached = np.vstack([candidates.values(candidates.pool), candidates.sample])
        swings = np.ptp(terms.columns(reached) @ self.own_share, axis=0)[fitted]
        self.contrasts: dict[Places, Floats] = {}
        """For each term, (sizes, columns): what gives the sizes of its effect from the coefficients."""
        listed = self.model.places
        for place, factor in enumerate(terms.factors):
            if factor.part or (place,) in listed:
                self.contrasts[place,] = self._main_contrasts(place, candidates.sample, reached)
        for places in dict.fromkeys(each for each in listed if len(each) == 2):
            self.contrasts[places] = np.diag(swings)[[each == places for each in listed]]

    def budget(self, x: Floats, strata: Strata, earlier: int) -> Budget:
        covariance, spare = self._fit(x, strata)
        mains = [places for places in self.contrasts if len(places) == 1]
        easy = [places for places in mains if not self._is_hard(places)] or mains
        freedom = self._freedom(easy[0], spare)
        return Budget(
            runs=len(x) - earlier,
            variance=float((covariance * self.model.moments).sum()),
            detectable=_detectable(max(self._error(places, covariance) for places in easy), freedom),
            spare=freedom,
        )

    def powers(self, x: Floats, strata: Strata) -> tuple[TermPower, ...]:
        (covariance, spare), partners = self._fit(x, strata), self._partners(x, strata)
        return tuple(
            TermPower(
                name=self.terms.name(places),
                main=len(places) == 1,
                hard=self._is_hard(places),
                detectable=_detectable(error := self._error(places, covariance), self._freedom(places, spare)),
                power=_power(error, self._freedom(places, spare)),
                partner=partners[places][0],
                correlation=partners[places][1],
            )
            for places in self.contrasts
        )

    def _fit(self, x: Floats, strata: Strata) -> tuple[Floats, tuple[int, int]]:
        columns = self.model.columns(x)
        return np.linalg.inv(columns.T @ strata.weights @ columns), strata.spare(columns)

    def _is_hard(self, places: Places) -> bool:
        return all(self.terms.factors[place].hard for place in places)

    def _freedom(self, places: Places, spare: tuple[int, int]) -> int:
        return spare[self._is_hard(places)]

    def _error(self, places: Places, covariance: Floats) -> float:
        contrasts = self.contrasts[places]
        return float(np.sqrt(np.vecdot(contrasts @ covariance, contrasts).max()))

    def _main_contrasts(self, place: int, sample: Floats, reached: Floats) -> Floats:
        """From low to high, or between two categories, with the others in the middle. Parts go in Cox's direction."""
        terms, factor = self.model, self.terms.factors[place]
        levels = factor.levels if factor.variable.categories else factor.levels[[0, -1]]
        coded = np.tile(terms.coded(sample).mean(axis=0), (len(levels), 1))
        if factor.part:
            parts = np.flatnonzero([each.part for each in terms.factors])
            centre, low, high = (
                sample[:, parts].mean(axis=0),
                reached[:, parts].min(axis=0),
                reached[:, parts].max(axis=0),
            )
            direction = np.where(parts == place, 1, -centre / centre[parts != place].sum())
            ends = np.sort((np.array([low, high]) - centre) / np.where(direction == 0, np.nan, direction), axis=0)
            blends = centre + np.array([[np.nanmax(ends[0])], [np.nanmin(ends[1])]]) * direction
            for part, values in zip(parts.tolist(), blends.T, strict=True):
                coded[:, terms.owners == part] = terms.coded_factor(part, values)
        else:
            coded[:, terms.owners == place] = terms.coded_factor(place, levels)
        columns = coded[:, terms.pairs[0]] * coded[:, terms.pairs[1]]
        return np.array([second - first for first, second in combinations(columns, 2)])

    def _partners(self, x: Floats, strata: Strata) -> dict[Places, tuple[str, float]]:
        """For each term, the other whose column follows its own most closely, and their correlation."""
        terms, second = self.terms, self.terms.kinds != MAIN
        columns = np.hstack([terms.coded(x)[:, 1:], (terms.columns(x) @ self.own_share)[:, second], strata.shifts])
        owners: list[Places] = [(place,) for place in terms.owners[1:].tolist()]
        owners += [places for places in terms.places if len(places) == 2] + [()] * strata.shifts.shape[1]
        columns -= columns.mean(axis=0)
        lengths = np.linalg.norm(columns, axis=0)
        columns /= np.where(lengths > 1e-6, lengths, np.inf)
        correlations = np.abs(columns.T @ columns)
        # Terms that differ only in which parts of the mixture they hold follow each other whatever the design.
        families = np.array([str(sorted(-1 if terms.factors[p].part else p for p in places)) for places in owners])
        correlations[families[:, None] == families] = 0
        partners = {}
        for places in self.contrasts:
            own = np.array([each == places for each in owners])
            closest = correlations[own].max(axis=0).round(2)
            other = owners[closest.argmax()]
            partners[places] = (terms.name(other) or BLOCK) if closest.any() else "", float(closest.max())
        return partners


def _detectable(error: float, freedom: int) -> float | None:
    from scipy.special import fdtri, ncfdtrinc

    if not freedom:
        return None
    return error * float(np.sqrt(ncfdtrinc(1, freedom, 1 - POWER, fdtri(1, freedom, 1 - SIGNIFICANCE))))


def _power(error: float, freedom: int) -> float | None:
    from scipy.special import fdtri, ncfdtr

    if not freedom:
        return None
    return 1 - float(np.nan_to_num(ncfdtr(1, freedom, (EFFECT / error) ** 2, fdtri(1, freedom, 1 - SIGNIFICANCE))))
