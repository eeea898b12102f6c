"""Arrays that remember how they were made, so that the code that estimates forces can also be trained.

Each function takes plain arrays as well, and then returns a plain array and remembers nothing.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from core.arrays import Floats

Pull = Callable[[Floats], Floats]
_births = itertools.count()


class Traced:
    """A float32 matrix. Each source comes with what turns this matrix's gradient into a share of the source's."""

    __array_ufunc__ = None

    def __init__(self, data: Floats, sources: tuple[tuple["Traced", Pull], ...] = ()) -> None:
        self.data, self.sources, self.birth = data, sources, next(_births)

    def __len__(self) -> int:
        return len(self.data)

    def __add__(self, other: Any) -> Any:
        return made(self.data + plain(other), (self, lambda g: g), (other, lambda g: g))

    def __sub__(self, other: Any) -> Any:
        return made(self.data - plain(other), (self, lambda g: g), (other, np.negative))

    def __mul__(self, other: Any) -> Any:
        return made(self.data * plain(other), (self, lambda g: g * plain(other)), (other, lambda g: g * self.data))

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, power: float) -> Any:
        result = self.data**power
        return made(result, (self, lambda g: g * power * self.data ** (power - 1)))

    def __getitem__(self, where: Any) -> Any:
        """No element may be taken twice."""

        def pull(gradient: Floats) -> Floats:
            whole = np.zeros_like(self.data)
            whole[where] = gradient
            return whole

        return made(self.data[where], (self, pull))

    def reshape(self, *shape: int) -> Any:
        return made(self.data.reshape(shape), (self, lambda g: g.reshape(self.data.shape)))


def plain(value: Any) -> Any:
    return value.data if isinstance(value, Traced) else value


def made(result: Floats, *sources: tuple[Any, Pull]) -> Any:
    traced = tuple(source for source in sources if isinstance(source[0], Traced))
    return Traced(result, traced) if traced else result


def product(a: Any, b: Any) -> Any:
    """Of matrices. The first may be sparse."""
    left, right = plain(a), plain(b)
    return made(left @ right, (a, lambda g: g @ right.T), (b, lambda g: left.T @ g))


def layer(inputs: Any, weights: Any) -> Any:
    """The last row of `weights` is the constant."""
    x, w = plain(inputs), plain(weights)
    result = x @ w[:-1]
    result += w[-1]
    return made(result, (inputs, lambda g: g @ w[:-1].T), (weights, lambda g: np.vstack([x.T @ g, _column_sums(g)])))


def side_by_side(*parts: Any) -> Any:
    """A part with a single row is repeated down the others."""
    edges = np.cumsum([0, *(plain(part).shape[1] for part in parts)])
    places = [np.s_[:, start:stop] for start, stop in itertools.pairwise(edges)]
    result = np.empty((max(map(len, parts)), edges[-1]), np.float32)
    for part, place in zip(parts, places, strict=True):
        result[place] = plain(part)
    return made(result, *((part, _taking(place)) for part, place in zip(parts, places, strict=True)))


def positive_part(value: Any) -> Any:
    result = np.maximum(plain(value), 0)
    return made(result, (value, lambda g: g * (result > 0)))


def over_pairs(pairs: Any, common: Any) -> Any:
    """For each two rows of `pairs`, the sum of their positive parts once a row of `common` is added to both."""
    each = plain(pairs).reshape(len(common), 2, -1) + plain(common)[:, None]
    np.maximum(each, 0, out=each)
    passed = made(each.reshape(len(pairs), -1), (pairs, lambda g: g), (common, lambda g: g[::2] + g[1::2]))
    return made(each[:, 0] + each[:, 1], (passed, lambda g: (g[:, None] * (each > 0)).reshape(len(pairs), -1)))


def exp(value: Any) -> Any:
    result = np.exp(plain(value))
    return made(result, (value, lambda g: g * result))


def tanh(value: Any) -> Any:
    result = np.tanh(plain(value))
    return made(result, (value, lambda g: g * (1 - result * result)))


def arcsinh(value: Any) -> Any:
    return made(np.arcsinh(plain(value)), (value, lambda g: g / np.sqrt(1 + plain(value) ** 2)))


def row_sums(value: Any) -> Any:
    return product(value, np.ones((plain(value).shape[1], 1), np.float32))


def column_means(value: Any) -> Any:
    rows = plain(value)
    return made(_column_sums(rows) / len(rows), (value, lambda g: np.broadcast_to(g / len(rows), rows.shape)))


def gradients(loss: Traced, of: dict[str, Traced]) -> dict[str, Floats]:
    waiting = {loss.birth: (loss, np.ones_like(loss.data))}
    found = {}
    while waiting:
        value, gradient = waiting.pop(max(waiting))
        if not value.sources:
            found[value.birth] = gradient
        for source, pull in value.sources:
            share = _unbroadcast(pull(gradient), source.data.shape)
            waiting[source.birth] = source, waiting[source.birth][1] + share if source.birth in waiting else share
    return {name: found[value.birth] for name, value in of.items() if value.birth in found}


def _taking(place: Any) -> Pull:
    return lambda gradient: gradient[place]


def _column_sums(rows: Floats) -> Floats:
    return np.ones((1, len(rows)), rows.dtype) @ rows


def _unbroadcast(gradient: Floats, shape: tuple[int, ...]) -> Floats:
    if gradient.shape[0] != shape[0]:
        gradient = _column_sums(gradient)
    return gradient if gradient.shape == shape else row_sums(gradient)
