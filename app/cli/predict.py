"""`grainfit predict`"""

import argparse
from pathlib import Path

from app.cli.console import Output
from app.cli.destinations import check_destinations, writing
from app.cli.study_options import add_study_arguments, study_from
from app.cli.table_options import add_table_arguments, table_from
from core.export.own_tables import Makings
from core.numbers import counted
from core.prediction.columns import OUTSIDE, predict_table
from core.tables.matching import has_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("table", type=Path, metavar="TABLE", help="rows to predict, with the inputs in any order")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="CSV", help="the table to write: .csv, .tsv or .xlsx"
    )
    add_table_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    table = table_from(arguments, arguments.table)
    study = study_from(arguments, lambda each: has_columns(table, each.modelling.choices.inputs))
    modelling = study.modelling
    surrogates = modelling.require_surrogates()
    makings = Makings(surrogates=surrogates, table=table)
    sources = arguments.study, arguments.table, *arguments.append, *study.files
    check_destinations((), sources, tables=[arguments.out], makings=makings)
    predicted = predict_table(surrogates, table)
    with writing(arguments.out, makings):
        predicted.write(arguments.out)
    warnings = [*modelling.doubts_about(surrogates), *predicted.remarks()]
    data = {
        "out": str(arguments.out),
        "rows": predicted.table.row_count,
        "outside_data": predicted.columns[OUTSIDE].sum(),
        "columns": predicted.headers,
        "targets": [{"name": each.target.name, "unit": each.target.unit, "model": each.model} for each in surrogates],
        "warnings": warnings,
    }
    return Output(data, [f"Wrote {counted(predicted.table.row_count, 'row')} to {arguments.out}.", *warnings])
