"""Each kind of design: which settings of the factors to run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.experiments.design.aliasing import choose_columns, resolution
from core.experiments.design.factors import Factor, settable
from core.experiments.design.orthogonal import MOST_RUNS, arrays_that_fit, arrays_with_repeated_levels, full_factorial
from core.experiments.plan import Assessment
from core.numbers import counted
from core.wording import quoted

MOST_SHEET_RUNS = 20_000
MOST_FRACTION_RUNS = 128
MOST_SURFACE_FACTORS = 11
CENTRE_RUNS = 3
RUNS_A_FACTOR = 10
RESOLUTIONS = {
    3: ("III", "Each factor's effect is mixed up with interactions between others. More runs would part them."),
    4: ("IV", "The factors' effects are clear of interactions between pairs, but those are mixed up with each other."),
    5: ("V or higher", "The factors' effects and the interactions between pairs can all be told apart."),
}


@dataclass(frozen=True, eq=False)
class Layout:
    title: str
    x: Floats
    notes: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    blocks: Ints | None = None
    whole_plots: Ints | None = None
    """Each run's, from 0."""
    assessment: Assessment | None = None


def check_size(runs: int) -> None:
    if runs > MOST_SHEET_RUNS:
        raise InputError(
            f"That makes {runs:,} runs, and a sheet can have at most {MOST_SHEET_RUNS:,}. "
            "Take fewer levels or runs, or another kind of design."
        )


