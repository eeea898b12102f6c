"""Coordinate exchange (Meyer and Nachtsheim, 1995), annealed, on several designs at once.

A run's change alters the information matrix by d u' + u d' + q d d', where d is the change in its columns, u its line
of QX and q its own weight. So every exchange is scored, and made, by a low-rank update of the inverse.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.experiments.design.optimal.candidates import Candidates
from core.experiments.design.optimal.strata import Strata
from core.experiments.design.optimal.terms import Terms

HOTTEST, COLDEST = 0.25, 0.04
"""Temperatures, as a share of the criterion over the number of runs. Designs freeze between the two."""
SETTLING_SWEEPS = 4
PLOT_SWEEPS = 3
"""Whole plots are dear to exchange and seldom move, so they are tried in one sweep of so many."""
FIRST_RIDGE, RIDGE = 1e-2, 1e-7
"""A random start may be singular."""
ALL_TRIED = 24
"""Of a coordinate with more settings, each sweep tries so many: half near the run's own, and half at random."""
LEAST_GAIN = 1e-9


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    candidates: Candidates
    terms: Terms
    prior: Floats
    """(columns,): 0 for those that must be fitted, and the prior precision of those that are only hoped for."""
    predicting: bool
    """I-optimal if so, and otherwise D-optimal."""
    strata: Strata
    fixed: Floats
    """(runs, factors): the first runs of the strata, which stay as they are."""


