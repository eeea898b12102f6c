"""Two-level factorials with centre runs, which show that the response curves but not in which input."""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.tables.patterns import row_labels

FEWEST_CORNERS = 4


def centre_runs(x: Floats) -> tuple[Bools, Ints]:
    """Which rows of `x` (rows, inputs) are centre runs, and which inputs have a centre. None, in any other table."""
    middles: dict[int, Bools] = {}
    for index, values in enumerate(x.T):
        if len(levels := np.unique(values)) > 3:
            middles.clear()
            break
        if len(levels) == 3 and not np.isnan(levels[-1]):
            middles[index] = values == levels[1]
    for centre in middles.values():
        inputs = [index for index, middle in middles.items() if (middle == centre).all()]
        if len(inputs) > 1 and row_labels(x[~centre][:, inputs]).max() + 1 >= FEWEST_CORNERS:
            return centre, np.array(inputs)
    return np.zeros(len(x), bool), np.empty(0, int)
