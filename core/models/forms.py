"""Fitted models as plain arrays, with the one evaluator for each.

This file needs NumPy alone and imports nothing of Grainfit's, because the exported script contains it.
Every form maps features (rows, features) to one value a row.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

Array = np.ndarray[Any, Any]
CELLS_AT_ONCE = 1 << 16


def in_chunks(function: Callable[[Array], Array], x: Array, width: int) -> Array:
    """Apply a function that needs `width` cells a row, in pieces that stay in the processor's cache."""
    step = max(16, CELLS_AT_ONCE // max(width, 1))
    if len(x) <= step:
        return function(x)
    return np.concatenate([function(x[start : start + step]) for start in range(0, len(x), step)])


def squared_distances(a: Array, b: Array) -> Array:
    middle = b.mean(axis=0)
    a, b = a - middle, b - middle
    squares = a @ (-2 * b.T)
    squares += (a * a).sum(axis=1)[:, None]
    squares += (b * b).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


class Traits:
    """What every form declares, so that nothing else needs to know its type."""

    @property
    def nanoseconds(self) -> float:
        """Roughly what one row's prediction costs."""
        raise NotImplementedError

    @property
    def smooth(self) -> bool:
        """False if it predicts in steps, and so has no slope to follow."""
        return True

    @property
    def why_no_formulae(self) -> str:
        """Empty if a spreadsheet can work it out."""
        return ""

    @property
    def as_text(self) -> str:
        """An expression in `x0`, `x1`, ..., if it is one that a person can read."""
        return ""

    def ramped(self, x: Array) -> Form | None:
        """If it has steps: a form that agrees with it at the runs `x`, and slopes from level to level."""
        return None


@dataclass(frozen=True, eq=False)
class Linear(Traits):
    """`offset + sum(weights[t] * product(u[factors[t]]))`. A factor of -1 stands for the number 1.

    `u` is `(x - middle) / half_span` where those are given, and else `x`.
    """

    factors: Array
    weights: Array
    offset: float
    middle: Array | None = None
    half_span: Array | None = None

    @property
    def nanoseconds(self) -> float:
        return 3 * self.factors.size

    def basis(self, x: Array) -> Array:
        unit = x if self.middle is None else (x - self.middle) / self.half_span
        padded = np.column_stack([unit, np.ones(len(x))])
        terms = padded[:, self.factors[:, 0]]
        for factor in self.factors.T[1:]:
            terms *= padded[:, factor]
        return terms

    def __call__(self, x: Array) -> Array:
        return in_chunks(lambda part: self.basis(part) @ self.weights, x, len(self.weights)) + self.offset


@dataclass(frozen=True, eq=False)
class Trees(Traits):
    """Decision trees in one node table.

    A row goes from a node to `left[node]`, or to the node after that if its feature, as a float32, exceeds the
    threshold. A leaf points at itself and has an infinite threshold. The leaves' values are summed, or, if there are
    `median_weights`, their weighted median is taken.
    """

    roots: Array
    feature: Array
    threshold: Array
    left: Array
    value: Array
    offset: float = 0.0
    median_weights: Array | None = None

    smooth = False
    why_no_formulae = "it uses decision trees"

    @property
    def nanoseconds(self) -> float:
        return 20 * len(self.roots) * math.log2(1 + len(self.left) / len(self.roots))

    def ramped(self, x: Array) -> Form:
        low, span = np.zeros(len(self.left)), np.ones(len(self.left))
        for feature, values in enumerate(map(np.unique, x.T)):
            splits = np.flatnonzero((self.feature == feature) & np.isfinite(self.threshold))
            above = np.searchsorted(values.astype(np.float32), self.threshold[splits], "right").clip(1, len(values) - 1)
            low[splits], span[splits] = values[above - 1], values[above] - values[above - 1]
        return RampedTrees(self, low, span)

    @cached_property
    def _indices(self) -> tuple[Array, Array, Array]:
        return self.roots.astype(np.intp), self.feature.astype(np.intp), self.left.astype(np.intp)

    @cached_property
    def layers(self) -> list[tuple[Array, Array]]:
        """At each depth the nodes, left children first, and which of them are splits."""
        nodes, _, left = self._indices
        layers = []
        while len(nodes):
            layers.append((nodes, is_split := left[nodes] != nodes))
            nodes = np.concatenate([left[nodes[is_split]], left[nodes[is_split]] + 1])
        return layers

    @cached_property
    def _open_shares(self) -> list[float]:
        """At each depth, roughly the share of walks that go on, taking every split as even."""
        return [is_split.sum() / 2**depth / len(self.roots) for depth, (_, is_split) in enumerate(self.layers[:-1])]

    def leaf_values(self, x: Array) -> Array:
        """(trees, rows)"""
        roots, feature, left = self._indices
        cells = x.astype(np.float32).ravel()
        if len(x) == 1 and len(left) < 3000 * len(self._open_shares):
            # Deciding every node at once takes fewer calls than walking.
            node, following = roots, left + (cells.take(feature) > self.threshold)
            for _ in self._open_shares:
                node = following.take(node)
            return self.value.take(node)[:, None]
        start, node = np.tile(np.arange(len(x)) * x.shape[1], len(roots)), np.repeat(roots, len(x))
        leaves, walking = node, None
        for depth, share in enumerate(self._open_shares):
            if share < 0.3 and depth % 3 == 0 and len(node) > 2000:
                going = np.flatnonzero(left.take(node) != node)
                if walking is None:
                    leaves, walking = node, going
                else:
                    leaves[walking] = node
                    walking = walking.take(going)
                start, node = start.take(going), node.take(going)
            place = feature.take(node)
            place += start
            right = cells.take(place) > self.threshold.take(node)
            node = left.take(node)
            node += right
        if walking is not None:
            leaves[walking] = node
        return self.value.take(node if walking is None else leaves).reshape(len(roots), len(x))

    def _combined(self, x: Array) -> Array:
        values = self.leaf_values(x)
        return values.sum(axis=0) if self.median_weights is None else weighted_median(values, self.median_weights)

    def __call__(self, x: Array) -> Array:
        return in_chunks(self._combined, x, len(self.roots)) + self.offset


@dataclass(frozen=True, eq=False)
class RampedTrees(Traits):
    """Summed trees in which a row passes a split gradually: all to the left at `low`, all to the right `span` above."""

    trees: Trees
    low: Array
    span: Array

    why_no_formulae = Trees.why_no_formulae

    @property
    def nanoseconds(self) -> float:
        return 3 * len(self.low)

    @cached_property
    def _ramps(self) -> tuple[Array, Array]:
        """A node for each distinct ramp, and each node's place among those. Many splits share a ramp."""
        keys = np.column_stack([self.trees.feature, self.low, self.span])
        _, nodes, places = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        return nodes, places.ravel()

    @cached_property
    def _layers(self) -> list[tuple[Array, Array, Array]]:
        """At each depth the nodes' values, where among them the splits are, and those splits' ramps."""
        values, ramps = self.trees.value, self._ramps[1]
        return [(values[nodes], np.flatnonzero(split), ramps[nodes[split]]) for nodes, split in self.trees.layers]

    def _sum(self, x: Array) -> Array:
        nodes = self._ramps[0]
        passed = ((x.T[self.trees.feature[nodes]] - self.low[nodes, None]) / self.span[nodes, None]).clip(0, 1)
        total, shares = np.full(len(x), self.trees.offset), np.ones((len(self.trees.roots), len(x)))
        for values, splits, ramps in self._layers:
            total += values @ shares
            shares = shares.take(np.concatenate([splits, splits]), axis=0)
            left, right = shares[: len(splits)], shares[len(splits) :]
            right *= passed.take(ramps, axis=0)
            left -= right
        return total

    def __call__(self, x: Array) -> Array:
        return in_chunks(self._sum, x, 2 * len(self.trees.roots))


def weighted_median(values: Array, weights: Array) -> Array:
    """Down each column of `values`."""
    order = np.argsort(values, axis=0)
    passed = np.cumsum(weights[order], axis=0)
    columns = np.arange(values.shape[1])
    return values[order[(passed >= passed[-1] / 2).argmax(axis=0), columns], columns]


@dataclass(frozen=True, eq=False)
class KernelSum(Traits):
    """`offset + sum(weights[c] * kernel(x * scales, centres[c]))`.

    With `r` the distance and `p` the dot product of the two, the kernels are `(1 + r + r^2 / 3) exp(-r)`,
    `exp(-r^2)`, `p`, `(p + shift)^degree` and `tanh(p + shift)`.
    """

    kernel: Literal["matern", "gaussian", "linear", "polynomial", "sigmoid"]
    scales: Array
    centres: Array
    weights: Array
    offset: float = 0.0
    shift: float = 0.0
    degree: int = 3

    @property
    def nanoseconds(self) -> float:
        return len(self.centres) * (10 + 0.1 * self.centres.shape[1])

    def similarities(self, x: Array) -> Array:
        scaled = x * self.scales
        if self.kernel == "matern":
            return similarity(scaled, self.centres)
        if self.kernel == "gaussian":
            return np.exp(-squared_distances(scaled, self.centres))
        products = scaled @ self.centres.T
        if self.kernel == "polynomial":
            return (products + self.shift) ** self.degree
        return np.tanh(products + self.shift) if self.kernel == "sigmoid" else products

    def __call__(self, x: Array) -> Array:
        return in_chunks(lambda part: self.similarities(part) @ self.weights, x, len(self.centres)) + self.offset


def matern(distance: Array) -> Array:
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance)


