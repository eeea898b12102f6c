"""An invented screen, whose partition curve is known, and its sieve analyses in the layouts that laboratories keep."""

import numpy as np
from scipy import stats

SIEVES = np.array([0.5, 1, 1.4, 2, 2.8, 3.35, 4, 4.75, 5.6, 8])
STREAMS = ("Feed", "Oversize", "Undersize")
LABELS = ["pan", *(f"{size:g}" for size in SIEVES)][::-1]


def to_oversize(size, cut=3.4, sharpness=7.0, bypass=0.08):
    return bypass + (1 - bypass) / (1 + (cut / size) ** sharpness)


def true_size(share, cut=3.4, sharpness=7.0, bypass=0.08):
    return cut * ((share - bypass) / (1 - share)) ** (1 / sharpness)


def streams(**screen):
    """(streams, classes): grams out of 10 kg of feed, from the pan up, integrated over a fine grid of sizes."""
    edges = np.geomspace(0.01, 40, 20_001)
    sizes, feed = np.sqrt(edges[1:] * edges[:-1]), 1e4 * np.diff(stats.lognorm.cdf(edges, 0.8, scale=2.6))
    over = feed * to_oversize(sizes, **screen)
    return np.array([np.bincount(np.searchsorted(SIEVES, sizes), each) for each in (feed, over, feed - over)])


def sampled(masses, random=None, noise=0.02, grams=500):
    masses = masses * (1 + noise * random.standard_normal(masses.shape)) if random else masses
    return (grams * masses / masses.sum(axis=1, keepdims=True)).round(2)


def passing(masses):
    return (100 * (np.cumsum(masses, axis=1) - masses) / masses.sum(axis=1, keepdims=True)).round(3)


def lines(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def one_run(masses, headers=tuple(f"{name} [g]" for name in STREAMS), labels=LABELS):
    return lines(("Sieve [mm]", *headers), *zip(labels, *masses[:, ::-1].tolist(), strict=False))


def long_table(runs, amount="Mass retained [g]"):
    rows = [
        (run, name, *cells)
        for run, masses in runs.items()
        for name, own in zip(STREAMS, masses, strict=True)
        for cells in zip(LABELS, own[::-1].tolist(), strict=True)
    ]
    return lines(("Run", "Stream", "Sieve [mm]", amount), *rows)
