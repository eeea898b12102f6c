"""From the user's factors to a randomised sheet of runs."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.experiments.design import layouts
from core.experiments.design.constrained import allowed_region, allowed_sequence, allowed_spread, with_mixture_sum
from core.experiments.design.factors import Factor, parse_factors
from core.experiments.design.optimal.layout import optimal
from core.experiments.design.sheet_rules import machine_settings
from core.experiments.design.templates import throw_of_runs
from core.experiments.plan import DesignSettings, EarlierRuns, FactorRow, Kind, RunSheet
from core.numbers import counted
from core.optimisation.problem.region import Region
from core.tables.cells import fold, number_text
from core.tables.cleaning.ledger import row_list
from core.tables.dataset import Variable
from core.tables.making import Cell
from core.tables.matching import input_matrix
from core.tables.notation import Notation
from core.tables.patterns import renumbered
from core.tables.roles.plan import BLOCK, CONSTRAINTS, RUN, STANDARD_ORDER, WHOLE_PLOT
from core.tables.table import Table
from core.tables.units import split_header
from core.tables.writing import write_table
from core.wording import is_among, joined

MOST_LEVELS_LISTED = 10


@dataclass(frozen=True)
class DesignKind:
    name: str
    suits: str
    lay_out: Callable[[Sequence[Factor], int | None, int], layouts.Layout] | None
    """None for the optimal design, which takes the whole problem."""
    aliases: tuple[str, ...] = ()
    constrained: Callable[[Sequence[Factor], Region, int, int], Floats] | None = None
    """Lays out so many runs within the constraints. A classical design cannot."""


KINDS: dict[Kind, DesignKind] = {
    "optimal": DesignKind(
        "Optimal design",
        "The best runs for your budget. A block is a day or a lot that may shift the results.",
        None,
        ("custom",),
    ),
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
    constraints = with_mixture_sum(factors, settings.constraints)
    if settings.replicates < 1 or settings.seed < 0 or (settings.runs is not None and settings.runs < 2):
        raise InputError("A design needs at least two runs, each made at least once, and a seed of 0 or more.")
    layouts.check_size((settings.runs or 1) * settings.replicates)
    region = allowed_region(factors, constraints)
    layout = _laid_out(factors, region, settings)
    own = {BLOCK: layout.blocks is not None, WHOLE_PLOT: layout.whole_plots is not None}
    own[CONSTRAINTS] = bool(constraints or _machine_settings(settings))
    _check_headers([RUN, STANDARD_ORDER, *filter(own.get, own), *(each.header for each in variables), *responses])
    layouts.check_size(len(layout.x) * settings.replicates)
    order = _random_order(layout, settings)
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
        standard_order=(_ranks(layout.x) if layout.assessment else np.arange(len(layout.x)))[order] + 1,
        responses=settings.earlier.responses if settings.earlier and layout.assessment else responses,
        notes=tuple(notes),
        sizes=layout.sizes,
        breaking=tuple(np.flatnonzero(broken.any(axis=1)).tolist()),
        blocks=None if layout.blocks is None else layout.blocks[order] + 1,
        whole_plots=None if layout.whole_plots is None else renumbered(layout.whole_plots[order]) + 1,
        constraints=constraints,
        assessment=layout.assessment,
    )


def _laid_out(factors: Sequence[Factor], region: Region, settings: DesignSettings) -> layouts.Layout:
    kind = KINDS[settings.kind]
    if kind.lay_out is None:
        return optimal(factors, region, settings)
    layout = kind.lay_out(factors, settings.runs, settings.seed)
    x = np.column_stack([factor.snapped(values) for factor, values in zip(factors, layout.x.T, strict=True)])
    layout = replace(layout, x=x)
    if kind.constrained and region.breaches(x).any():
        x = kind.constrained(factors, region, len(x), settings.seed)
        layout = layouts.Layout("Space-filling design", x, ("The runs fill the region that the constraints allow.",))
    if any(factor.hard for factor in factors):
        unheeded = (
            "It sets every factor afresh for each run: only an optimal design spares those that are hard to change."
        )
        layout = replace(layout, notes=(*layout.notes, unheeded))
    return layout


def _check_headers(headers: Sequence[str]) -> None:
    occurrences = Counter(map(fold, headers))
    if twice := [header for header in headers if occurrences[fold(header)] > 1]:
        raise InputError(f"The sheet would have two columns called '{twice[-1]}'. Rename one.")


def _random_order(layout: layouts.Layout, settings: DesignSettings) -> Ints:
    """Block follows block, and the runs of a whole plot stay together."""
    rng, count = np.random.default_rng(settings.seed), len(layout.x)
    order = rng.permutation(count * settings.replicates) % count
    plots = None if layout.whole_plots is None else rng.permutation(count)[layout.whole_plots]
    for labels in plots, layout.blocks:
        order = order if labels is None else order[labels[order].argsort(kind="stable")]
    return order


def _ranks(x: Floats) -> Ints:
    return np.lexsort(x.T[::-1]).argsort()


def _breach_note(region: Region, broken: Bools) -> str:
    """`broken` is (runs, constraints)."""
    notes, texts = [], np.array([one.text for one in region.constraints], str)
    for text in dict.fromkeys(texts.tolist()):
        if len(runs := np.flatnonzero(broken[:, texts == text].any(axis=1))):
            one = len(runs) == 1
            notes.append(
                f"{'Run' if one else 'Runs'} {row_list(runs.tolist())} {'breaks' if one else 'break'} '{text}'."
            )
    return " ".join([*notes, "Narrow the ranges, or take an optimal design, which keeps constraints."]) if notes else ""


def run_columns(sheet: RunSheet) -> dict[str, list[Cell]]:
    """By header: each run's number, block, whole plot and settings. Numbers go on from those of the earlier runs."""
    earlier = sheet.earlier
    last = dict(earlier.last_numbers) if earlier else {}
    # The table's own column for its days or lots takes the new blocks.
    days = [header for header in last if earlier and header in earlier.blocks and fold(header) != fold(WHOLE_PLOT)]
    counters = {RUN: np.arange(1, len(sheet.x) + 1), (*days, BLOCK)[0]: sheet.blocks, WHOLE_PLOT: sheet.whole_plots}
    if earlier and earlier.blocks and not days and sheet.made_from.blocks == 1:
        counters[BLOCK] = None
    columns: dict[str, list[Cell]] = {}
    for name, numbers in counters.items():
        if numbers is not None:
            header = _header_in(earlier, name)
            first = last.get(header, int(bool(earlier) and name == BLOCK))
            columns[header] = [first + number for number in numbers.tolist()]
    return columns | {_header_in(earlier, f.header): f.cells(x) for f, x in zip(sheet.factors, sheet.x.T, strict=True)}