def similarity(a: Array, b: Array) -> Array:
    """(rows of `a`, rows of `b`): the Matern 5/2 kernel, for points in its own units."""
    return matern(np.sqrt(squared_distances(a, b)))


@dataclass(frozen=True, eq=False)
class Network(Traits):
    """Layers of `x @ weights + biases`, with tanh between them. The last has one unit."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    @property
    def nanoseconds(self) -> float:
        return sum(0.1 * layer.size + 8 * layer.shape[1] for layer in self.weights)

    def _forward(self, x: Array) -> Array:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = np.tanh(x @ weights + biases)
        return (x @ self.weights[-1] + self.biases[-1])[:, 0]

    def __call__(self, x: Array) -> Array:
        return in_chunks(self._forward, x, len(self.biases[0]))


@dataclass(frozen=True, eq=False)
class Neighbours(Traits):
    """The mean of the `count` nearest points' values, weighted by inverse distance."""

    points: Array
    values: Array
    count: int

    smooth = False
    why_no_formulae = "it searches the runs for the nearest ones"

    @property
    def nanoseconds(self) -> float:
        return len(self.points) * (10 + 0.1 * self.points.shape[1])

    def _mean(self, x: Array) -> Array:
        squares = squared_distances(x, self.points)
        farthest = np.partition(squares, self.count - 1, axis=1)[:, self.count - 1, None]
        # Points tied with the farthest all count: on a grid, rounding would otherwise choose among them.
        rows, near = np.nonzero(squares <= farthest * (1 + 1e-7) + 1e-12)
        weights = 1 / (np.linalg.norm(x[rows] - self.points[near], axis=1) + 1e-12)
        return np.bincount(rows, weights * self.values[near], len(x)) / np.bincount(rows, weights, len(x))

    def __call__(self, x: Array) -> Array:
        return in_chunks(self._mean, x, len(self.points))


