"""A 22-run trial on the invented screen."""

import numpy as np

from tests.core.experiments.screens import one_run, sampled, streams


def write_sieves(table, folder, swapped=(9,)):
    """A file for each run of the table. The cut follows the inclination, and the bypass the feed rate."""
    random, paths = np.random.default_rng(0), []
    slopes, rates = (table.column(header).numbers for header in ("inclination [deg]", "feed rate [t/h]"))
    for run, (slope, rate) in enumerate(zip(slopes, rates, strict=True), 1):
        masses = sampled(streams(cut=3.9 - 0.04 * slope, sharpness=10 - 0.15 * rate, bypass=0.005 * rate), random)
        paths.append(folder / f"Run {run:02}.csv")
        paths[-1].write_text(one_run(masses[[0, 2, 1]] if run in swapped else masses))
    return paths
