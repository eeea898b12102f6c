"""`grainfit design`: a run sheet from a table of factors."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

from app.cli.console import Output, TextTable
from app.cli.destinations import check_destinations, writing
from core.errors import InputError
from core.experiments.design.earlier import earlier_runs
from core.experiments.design.factor_list import read_factor_list, with_marks
from core.experiments.design.optimal.wording import all_findings, budget_table, power_table
from core.experiments.design.run_sheet import KINDS, find_kind, make_run_sheet, size_text, write_run_sheet
from core.experiments.design.sheet_rules import constraints_to_keep
from core.experiments.design.templates import VIBRATING_SCREEN
from core.experiments.plan import DesignSettings, Model
from core.export.own_tables import Makings
from core.tables.reading.files import file_sources
from core.tables.table import ReadOptions
from core.tables.updating import load
from core.wording import joined

TEMPLATE = "vibrating-screen"
OPTIMAL_OPTIONS = ("model", "blocks", "hard_to_change", "whole_plots", "augment")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "factors",
        metavar="FACTORS",
        help=f"a table of name, low, high, levels and perhaps unit and log; or '{TEMPLATE}'",
    )
    parser.add_argument(
        "--kind",
        help=f"{', '.join(KINDS)}; or an array such as L27 (default orthogonal, or optimal with one of its options)",
    )
    parser.add_argument("--runs", type=int, metavar="N", help="how many runs, before repeats")
    parser.add_argument("--replicates", type=int, default=1, metavar="N", help="how often to make each run")
    parser.add_argument("--responses", nargs="+", metavar="NAME", help="the empty columns for the results")
    parser.add_argument(
        "--constraint",
        action="extend",
        nargs="+",
        default=[],
        metavar="TEXT",
        help="a relation between factors, such as 'amplitude * frequency^2 <= 1700'",
    )
    parser.add_argument("--mixture", nargs="+", default=[], metavar="COL", help="the parts that add up to 1 or to 100")
    optimal = parser.add_argument_group("an optimal design")
    optimal.add_argument(
        "--model", choices=get_args(Model), help="what it must fit (default: as much as the runs hold)"
    )
    optimal.add_argument("--blocks", type=int, metavar="N", help="how many days or lots the runs are spread over")
    optimal.add_argument("--hard-to-change", nargs="+", default=[], metavar="COL", help="set once for several runs")
    optimal.add_argument("--whole-plots", type=int, metavar="N", help="how often those are set")
    optimal.add_argument("--augment", type=Path, metavar="TABLE", help="runs already made, to which --runs are added")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another number gives another order")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the run sheet, .csv or .xlsx")


def run(arguments: argparse.Namespace) -> Output:
    given = [f"--{name.replace('_', '-')}" for name in OPTIMAL_OPTIONS if getattr(arguments, name) not in (None, [])]
    kind, named_runs = find_kind(arguments.kind or ("optimal" if given or arguments.mixture else "orthogonal"))
    if given and kind != "optimal":
        raise InputError(f"Only an optimal design takes {joined(given)}. Give --kind optimal.")
    if named_runs is not None and arguments.runs not in (None, named_runs):
        raise InputError(f"{arguments.kind} has {named_runs} runs, not {arguments.runs}. Leave out --runs.")
    path = Path(arguments.factors)
    start, note, notation = VIBRATING_SCREEN, "", None
    if arguments.factors != TEMPLATE:
        factors, note, notation = read_factor_list(path)
        start = DesignSettings(factors)
    marked = with_marks(start.factors, hard=arguments.hard_to_change, parts=arguments.mixture)
    if arguments.whole_plots is not None and not any(row.hard for row in marked):
        raise InputError("--whole-plots needs the factors that are --hard-to-change.")
    earlier, kept = None, tuple[str, ...]()
    if arguments.augment:
        table, choices = load(file_sources([arguments.augment]), ReadOptions())
        earlier, kept = earlier_runs(table, choices), constraints_to_keep(table, marked)
    settings = replace(
        start,
        factors=marked,
        model=arguments.model,
        blocks=1 if arguments.blocks is None else arguments.blocks,
        whole_plots=arguments.whole_plots,
        earlier=earlier,
        kind=kind,
        runs=arguments.runs if named_runs is None else named_runs,
        replicates=arguments.replicates,
        responses=tuple(arguments.responses or start.responses),
        seed=arguments.seed,
        constraints=tuple(dict.fromkeys((*kept, *arguments.constraint))),
    )
    makings = Makings(design=settings)
    sheet = make_run_sheet(settings)
    check_destinations((), [path, arguments.augment], tables=[arguments.out], makings=makings)
    with writing(arguments.out, makings):
        write_run_sheet(sheet, arguments.out, notation)
    notes = [*(all_findings(sheet.assessment) if sheet.assessment else ()), *sheet.notes, *filter(None, [note])]
    if kept:
        notes.append(f"They keep what the column 'Constraints' asks: {'; '.join(kept)}.")
    data = {
        "kind": kind,
        "design": sheet.title,
        "runs": len(sheet.x),
        "factors": [factor.header for factor in sheet.factors],
        "log": [factor.header for factor in sheet.factors if factor.log],
        "runs_breaking_constraints": [line + 1 for line in sheet.breaking],
        "blocks": 1 if sheet.blocks is None else int(sheet.blocks.max()),
        "whole_plots": None if sheet.whole_plots is None else int(sheet.whole_plots.max()),
        "assessment": sheet.assessment and asdict(sheet.assessment),
        "notes": notes,
        "out": str(arguments.out),
    }
    shown = [power_table(sheet.assessment), budget_table(sheet.assessment)] if sheet.assessment else []
    tables = [TextTable(table.headers, table.texts) for table in shown]
    return Output(data, [f"{sheet.title}: {size_text(sheet)}, written to {arguments.out}.", *notes, *tables])
