"""Which few terms of a polynomial the runs give evidence for."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats

MOST_TERMS = 20
PATIENCE = 5
"""Further terms to try past the best set. Several equal effects stand out only once all are in."""


class _Branch(NamedTuple):
    chosen: tuple[int, ...]
    log_prior: float
    terms: Floats
    y: Floats
    """Like the terms, less what the chosen ones explain."""

    def grown(self, term: int, log_prior: float) -> "_Branch":
        axis = self.terms[:, term] / np.linalg.norm(self.terms[:, term])
        terms, y = self.terms - np.outer(axis, axis @ self.terms), self.y - axis * (axis @ self.y)
        return _Branch(tuple(sorted((*self.chosen, term))), log_prior, terms, y)


def likely_sets(
    terms: Floats, y: Floats, pairs: list[tuple[int, int]], odds: tuple[float, ...], most: int, width: int
) -> dict[tuple[int, ...], float]:
    """Sets of up to `most` terms with their log evidence, by a search that keeps `width` sets of each size.

    `terms` (rows, terms) and `y` are centred. Each term is the product of a pair of features, in which -1 stands for
    the number 1. The first terms are the features themselves, and so have their numbers. `odds` are those of being
    active: for a feature, and for a product of which none, one or both features are active.
    """
    first, second = np.transpose(pairs)
    total, sizes, log_odds = float(y @ y) or 1.0, (terms**2).sum(axis=0), np.log(odds)
    found: dict[tuple[int, ...], float] = {(): 0.0}
    beam = [_Branch((), 0.0, terms, y)]
    for count in range(1, min(most, MOST_TERMS) + 1):
        grown: dict[tuple[int, ...], tuple[float, float, int, int]] = {}
        for index, branch in enumerate(beam):
            lengths, active = (branch.terms**2).sum(axis=0), np.zeros(len(pairs), int)
            new, active[list(branch.chosen)] = np.flatnonzero(lengths > 1e-9 * sizes + 1e-18), 1
            unexplained = (branch.y @ branch.y - (branch.y @ branch.terms)[new] ** 2 / lengths[new]) / total
            priors = branch.log_prior + log_odds[np.where(first < 0, 0, 1 + active[first] + active[second])[new]]
            evidence = priors + _evidence(unexplained, count, len(y))
            for place in np.argsort(-evidence)[:width]:
                chosen, entry = (*branch.chosen, int(new[place])), (evidence[place], priors[place], index, new[place])
                grown[tuple(sorted(chosen))] = max(grown.get(tuple(sorted(chosen)), entry), entry)
        found |= {chosen: entry[0] for chosen, entry in grown.items()}
        best = max(found, key=found.__getitem__)
        if best and count >= len(best) + PATIENCE:
            break
        leading = sorted(grown.values(), reverse=True)[:width]
        beam = [beam[index].grown(int(term), prior) for _, prior, index, term in leading]
    return found


def likeliest_scale(unexplained: Floats, terms: int, rows: int) -> Floats:
    """Of Zellner's prior, for terms that leave this share of the variance unexplained."""
    unexplained = np.maximum(unexplained, 1e-10)
    return np.maximum((1 - unexplained) / terms / (unexplained / (rows - 1 - terms)) - 1, 1)


def _evidence(unexplained: Floats, terms: int, rows: int) -> Floats:
    """The log Bayes factor over no term at all."""
    scale = likeliest_scale(unexplained, terms, rows)
    return ((rows - 1 - terms) * np.log1p(scale) - (rows - 1) * np.log1p(scale * np.maximum(unexplained, 1e-10))) / 2
