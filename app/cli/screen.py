"""`grainfit screen`: the screening calculators, and partition curves."""

import argparse
from dataclasses import asdict
from pathlib import Path

from app.cli import partition
from app.cli.console import Output
from app.cli.table_options import add_table_arguments, table_from
from core.errors import InputError
from core.experiments import calculations
from core.experiments.plan import Calculation
from core.numbers import with_unit
from core.tables.table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_mutually_exclusive_group(required=True)
    jobs.add_argument(
        "--undersize",
        type=float,
        nargs=2,
        metavar=("FEED", "PRODUCT"),
        help="efficiency, from the per cent of undersize in the feed and in the oversize product",
    )
    jobs.add_argument(
        "--sieves", type=Path, metavar="TABLE", help="efficiency, from sieve sizes and what is retained or passing"
    )
    jobs.add_argument(
        "--partition",
        type=Path,
        nargs="+",
        metavar="TABLE",
        help="efficiency, d50, Ep and bypass, from each run's feed, oversize and undersize: tables, or a folder",
    )
    jobs.add_argument("--history", type=Path, metavar="TABLE", help="screening time, from time and mass on the screen")
    jobs.add_argument(
        "--throw",
        type=float,
        nargs=5,
        metavar=("MM", "HZ", "DIRECTION", "INCLINATION", "RATIO"),
        help="throw index, from amplitude, frequency, two angles in degrees and the ellipse's axis ratio",
    )
    parser.add_argument("--aperture", type=float, metavar="SIZE", help="the screen's, in the unit of the sieves")
    parser.add_argument("--runs", type=Path, metavar="TABLE", help="for --partition: the table of runs, or a study")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the runs with their responses: a table or a study")
    parser.add_argument("--report", type=Path, metavar="PDF", help="the partition curves, and the factors' effects")
    parser.add_argument(
        "--feed", type=float, nargs=3, metavar=("MASS", "START", "END"), help="for --history: what was fed, and when"
    )
    parser.add_argument("--columns", nargs="+", default=(), metavar="COL", help="the table's columns, if not its first")
    add_table_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    if arguments.partition:
        return partition.run(arguments)
    if arguments.runs or arguments.out or arguments.report:
        raise InputError("--runs, --out and --report go with --partition.")
    path = arguments.sieves or arguments.history
    table = table_from(arguments, path) if path else None
    answer, notes = _calculate(arguments, table), list(table.notes if table else ())
    figure = f"{answer.quantity}: {with_unit(answer.value, answer.unit, 4)}"
    return Output(asdict(answer) | {"notes": notes}, [figure, answer.basis, *notes])


def _calculate(arguments: argparse.Namespace, table: Table | None) -> Calculation:
    if arguments.undersize:
        return calculations.efficiency_from_shares(*arguments.undersize)
    if table is None:
        return calculations.throw_of_setting(*arguments.throw)
    if arguments.sieves:
        if arguments.aperture is None:
            raise InputError("--sieves needs the screen's aperture: --aperture SIZE.")
        return calculations.efficiency_from_sieves(table, arguments.aperture, arguments.columns)
    if arguments.feed is None:
        raise InputError("--history needs the fed mass and the times of feeding: --feed MASS START END.")
    mass, start, end = arguments.feed
    return calculations.time_from_history(table, mass, start, end, arguments.columns)
