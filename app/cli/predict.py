"""`grainfit predict`"""

import argparse
from pathlib import Path

from app.cli.console import Output
from app.cli.destinations import check_destinations, check_suffix, writing
from app.cli.new_runs import report_with_new_runs, watch_data
from app.cli.study_options import add_study_arguments, study_from
from app.cli.table_options import add_table_arguments, table_from
from core.curves.predicting import a_row_a_run, predict_rows, with_curves
from core.export.own_tables import Makings
from core.numbers import counted
from core.prediction.columns import OUTSIDE
from core.study.watching import check_models
from core.tables.matching import has_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("table", type=Path, metavar="TABLE", help="rows to predict, with the inputs in any order")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="CSV", help="the table to write: .csv, .tsv or .xlsx"
    )
    parser.add_argument("--report", type=Path, metavar="PDF", help="the report, with measured rows on a control chart")
    add_table_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    table = table_from(arguments, arguments.table)
    study = study_from(arguments, lambda each: has_columns(table, each.modelling.choices.inputs))
    modelling = study.modelling
    surrogates, curves = modelling.require_models()
    models = with_curves(surrogates, curves)
    makings = Makings(surrogates=models, table=table)
    sources = arguments.study, arguments.table, *arguments.append, *study.files
    check_suffix("--report", arguments.report, ".pdf")
    check_destinations([arguments.report], sources, tables=[arguments.out], makings=makings)
    predicted = predict_rows(surrogates, curves, table)
    with writing(arguments.out, makings):
        predicted.write(arguments.out)
    measured = a_row_a_run(table, curves)
    checks = check_models(modelling, [measured])
    if arguments.report:
        report_with_new_runs(study, measured, arguments.report)
    alarms = [each.sentences for each in checks.current if each.is_alarming]
    warnings = [*alarms, *modelling.doubts_about(surrogates), *modelling.curve_doubts, *predicted.remarks()]
    calm = [*(each.sentences for each in checks.current if not each.is_alarming), *checks.notes]
    data = {
        "out": str(arguments.out),
        "rows": predicted.table.row_count,
        "outside_data": predicted.columns[OUTSIDE].sum(),
        "columns": predicted.headers,
        "targets": [{"name": each.target.name, "unit": each.target.unit, "model": each.model} for each in models],
        "drift": any(each.state == "drift" for each in checks.current),
        "new_runs": [watch_data(each) for each in checks.current],
        "notes": checks.notes,
        "warnings": warnings,
    }
    return Output(data, [f"Wrote {counted(predicted.table.row_count, 'row')} to {arguments.out}.", *warnings, *calm])