def orthogonal(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    counts = [len(factor.levels) for factor in factors]
    notes = []
    arrays = {len(array): array for array in arrays_that_fit(counts)}
    if not arrays:
        arrays = {len(array): array for array in arrays_with_repeated_levels(counts)}
        notes.append("No array holds these levels equally often, so some come up more than others, in proportion.")
    if not arrays:
        raise InputError(
            f"No orthogonal array of up to {MOST_RUNS} runs holds these factors. "
            "Take fewer levels, or a Latin hypercube."
        )
    array = arrays[_size(runs, tuple(arrays), min(arrays), "An orthogonal array")]
    return Layout(f"Orthogonal array L{len(array)}", _at_levels(factors, array), tuple(notes), tuple(arrays))


def full(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    counts = [len(factor.levels) for factor in factors]
    check_size(size := math.prod(counts))
    _size(runs, (size,), size, "A full factorial")
    title = f"Full factorial ({' × '.join(map(str, counts))})"
    return Layout(title, _at_levels(factors, full_factorial(counts)), sizes=(size,))


def fractional(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    from scipy.linalg import hadamard

    count = len(factors)
    if count < 3:
        raise InputError("A fractional factorial needs at least three factors. Take a full factorial.")
    if wide := [factor.variable.name for factor in factors if len(factor.variable.categories) > 2]:
        raise InputError(
            f"A fractional factorial has two levels a factor, but {quoted(wide)} cannot do with two. "
            "Take an orthogonal array."
        )
    sizes = tuple(2**power for power in range(count.bit_length(), count + 1) if 2**power <= MOST_FRACTION_RUNS)
    clear_of_pairs = next(size for size in sizes if size >= 2 * count)
    size = _size(runs, sizes, min(clear_of_pairs, 2 ** (count - 1)), "A fractional factorial")
    array = choose_columns((hadamard(size)[:, 1:] < 0).astype(int), [2] * count)
    assert array is not None
    numeral, meaning = RESOLUTIONS[resolution(2 * array - 1)]
    notes = [meaning]
    if any(len(factor.levels) > 2 for factor in factors):
        notes.append("Only each factor's lowest and highest level are used.")
    title = f"Fractional factorial of resolution {numeral}"
    return Layout(title, _at_levels(factors, -array), tuple(notes), sizes)


def central_composite(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    cube = _cube(_numeric_count(factors, 2, "A central composite design"))
    return _surface("Central composite design, face-centred", factors, np.vstack([cube, _star(cube)]), runs)


def rotatable_composite(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    """The cube is shrunk, since a star that reached out of it would leave the user's ranges."""
    cube = _cube(_numeric_count(factors, 2, "A central composite design"))
    points = np.vstack([cube / len(cube) ** 0.25, _star(cube)])
    return _surface("Central composite design, rotatable", factors, points, runs)


def box_behnken(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    from pydoe import bbdesign

    points = bbdesign(_numeric_count(factors, 3, "A Box-Behnken design"), center=0)
    return _surface("Box-Behnken design", factors, points, runs)


def latin_hypercube(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    from scipy.stats import qmc

    runs = runs or RUNS_A_FACTOR * len(factors)
    # Spreading the points by exchanges costs the square of their number, and gains little once they are many.
    spreading = "random-cd" if runs * len(factors) <= 1500 else None
    shares = qmc.LatinHypercube(len(factors), scramble=False, optimization=spreading, rng=seed).random(runs)
    return Layout("Latin hypercube", _filling(factors, shares))


def sobol(factors: Sequence[Factor], runs: int | None, seed: int) -> Layout:
    from scipy.stats import qmc

    power = ((runs or 8 * len(factors)) - 1).bit_length()
    shares = qmc.Sobol(len(factors), rng=seed).random_base2(power)[:runs]
    uneven = f"A Sobol design is most even with a power of two runs, such as {2**power}."
    return Layout("Sobol sequence", _filling(factors, shares), (uneven,) if len(shares) < 2**power else ())


def _size(runs: int | None, sizes: tuple[int, ...], default: int, design: str) -> int:
    if runs is not None and runs not in sizes:
        raise InputError(f"{design} for these factors has {' or '.join(map(str, sizes))} runs, not {runs:,}.")
    return runs or default


def _at_levels(factors: Sequence[Factor], array: Ints) -> Floats:
    return np.column_stack([factor.levels[column] for factor, column in zip(factors, array.T, strict=True)])


def _filling(factors: Sequence[Factor], shares: Floats) -> Floats:
    return np.column_stack(
        [
            settable(column, factor.levels[0], factor.levels[-1], len(column), factor.variable.log)
            if factor.continuous
            else factor.levels[(column * len(factor.levels)).astype(int)]
            for factor, column in zip(factors, shares.T, strict=True)
        ]
    )


def _numeric_count(factors: Sequence[Factor], least: int, design: str) -> int:
    count = sum(not factor.variable.categories for factor in factors)
    if not least <= count <= MOST_SURFACE_FACTORS:
        raise InputError(
            f"{design} needs {least} to {MOST_SURFACE_FACTORS} factors that are numbers, not {count}. "
            f"Take {'a full factorial' if count < least else 'a Latin hypercube'}."
        )
    return count


def _cube(count: int) -> Floats:
    from pydoe import fracfact_by_res

    return fracfact_by_res(count, 5)


def _star(cube: Floats) -> Floats:
    return np.kron(np.eye(cube.shape[1]), [[-1], [1]])


def _surface(title: str, factors: Sequence[Factor], points: Floats, runs: int | None) -> Layout:
    """Points from -1 to 1 in the numeric factors, with centre runs, for each combination of the categories."""
    named = [len(factor.levels) for factor in factors if factor.variable.categories]
    copies = math.prod(named)
    centres, odd = divmod(runs - copies * len(points), copies) if runs else (CENTRE_RUNS, 0)
    if centres < 1 or odd:
        raise InputError(
            f"This design needs {copies * (len(points) + 1):,} runs or more"
            f"{f', in steps of {copies}' if named else ''}. Further runs go to its centre."
        )
    check_size(copies * (len(points) + centres))
    points = np.vstack([points, np.zeros((centres, points.shape[1]))])
    coded = iter(np.tile(points, (copies, 1)).T)
    combinations = iter(np.repeat(full_factorial(named), len(points), axis=0).T if named else ())
    columns = [next(combinations) if f.variable.categories else _uncoded(f, next(coded)) for f in factors]
    notes = [f"It has {counted(centres, 'run')} at the centre of the ranges."]
    if named:
        notes.append("The design is repeated for each combination of the categories.")
    return Layout(title, np.column_stack(columns).astype(float), tuple(notes))


def _uncoded(factor: Factor, coded: Floats) -> Floats:
    shares, needed = (coded + 1) / 2, np.unique(coded)
    if factor.continuous:
        return settable(shares, factor.levels[0], factor.levels[-1], len(needed), factor.variable.log)
    if len(factor.levels) != len(needed):
        raise InputError(
            f"This design sets each number to {len(needed)} levels, but '{factor.variable.name}' lists "
            f"{len(factor.levels)}. List {len(needed)}, or give it a low and a high value."
        )
    return factor.levels[np.searchsorted(needed, coded)]