def sheet_cells(sheet: RunSheet) -> tuple[list[str], list[list[Cell]]]:
    """Headers and rows, with the responses left empty. The standard order divides them from the factors.

    Runs that are added to a table have that table's columns, so that they can be appended to it.
    """
    earlier, columns = sheet.earlier, run_columns(sheet)
    needed, order = list(columns)[1:], _header_in(earlier, STANDARD_ORDER)
    columns[order] = (sheet.standard_order + dict(earlier.last_numbers if earlier else ()).get(order, 0)).tolist()
    if rules := [*sheet.constraints, *_machine_settings(sheet.made_from)]:
        columns[header := _header_in(earlier, CONSTRAINTS)] = ["; ".join(rules)] * len(sheet.x)
        needed.append(header)
    headers = list(dict.fromkeys([*earlier.headers, *needed] if earlier else [*columns, *sheet.responses]))
    cells = (columns.get(header, [None] * len(sheet.x)) for header in headers)
    return headers, list(map(list, zip(*cells, strict=True)))


def _machine_settings(settings: DesignSettings) -> list[str]:
    """A classical design's listed levels are only those that it tries."""
    stated = settings.kind == "optimal" or any(row.step.strip() for row in settings.factors)
    return machine_settings(parse_factors(settings.factors)) if stated else []


def _header_in(earlier: EarlierRuns | None, header: str) -> str:
    """As the earlier table spells it."""
    if earlier is None or header in earlier.headers:
        return header
    return next((h for h in earlier.headers if fold(split_header(h)[0]) == fold(split_header(header)[0])), header)


def write_run_sheet(sheet: RunSheet, path: Path, notation: Notation | None = None) -> None:
    write_table(path, *sheet_cells(sheet), notation)


def current_sheet(settings: DesignSettings, sheet: RunSheet | None) -> RunSheet | None:
    """None if the settings have changed since the sheet was made."""
    return sheet if sheet and sheet.made_from == settings else None


def runs_made(sheet: RunSheet, table: Table) -> int:
    """How many of the sheet's runs have a row in the table. 0 if the table follows another plan."""
    try:
        made = input_matrix(table, sheet.factors)[sheet.earlier.rows if sheet.earlier else 0 :]
    except InputError:
        return 0
    # Excel may save fewer digits than the sheet had.
    planned, found = (Counter(tuple(f"{value:.6g}" for value in run) for run in x.tolist()) for x in (sheet.x, made))
    shared = (planned & found).total()
    return shared if 2 * shared > min(len(sheet.x), len(made)) else 0


def size_text(sheet: RunSheet) -> str:
    """22 runs in 3 blocks and 9 whole plots"""
    groups = (sheet.blocks, "block"), (sheet.whole_plots, "whole plot")
    counts = [counted(int(labels.max()), noun) for labels, noun in groups if labels is not None and labels.max() > 1]
    return counted(len(sheet.x), "more run" if sheet.earlier else "run") + (f" in {joined(counts)}" if counts else "")


def levels_text(factor: Variable, levels: Floats) -> str:
    if len(levels) > MOST_LEVELS_LISTED and not factor.categories:
        return f"{len(levels):,} values from {number_text(levels[0])} to {number_text(levels[-1])}"
    return "; ".join(factor.categories or map(number_text, levels))


def describe_levels(sheet: RunSheet) -> list[tuple[str, str]]:
    """Each factor, and the settings that the runs give it. Then the constraints."""
    hard = [row.hard and sheet.whole_plots is not None for row in sheet.made_from.factors if row != FactorRow()]
    return [
        *(
            (f.label, levels_text(f, np.unique(column)) + " (log scale)" * f.log + " (hard to change)" * slow)
            for f, column, slow in zip(sheet.factors, sheet.x.T, hard, strict=True)
        ),
        *(("Constraint", text) for text in sheet.constraints),
    ]
