"""Invented plants with three specified responses. The truth is known, so any setting can be run as often as wanted."""

import itertools

import numpy as np
from scipy.stats import qmc

from core.optimisation.request import Goal, Request
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices

# Parts of a blend, other numeric factors, categories of one more factor, and runs.
SEEN = {"blend": (3, 1, 0, 28), "composite": (0, 3, 0, 20), "spread": (0, 4, 0, 45), "category": (0, 2, 3, 36)}
UNSEEN = {
    "four parts": (4, 1, 0, 40),
    "six factors": (0, 6, 0, 70),
    "uneven noise": (3, 1, 0, 39),
    "jams": (0, 3, 0, 50),
}
KINDS = SEEN | UNSEEN
RESPONSES = ("y1", "y2", "y3")
DECKS = np.array(["steel", "rubber", "wire"])


class Plant:
    """Factors run from 0 to 100, and a blend's parts add up to that. Half of the plants are not quadratic."""

    def __init__(self, kind, seed):
        self.kind, self._random = kind, np.random.default_rng(seed)
        self.parts, self.numbers, self.categories, runs = KINDS[kind]
        random, count = self._random, self.parts + self.numbers + bool(self.categories)
        self.headers = [f"{name} [%]" for name in "ABCDEFG"[: self.parts + self.numbers]] + ["deck"] * bool(
            self.categories
        )
        weights = random.permuted(np.tile(0.7 ** np.arange(count), (3, 1)), axis=1)
        self._slopes = random.choice([-1, 1], (3, count)) * weights
        self._pairs = 0.7 * random.normal(size=(3, count, count)) * weights[:, None] * weights[:, :, None]
        self._waves, self._bend = 3 * random.normal(size=(3, count)) * weights, 0.12 * (seed % 2)
        self._spread = self._shape(self.anywhere(2000)).std(axis=0)
        self._noise = 10 * random.choice([0.05, 0.1, 0.2], 3)
        shared = random.uniform(-0.9, 0.9, 3)
        self._mixing = np.linalg.cholesky(np.outer(shared, shared) + np.diag(1 - shared**2))
        self.wander = random.choice([0, 1, 2, 4], count) * (np.arange(count) < self.parts + self.numbers)
        self.x = random.permutation(self._design(runs))
        self.y = self.run(self.x)
        self._specify()

    def anywhere(self, count):
        x = 100 * self._random.random((count, len(self.headers)))
        if self.parts:
            x[:, : self.parts] = 100 * self._random.dirichlet(np.ones(self.parts), count)
        if self.categories:
            x[:, -1] = self._random.integers(self.categories, size=count)
        return x

    def run(self, x):
        """(runs, responses), NaN where a run jams."""
        noise = self._random.normal(size=(len(x), 3)) @ self._mixing.T * self._noise
        if self.kind == "uneven noise":
            noise *= (0.5 + x[:, [-1]] / 100) * np.sqrt(3 / self._random.chisquare(5, (len(x), 1)))
        y = 50 + 10 * self._shape(x) / self._spread + noise
        return np.where((self.kind == "jams") & (x[:, [0]] + x[:, [1]] > 150), np.nan, y)

    def in_production(self, x):
        x = x + self._random.normal(size=x.shape) * self.wander
        if self.parts:
            parts = np.maximum(x[:, : self.parts], 0)
            x[:, : self.parts] = 100 * parts / parts.sum(axis=1, keepdims=True)
        return self.run(x)

    def chance(self, x, runs=4000):
        y = self.in_production(np.repeat(x, runs, axis=0))
        return ((y >= self.low) & (y <= self.high)).all(axis=1).reshape(len(x), runs).mean(axis=1)

    def codes(self, decks):
        return np.array([DECKS.tolist().index(deck) for deck in decks])

    def request(self):
        ends = [
            [None if np.isinf(end) else float(end) for end in band] for band in zip(self.low, self.high, strict=True)
        ]
        goals = tuple(Goal(name, low=low, high=high) for name, (low, high) in zip(RESPONSES, ends, strict=True))
        return Request(
            goals, wander={name: float(size) for name, size in zip(self.headers, self.wander, strict=True) if size}
        )

    def table(self):
        columns = dict(zip(self.headers, self.x.T, strict=True))
        if self.categories:
            columns["deck"] = DECKS[self.x[:, -1].astype(int)].tolist()
        if self.kind == "jams":
            columns["status"] = np.where(np.isnan(self.y[:, 0]), "failed", "ok").tolist()
        table = make_table("trials", columns | dict(zip(RESPONSES, self.y.T.round(2), strict=True)))
        return table, guess_choices(table, targets=RESPONSES, inputs=tuple(self.headers))

    def _shape(self, x):
        u = x / 100 - 0.5
        if self.categories:
            u[:, -1] = (x[:, -1] - 1) / 6
        return (
            u @ self._slopes.T
            + np.einsum("ni,rij,nj->nr", u, self._pairs, u)
            + self._bend * np.sin(u @ self._waves.T + 1)
        )

    def _design(self, runs):
        if self.kind == "composite":
            cube, star = list(itertools.product([0, 100], repeat=3)), 50 + 50 * np.vstack([np.eye(3), -np.eye(3)])
            return np.vstack([cube, star, np.full((runs - 14, 3), 50)]).astype(float)
        x = (100 * qmc.LatinHypercube(len(self.headers), rng=self._random).random(runs)).round(1)
        if self.parts:
            corners = 100 * np.eye(self.parts)
            lattice = [(a + b) / 2 for a, b in itertools.combinations_with_replacement(corners, 2)]
            inner = (corners / 2 + 50 / self.parts).round()
            inner[:, -1] += 100 - inner.sum(axis=1)
            blends = [*lattice, *lattice, *inner, *inner, *lattice, *inner, *inner, *inner, *lattice][:runs]
            x[:, : self.parts] = blends
            x[:, -1] = np.where(np.arange(runs) < 2 * len(lattice), 100 * (np.arange(runs) >= len(lattice)), x[:, -1])
        if self.categories:
            x[:, -1] = np.arange(runs) % self.categories
        return x

    def _specify(self):
        """A floor, a ceiling and a band, from 1 to 5 standard deviations away from what some inner setting gives."""
        while True:
            y = self.in_production(np.repeat(self.anywhere(2).mean(axis=0, keepdims=True).round(), 2000, axis=0))
            if np.isnan(y).mean() < 0.01:
                break
        room = self._random.uniform(1, 5, 3) * np.nanstd(y, axis=0)
        self.low = (np.nanmean(y, axis=0) - room * [1, np.inf, 1]).round(1)
        self.high = (np.nanmean(y, axis=0) + room * [np.inf, 1, 1]).round(1)
