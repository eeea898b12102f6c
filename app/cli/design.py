"""`grainfit design`: a run sheet from a table of factors."""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli.console import Output
from app.cli.destinations import check_destinations, writing
from core.errors import InputError
from core.experiments.design.factor_list import read_factor_list
from core.experiments.design.run_sheet import KINDS, find_kind, make_run_sheet, write_run_sheet
from core.experiments.design.templates import VIBRATING_SCREEN
from core.experiments.plan import DesignSettings
from core.export.own_tables import Makings
from core.numbers import counted

TEMPLATE = "vibrating-screen"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "factors",
        metavar="FACTORS",
        help=f"a table of name, low, high, levels and perhaps unit and log; or '{TEMPLATE}'",
    )
    parser.add_argument("--kind", default="orthogonal", help=f"{', '.join(KINDS)}; or an array such as L27")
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
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another number gives another order")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the run sheet, .csv or .xlsx")


def run(arguments: argparse.Namespace) -> Output:
    kind, named_runs = find_kind(arguments.kind)
    if named_runs is not None and arguments.runs not in (None, named_runs):
        raise InputError(f"{arguments.kind} has {named_runs} runs, not {arguments.runs}. Leave out --runs.")
    path = Path(arguments.factors)
    start, note, notation = VIBRATING_SCREEN, "", None
    if arguments.factors != TEMPLATE:
        factors, note, notation = read_factor_list(path)
        start = DesignSettings(factors)
    settings = replace(
        start,
        kind=kind,
        runs=arguments.runs if named_runs is None else named_runs,
        replicates=arguments.replicates,
        responses=tuple(arguments.responses or start.responses),
        seed=arguments.seed,
        constraints=tuple(arguments.constraint),
    )
    makings = Makings(design=settings)
    sheet = make_run_sheet(settings)
    check_destinations((), [path], tables=[arguments.out], makings=makings)
    with writing(arguments.out, makings):
        write_run_sheet(sheet, arguments.out, notation)
    notes = [*sheet.notes, *filter(None, [note])]
    data = {
        "kind": kind,
        "design": sheet.title,
        "runs": len(sheet.x),
        "factors": [factor.header for factor in sheet.factors],
        "log": [factor.header for factor in sheet.factors if factor.log],
        "runs_breaking_constraints": [line + 1 for line in sheet.breaking],
        "notes": notes,
        "out": str(arguments.out),
    }
    return Output(data, [f"{sheet.title}: {counted(len(sheet.x), 'run')}, written to {arguments.out}.", *notes])
