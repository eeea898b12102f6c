"""What each block adds to its runs, so that any model can be fitted to an average block."""

from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.models.intervals import Z_90
from core.models.model import BlockShifts, Sample
from core.models.preprocessing import Preprocessing, fit_encoder
from core.models.regression.choice import RegressionChoice
from core.models.regression.model import Model
from core.models.regression.runs import fit_regression
from core.tables.dataset import Dataset
from core.tables.patterns import renumbered, sample_rows

MOST_ROWS, MOST_CHECKED_ROWS = 5000, 150


_KNOWN: WeakKeyDictionary[Dataset, dict[tuple[bytes, bool], BlockShifts]] = WeakKeyDictionary()


def block_shifts(dataset: Dataset, rows: Ints, logged: bool) -> BlockShifts:
    """Learnt from these rows alone. Every model of a fold asks for the same."""
    if not dataset.blocking.blocks:
        return BlockShifts(np.zeros(len(dataset.y)))
    known, key = _KNOWN.setdefault(dataset, {}), (rows.tobytes(), logged)
    if key not in known:
        rows = rows[sample_rows(len(rows), MOST_ROWS)]
        known[key] = _learnt(dataset, rows, np.log(dataset.y[rows]) if logged else dataset.y[rows])
    return known[key]


def shifts_of(model: Model, dataset: Dataset) -> BlockShifts:
    """Each shift is shrunk as far as it may be chance, as a random effect is."""
    by_row, variance, doubt = np.zeros(len(dataset.y)), 0.0, 0.0
    blocks = {block.header: block for block in dataset.blocking.blocks}
    for term in (term for term in model.terms if term.kind == "block" and model.freedom):
        factor = term.pieces[0].factor
        if block := blocks.get(factor.variable.header):
            rows = term.pieces[0].at(factor.levels) @ model.rows_of([term])
            shifts, errors = rows @ model.coefficients, rows @ model.root * np.sqrt(model.variance)
            between = max(float(shifts @ shifts - np.sum(errors**2)) / term.width, 0)
            if between:
                each = np.zeros(len(block.labels))
                total = between * np.eye(len(shifts)) + errors @ errors.T
                each[factor.levels.astype(int)] = between * np.linalg.solve(total, shifts)
                by_row += each[block.members]
                variance += between * (1 + 1 / len(shifts))
                doubt += (float(shifts @ shifts) / term.width * (1 + 1 / len(shifts))) ** 2 / term.width
    return BlockShifts(by_row, variance, doubt)


def width_in_new_block(shifts: BlockShifts, usual_width: float) -> float:
    """Half a 90% interval, from that within a block. A few blocks say little of the next, which Student's t counts."""
    from scipy.special import stdtrit

    if not shifts.variance:
        return usual_width
    total = shifts.variance + (usual_width / Z_90) ** 2
    return float(stdtrit(max(total**2 / shifts.doubt, 1), 0.95) * np.sqrt(total))


def _learnt(dataset: Dataset, rows: Ints, y: Floats) -> BlockShifts:
    none = BlockShifts(np.zeros(len(dataset.y)))
    try:
        model = fit_regression(dataset, rows, y, RegressionChoice())
    except InputError:
        return none
    shifts = shifts_of(model, dataset)
    return shifts if shifts.variance and _are_real(dataset, rows, y, shifts.by_row[rows], model) else none


def _are_real(dataset: Dataset, rows: Ints, y: Floats, shifts: Floats, model: Model) -> bool:
    """Blocks that lie in different regions, as the rounds of a search do, take up what a polynomial cannot follow.

    A Gaussian process then beats the polynomial without them, and they do it harm.
    """
    from core.models.gaussian_process import fit_member

    some = sample_rows(len(rows), MOST_CHECKED_ROWS)
    x = fit_encoder(dataset, rows, y, Preprocessing())(dataset.x[rows[some]])

    def error(values: Floats) -> float:
        spread = float(values.std()) or 1
        sample = Sample(x, (values - values.mean()) / spread, renumbered(dataset.groups[rows[some]]), effort="quick")
        return spread * sample.error(fit_member(sample).held_out)

    plain = error(y[some])
    return bool(plain**2 > model.variance * model.run_variance or error((y - shifts)[some]) < plain)