@dataclass(frozen=True, eq=False)
class Formula(Traits):
    """An expression in `x0`, `x1`, ..., as `core.tables.formula` writes it.

    Where it has no value, as at the logarithm of 0, it is taken at the nearest point of `box` (lows, highs), if given.
    """

    text: str
    box: Array | None = None

    @property
    def nanoseconds(self) -> float:
        return 2 * len(self.text)

    @property
    def as_text(self) -> str:
        return self.text

    def __call__(self, x: Array) -> Array:
        from core.tables.formula import evaluate

        values = evaluate(self.text, x)
        if self.box is not None and (undefined := np.isnan(values)).any():
            values[undefined] = evaluate(self.text, np.clip(x[undefined], *self.box))
        return values


def bend(unit: Array, strength: Array | float) -> Array:
    """A shifted logarithm that keeps 0 and 1 in place, and runs on straight beyond them."""
    inside = np.clip(unit, 0, 1)
    return np.log1p(np.expm1(strength) * inside) / strength + (unit - inside)


def unbend(bent: Array, strength: float) -> Array:
    """The inverse of `bend` between 0 and 1. Beyond, it levels off on the crowded side and is straight on the other."""
    inside = np.minimum(bent, 1) if strength > 0 else np.maximum(bent, 0)
    return (np.expm1(strength * inside) + strength * np.exp(strength * inside) * (bent - inside)) / np.expm1(strength)


@dataclass(frozen=True, eq=False)
class Warped(Traits):
    """A form that works on bent features and a bent target. No strength is exactly 0."""

    inner: Form
    low: Array
    span: Array
    strengths: Array
    target_low: float
    target_span: float
    target_strength: float

    @property
    def nanoseconds(self) -> float:
        return self.inner.nanoseconds + 20 * len(self.low)

    @property
    def smooth(self) -> bool:
        return self.inner.smooth

    @property
    def why_no_formulae(self) -> str:
        return self.inner.why_no_formulae

    def features(self, x: Array) -> Array:
        return bend((x - self.low) / self.span, self.strengths)

    def bent_target(self, value: Array) -> Array:
        return bend(np.clip((value - self.target_low) / self.target_span, 0, 1), self.target_strength)

    def target(self, bent: Array) -> Array:
        return self.target_low + self.target_span * unbend(bent, self.target_strength)

    def __call__(self, x: Array) -> Array:
        return self.target(self.inner(self.features(x)))


@dataclass(frozen=True, eq=False)
class Blend(Traits):
    members: tuple[Form, ...]
    weights: Array

    @property
    def nanoseconds(self) -> float:
        return sum(member.nanoseconds for member in self.members)

    @property
    def smooth(self) -> bool:
        return all(member.smooth for member in self._used)

    @property
    def why_no_formulae(self) -> str:
        return next(filter(None, (member.why_no_formulae for member in self._used)), "")

    @property
    def _used(self) -> list[Form]:
        return [member for member, weight in zip(self.members, self.weights, strict=True) if weight]

    def __call__(self, x: Array) -> Array:
        return self.weights @ np.array([member(x) for member in self.members])


Form = Linear | Trees | RampedTrees | KernelSum | Network | Neighbours | Formula | Warped | Blend
