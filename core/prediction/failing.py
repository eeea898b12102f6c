"""Where runs fail, in words."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.models.surrogate import Surrogate
from core.tables.cleaning.ledger import row_list
from core.wording import joined

CLEAR_SHIFT = 0.15
"""How far the failed runs' median lies from the others', in shares of the runs, for it to be called high or low."""


def where_runs_fail(surrogates: Sequence[Surrogate]) -> str:
    """Such as "Runs failed at high speed and high angle (rows 1, 9, 12)". Empty if failures are scattered."""
    surrogate = surrogates[0]
    if not (failures := surrogate.failures) or not failures.region:
        return ""
    inside = surrogate.fails(failures.x)
    places = np.unique(failures.region.encoder.sources).tolist()
    sides = [_side(surrogate, place, failures.x[inside if inside.any() else ~inside, place]) for place in places]
    return f"Runs failed at {joined(sides)} (rows {row_list(failures.rows[inside if inside.any() else ~inside], 8)})"


def _side(surrogate: Surrogate, place: int, failed: Floats) -> str:
    factor, failed = surrogate.inputs[place], failed[~np.isnan(failed)]
    if not len(failed):
        return f"missing {factor.name}"
    if factor.categories:
        return f"{factor.name} {' or '.join(factor.cells(np.unique(failed)))}"
    others, middle = surrogate.domain.x[:, place], np.median(failed)
    shift = np.mean(np.sign(middle - others)) / 2
    return f"{'middling' if abs(shift) < CLEAR_SHIFT else 'high' if shift > 0 else 'low'} {factor.name}"
