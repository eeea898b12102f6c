"""From the user's factors to a randomised sheet of runs."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError
from core.experiments.design import layouts
from core.experiments.design.constrained import allowed_region, allowed_sequence, allowed_spread
from core.experiments.design.factors import Factor, parse_factors
from core.experiments.design.templates import throw_of_runs
from core.experiments.plan import DesignSettings, Kind, RunSheet
from core.numbers import counted
from core.optimisation.problem.region import Region
from core.tables.cells import fold, number_text
from core.tables.cleaning.ledger import row_list
from core.tables.dataset import Variable
from core.tables.matching import input_matrix
from core.tables.notation import Notation
from core.tables.roles.plan import RUN, STANDARD_ORDER
from core.tables.table import Table
from core.tables.writing import write_table
from core.wording import is_among

MOST_LEVELS_LISTED = 10


@dataclass(frozen=True)
class DesignKind:
    name: str
    suits: str
    lay_out: Callable[[Sequence[Factor], int | None, int], layouts.Layout]
    aliases: tuple[str, ...] = ()
    constrained: Callable[[Sequence[Factor], Region, int, int], Floats] | None = None
    """Lays out so many runs within the constraints. A classical design cannot."""


KINDS: dict[Kind, DesignKind] = {
    "orthogonal": DesignKind(
        "Orthogonal array",
        "Few runs that show which factors matter, and each one's best level.",
        layouts.orthogonal,
        ("oa", "taguchi"),
    ),
    "full": DesignKind(
        "Full factorial", "Every combination of the levels. For a few factors.", layouts.full, ("factorial",)
    ),
    "fractional": DesignKind(
        "Fractional factorial", "Two levels a factor. Sifts many factors in few runs.", layouts.fractional
    ),
    "central-composite": DesignKind(
        "Central composite",
        "Three levels a factor, corners included. Finds curves and a peak.",
        layouts.central_composite,
        ("ccd", "ccf"),
    ),
    "rotatable-composite": DesignKind(
        "Central composite, rotatable",
        "Five levels a factor, and as precise in every direction from the centre.",
        layouts.rotatable_composite,
        ("cci",),
    ),
    "box-behnken": DesignKind(
        "Box-Behnken",
        "Three levels a factor. Finds curves, and never sets all factors to an extreme.",
        layouts.box_behnken,
        ("bbd",),
    ),
    "latin-hypercube": DesignKind(
        "Latin hypercube",
        "Fills the ranges evenly with any number of runs. Best for a model of simulations.",
        layouts.latin_hypercube,
        ("lhs", "latin"),
        allowed_spread,
    ),
    "sobol": DesignKind(
        "Sobol sequence",
        "Fills the ranges evenly, and a longer sequence keeps the earlier runs.",
        layouts.sobol,
        constrained=allowed_sequence,
    ),
}


def find_kind(text: str) -> tuple[Kind, int | None]:
    """The kind that the user means, and its runs if the name holds them, as L27 does."""
    if array := re.fullmatch(r"[lL](\d{1,6})", text):
        return "orthogonal", int(array[1])
    for key, kind in KINDS.items():
        if is_among(text, (key, kind.name, *kind.aliases)):
            return key, None
    raise InputError(f"'{text}' is not a kind of design. The kinds are {', '.join(KINDS)}.")


def make_run_sheet(settings: DesignSettings) -> RunSheet:
    factors = parse_factors(settings.factors)
    variables = tuple(factor.variable for factor in factors)
    responses = tuple(header.strip() for header in settings.responses if header.strip())
    headers = [RUN, STANDARD_ORDER, *(variable.header for variable in variables), *responses]
    occurrences = Counter(map(fold, headers))
    if twice := [header for header in headers if occurrences[fold(header)] > 1]:
        raise InputError(f"The sheet would have two columns called '{twice[-1]}'. Rename one.")
    if settings.replicates < 1 or settings.seed < 0 or (settings.runs is not None and settings.runs < 2):
        raise InputError("A design needs at least two runs, each made at least once, and a seed of 0 or more.")
    layouts.check_size((settings.runs or 1) * settings.replicates)
    kind, region = KINDS[settings.kind], allowed_region(factors, settings.constraints)
    layout = kind.lay_out(factors, settings.runs, settings.seed)
    if kind.constrained and region.breaches(layout.x).any():
        x = kind.constrained(factors, region, len(layout.x), settings.seed)
        layout = layouts.Layout("Space-filling design", x, ("The runs fill the region that the constraints allow.",))
    layouts.check_size(len(layout.x) * settings.replicates)
    order = np.random.default_rng(settings.seed).permutation(len(layout.x) * settings.replicates) % len(layout.x)
    broken = region.breaches(layout.x[order]) > 0
    notes = [*filter(None, [_breach_note(region, broken)]), *layout.notes]
    saturated = len(layout.x) == sum(len(np.unique(column)) - 1 for column in layout.x.T) + 1
    if saturated and settings.replicates == 1 and layout.sizes:
        notes.append("No run is left to judge chance by. To test the effects, repeat the runs or take more.")
    throw = throw_of_runs(variables, layout.x[order])
    if throw is not None and (throw <= 1).any():
        notes.append(f"In {counted(int((throw <= 1).sum()), 'run')} the vibration is too weak to throw the bed.")
    return RunSheet(
        made_from=settings,
        title=layout.title,
        factors=variables,
        x=layout.x[order],
        standard_order=order + 1,
        responses=responses,
        notes=tuple(notes),
        sizes=layout.sizes,
        breaking=tuple(np.flatnonzero(broken.any(axis=1)).tolist()),
    )


def _breach_note(region: Region, broken: Bools) -> str:
    """`broken` is (runs, constraints)."""
    notes, texts = [], np.array([one.text for one in region.constraints], str)
    for text in dict.fromkeys(texts.tolist()):
        if len(runs := np.flatnonzero(broken[:, texts == text].any(axis=1))):
            one = len(runs) == 1
            notes.append(
                f"{'Run' if one else 'Runs'} {row_list(runs.tolist())} {'breaks' if one else 'break'} '{text}'."
            )
    return " ".join([*notes, "Narrow the ranges, or take a Latin hypercube, which keeps constraints."]) if notes else ""


def sheet_cells(sheet: RunSheet) -> tuple[list[str], list[list[float | str | None]]]:
    """Headers and rows, with the responses left empty. The standard order divides them from the factors."""
    columns = map(Variable.cells, sheet.factors, sheet.x.T)
    rows = zip(range(1, len(sheet.x) + 1), *columns, sheet.standard_order.tolist(), strict=True)
    headers = [RUN, *(factor.header for factor in sheet.factors), STANDARD_ORDER, *sheet.responses]
    return headers, [[*row, *[None] * len(sheet.responses)] for row in rows]


def write_run_sheet(sheet: RunSheet, path: Path, notation: Notation | None = None) -> None:
    write_table(path, *sheet_cells(sheet), notation)


def current_sheet(settings: DesignSettings, sheet: RunSheet | None) -> RunSheet | None:
    """None if the settings have changed since the sheet was made."""
    return sheet if sheet and sheet.made_from == settings else None


def runs_made(sheet: RunSheet, table: Table) -> int:
    """How many of the sheet's runs have a row in the table. 0 if the table follows another plan."""
    try:
        made = input_matrix(table, sheet.factors)
    except InputError:
        return 0
    # Excel may save fewer digits than the sheet had.
    planned, found = (Counter(tuple(f"{value:.6g}" for value in run) for run in x.tolist()) for x in (sheet.x, made))
    shared = (planned & found).total()
    return shared if 2 * shared > min(len(sheet.x), table.row_count) else 0


def levels_text(factor: Variable, levels: Floats) -> str:
    if len(levels) > MOST_LEVELS_LISTED and not factor.categories:
        return f"{len(levels):,} values from {number_text(levels[0])} to {number_text(levels[-1])}"
    return "; ".join(factor.categories or map(number_text, levels))


def describe_levels(sheet: RunSheet) -> list[tuple[str, str]]:
    """Each factor, and the settings that the runs give it. Then the constraints."""

    return [
        *(
            (f.label, levels_text(f, np.unique(column)) + " (log scale)" * f.log)
            for f, column in zip(sheet.factors, sheet.x.T, strict=True)
        ),
        *(("Constraint", text) for text in sheet.made_from.constraints),
    ]
