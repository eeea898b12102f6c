"""`grainfit export`: a study's results and models as a file that works without Grainfit."""

import argparse
from pathlib import Path

from app.cli.console import Output
from app.cli.study_options import add_study_arguments, modelling_from
from core.export.files import FORMATS, export_models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    kinds = ", ".join(f"{suffix} ({name})" for suffix, name in FORMATS.items())
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"the file to write: {kinds}")


def run(arguments: argparse.Namespace) -> Output:
    modelling = modelling_from(arguments)
    notes = export_models(modelling, arguments.out)
    data = {
        "out": str(arguments.out),
        "inputs": [variable.header for variable in modelling.surrogates[0].inputs],
        "targets": [{"name": each.target.name, "model": each.model} for each in modelling.surrogates],
        "warnings": notes,
    }
    return Output(data, [f"Wrote {arguments.out}.", *notes])
