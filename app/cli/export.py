"""`grainfit export`: a study's results and models as a file that works without Grainfit."""

import argparse
from pathlib import Path

from app.cli.console import Output, workers
from app.cli.destinations import check_destinations, writing
from app.cli.study_options import add_study_arguments, study_from
from core.curves.predicting import with_curves
from core.export.excel.stand_ins import stand_ins, with_formulae
from core.export.formats import FORMATS, export_models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    kinds = ", ".join(f"{suffix} ({name})" for suffix, name in FORMATS.items())
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"the file to write: {kinds}")
    parser.add_argument(
        "--formulae", action="store_true", help="where a model has no Excel formulae, export the best one that has"
    )


def run(arguments: argparse.Namespace) -> Output:
    modelling = study_from(arguments).modelling
    check_destinations([arguments.out], (arguments.study, *modelling.files))
    if arguments.formulae and stand_ins(modelling):
        with workers() as runner:
            modelling = with_formulae(modelling, runner)
    with writing(arguments.out):
        notes = [*modelling.typos, *export_models(modelling, arguments.out)]
    curves = modelling.curves if arguments.out.suffix.lower() == ".py" else ()
    exported = with_curves(modelling.surrogates, curves)
    data = {
        "out": str(arguments.out),
        "inputs": [each.header for each in (*exported[0].inputs, *dict.fromkeys(curve.along for curve in curves))],
        "targets": [{"name": each.target.name, "model": each.model} for each in exported],
        "warnings": notes,
    }
    models = ", ".join(f"{each.model} for {each.target.name}" for each in exported)
    return Output(data, [f"Wrote {arguments.out}: {models}.", *notes])