class Search:
    """Arrays have a design on their first axis. A setting is a line of one table of every coordinate's settings."""

    def __init__(self, problem: Problem, lines: Ints, rng: np.random.Generator) -> None:
        """`lines` is (designs, runs, coordinates), as in `Candidates.pool`."""
        self.problem, self.rng, self.first = problem, rng, len(problem.fixed)
        terms, coordinates = problem.terms, problem.candidates.coordinates
        self.weights, (self.left, self.right) = problem.strata.weights, terms.pairs
        self.offsets = np.cumsum([0, *(len(each.settings) for each in coordinates)])
        # The table has the coded columns, and then the values, which the constraints need.
        self.width, owners = len(terms.owners), np.append(terms.owners, np.arange(len(terms.factors)))
        self.owned = np.array([np.isin(owners, each.places) for each in coordinates])
        self.table = np.zeros((self.offsets[-1], len(owners)))
        for index, each in enumerate(coordinates):
            coded = map(terms.coded_factor, each.places, each.settings.T)
            self.table[self.offsets[index] : self.offsets[index + 1], self.owned[index]] = np.hstack(
                [*coded, each.settings]
            )
        self.hard = np.array([each.hard for each in coordinates])
        plots = np.empty(0) if problem.strata.plots is None else problem.strata.plots
        new = np.setdiff1d(plots[self.first :], plots[: self.first]) if self.hard.any() else np.empty(0)
        self.plots = [np.flatnonzero(plots[self.first :] == plot) for plot in new]
        self.fixed = terms.columns(problem.fixed)
        self.at = lines + self.offsets[:-1]
        self._work_out(FIRST_RIDGE)

    def best(self, sweeps: int) -> Ints:
        """(runs, coordinates), after so many sweeps that cool, and a few that take only gains.

        Once they have cooled a little, the worst designs give way to copies of the best.
        """
        runs = self.at.shape[1]
        for sweep, heat in enumerate([*np.geomspace(HOTTEST, COLDEST, sweeps) / runs, *[0.0] * SETTLING_SWEEPS]):
            if sweep > sweeps // 3:
                order = self.losses.argsort()
                worst, best = order[len(order) - len(order) // 4 :], order[: len(order) // 4]
                for state in self.at, self.rows, self.x, self.inverse, self.losses:
                    state[worst] = state[best]
            before = self.losses.min()
            self._sweep(heat, with_plots=(sweeps - sweep) % PLOT_SWEEPS == 0)
            self._work_out(RIDGE)
            if sweep > sweeps and np.isclose(self.losses.min(), before, rtol=LEAST_GAIN):
                break
        return self.at[self.losses.argmin()] - self.offsets[:-1]

    def _work_out(self, ridge: float) -> None:
        """Afresh, so that the updates' rounding errors do not add up."""
        self.rows = self.table[self.at].sum(axis=2)
        self.rows[..., 0] = 1
        self.x = np.concatenate([np.tile(self.fixed, (len(self.at), 1, 1)), self._columns(self.rows)], axis=1)
        information = self.x.mT @ (self.weights @ self.x) + np.diag(self.problem.prior + ridge)
        self.inverse = np.linalg.inv(information)
        if self.problem.predicting:
            self.losses = (self.inverse * self.problem.terms.moments).sum(axis=(1, 2))
        else:
            self.losses = -np.linalg.slogdet(information)[1]

    def _columns(self, rows: Floats) -> Floats:
        return rows.take(self.left, axis=-1) * rows.take(self.right, axis=-1)

    def _sweep(self, heat: float, with_plots: bool) -> None:
        easy = self._moves(~self.hard)
        if self.plots and (with_plots or self.hard.all()):
            hard = self._moves(self.hard)
            for runs in self.plots:
                self._exchange_plot(runs, hard, easy, heat)
        if len(easy.coordinates) > 1:
            luck = self._luck(heat, self.at.shape[1], len(self.at), len(easy.coordinates))
            for run in range(self.at.shape[1]):
                self._exchange_run(run, easy, luck[run])

    def _luck(self, heat: float, *shape: int) -> Floats:
        """With Gumbel's noise added, the best gain is a draw from Boltzmann's distribution. A tie changes nothing."""
        return heat * self.rng.gumbel(size=shape) + LEAST_GAIN * (np.arange(shape[-1]) == 0)

    def _moves(self, which: Bools) -> "Moves":
        coordinates, slots = [0], [0]
        targets = np.tile(np.arange(len(self.table))[:, None], ALL_TRIED + 1)
        for index in np.flatnonzero(which).tolist():
            start, count = self.offsets[index], self.offsets[index + 1] - self.offsets[index]
            if count > ALL_TRIED + 1:
                neighbours = self.problem.candidates.coordinates[index].neighbours
                near = neighbours[:, self.rng.permutation(ALL_TRIED)[: ALL_TRIED // 2]]
                # The first settings are the corners, where the best runs mostly lie.
                far = (count * self.rng.random(near.shape) ** 3).astype(int)
                others = np.hstack([near, far])
            else:
                others = (np.arange(count)[:, None] + np.arange(1, count)) % count
            targets[start : start + count, 1 : 1 + others.shape[1]] = start + others
            coordinates += [index] * others.shape[1]
            slots += range(1, 1 + others.shape[1])
        return Moves(np.array(coordinates), np.array(slots), targets, self.owned[coordinates])

    def _tried(self, at: Ints, rows: Floats, moves: "Moves") -> tuple[Ints, Floats]:
        """For runs of any shape, each move's new setting (..., moves) and the row after it (..., moves, table)."""
        new = moves.targets[at[..., moves.coordinates], moves.slots]
        return new, np.where(moves.owned, self.table[new], rows[..., None, :])

    def _allowed(self, rows: Floats) -> Bools:
        return self.problem.candidates.allows(rows[..., self.width :])

    def _exchange_run(self, run: int, moves: "Moves", luck: Floats) -> None:
        designs, line = np.arange(len(self.at)), self.first + run
        new, rows = self._tried(self.at[:, run], self.rows[:, run], moves)
        # The first move changes nothing, so its place can hold u.
        vectors = self._columns(rows) - self.x[:, line, None]
        vectors[:, 0] = self.weights[line] @ self.x
        solved = vectors @ self.inverse
        dd, du = np.vecdot(solved, vectors), (solved @ vectors[:, 0, :, None])[..., 0] + 1
        uu = dd[:, :1] - self.weights[line, line]
        dd[:, 0], du[:, 0] = 0, 1
        ratios = np.maximum(du * du - dd * uu, LEAST_GAIN)
        if self.problem.predicting:
            spread = (solved.reshape(-1, solved.shape[2]) @ self.problem.terms.moments).reshape(solved.shape)
            own, shared = np.vecdot(spread, solved), (spread @ solved[:, 0, :, None])[..., 0]
            gains = (2 * du * shared - uu * own - dd * own[:, :1]) / (ratios * self.losses[:, None])
        else:
            gains = np.log(ratios) / solved.shape[2]
        gains[ratios <= LEAST_GAIN] = -np.inf
        if self.problem.candidates.tied:
            gains[~self._allowed(rows)] = -np.inf
        gains[:, 0] = 0
        chosen = (gains + luck).argmax(axis=1)
        if not len(moved := designs[chosen > 0]):
            return
        picked = moved, chosen[moved]
        d, u, ratio = solved[picked], solved[moved, 0], ratios[picked][:, None]
        a, b, c = dd[picked][:, None], du[picked][:, None], uu[moved]
        self.inverse[moved] += np.stack([d, u], axis=2) @ np.stack(
            [(c * d - b * u) / ratio, (a * u - b * d) / ratio], 1
        )
        if self.problem.predicting:
            self.losses[moved] *= 1 - gains[picked]
        self.x[moved, line] += vectors[picked]
        self.rows[moved, run] = rows[picked]
        self.at[moved, run, moves.coordinates[picked[1]]] = new[picked]

    def _exchange_plot(self, runs: Ints, moves: "Moves", easy: "Moves", heat: float) -> None:
        """All the runs of a whole plot change together. Arrays are (designs, moves, runs, ...)."""
        designs, lines, size = np.arange(len(self.at)), self.first + runs, len(runs)
        new, rows = self._tried(self.at[:, runs], self.rows[:, runs], moves)
        new, rows = new.swapaxes(1, 2), rows.swapaxes(1, 2)
        changed = moves.coordinates[:, None, None] == np.arange(len(self.hard))
        at = np.where(changed, new[..., None], self.at[:, None, runs])
        allowed = self._mended(at, rows, easy).all(axis=2) if self.problem.candidates.tied else True
        changes = self._columns(rows) - self.x[:, None, lines]
        weighted = np.broadcast_to((self.weights[lines] @ self.x)[:, None], changes.shape)
        vectors = np.concatenate([changes, weighted], axis=2)
        solved = (vectors.reshape(len(at), -1, vectors.shape[3]) @ self.inverse).reshape(vectors.shape)
        core = solved @ vectors.mT + np.eye(2 * size, k=size) + np.eye(2 * size, k=-size)
        core[..., size:, size:] -= self.weights[np.ix_(lines, lines)]
        ratios = np.linalg.det(core) * (-1) ** size
        allowed = allowed & (ratios > LEAST_GAIN)
        core[~allowed] = np.eye(2 * size)
        corrections = np.linalg.inv(core) @ solved
        if self.problem.predicting:
            gains = (corrections * (solved @ self.problem.terms.moments)).sum(axis=(2, 3)) / self.losses[:, None]
        else:
            gains = np.log(np.maximum(ratios, LEAST_GAIN)) / solved.shape[3]
        gains[~allowed], gains[:, 0] = -np.inf, 0
        chosen = (gains + self._luck(heat, *gains.shape)).argmax(axis=1)
        moved = designs[chosen > 0]
        picked = moved, chosen[moved]
        self.inverse[moved] -= solved[picked].mT @ corrections[picked]
        if self.problem.predicting:
            self.losses[moved] *= 1 - gains[picked]
        self.x[np.ix_(moved, lines)] += changes[picked]
        self.rows[np.ix_(moved, runs)], self.at[np.ix_(moved, runs)] = rows[picked], at[picked]

    def _mended(self, at: Ints, rows: Floats, easy: "Moves") -> Bools:
        """Takes each run that breaks a constraint to its nearest allowed neighbour, in place. Says which hold then."""
        allowed = self._allowed(rows)
        broken = np.nonzero(~allowed)
        new, tried = self._tried(at[broken], rows[broken], easy)
        far = np.where(
            self._allowed(tried), ((tried - rows[broken][:, None])[..., : self.width] ** 2).sum(axis=2), np.inf
        )
        picked = np.arange(len(far)), far.argmin(axis=1)
        rows[broken], allowed[broken] = tried[picked], np.isfinite(far[picked])
        at[*broken, easy.coordinates[picked[1]]] = new[picked]
        return allowed


@dataclass(frozen=True, eq=False)
class Moves:
    """The exchanges that a sweep tries on each run. The first leaves it as it is."""

    coordinates: Ints
    slots: Ints
    """(moves,): the coordinate that each changes, and its column of `targets`."""
    targets: Ints
    """(settings, slots): the setting that takes each one's place."""
    owned: Bools
    """(moves, table): the columns that each changes."""


def random_starts(problem: Problem, designs: int, rng: np.random.Generator) -> Ints:
    """(designs, runs, coordinates): allowed runs, with the hard-to-change settings of their whole plot's first."""
    candidates, plots, first = problem.candidates, problem.strata.plots, len(problem.fixed)
    lines = candidates.pool[rng.integers(len(candidates.pool), size=(designs, len(problem.strata.blocks) - first))]
    if plots is None:
        return lines
    _, firsts, places = np.unique(plots[first:], return_index=True, return_inverse=True)
    leaders = lines[:, firsts[places]]
    lines = np.where([each.hard for each in candidates.coordinates], leaders, lines)
    return np.where(candidates.allows(candidates.values(lines))[..., None], lines, leaders)
