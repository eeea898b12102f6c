"""`grainfit report`"""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli.console import Output, workers
from app.cli.destinations import check_destinations, check_suffix
from app.report.document import write_report
from app.report.logo import read_logo
from core.study.file import open_study
from core.study.modelling_steps import finished, is_finished


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .grainfit file")
    parser.add_argument("--out", type=Path, required=True, metavar="PDF", help="the report to write")
    parser.add_argument("--title", help="in place of the title saved in the study")
    parser.add_argument("--author", help="in place of the author saved in the study")
    parser.add_argument("--logo", type=Path, metavar="PICTURE", help="a PNG or JPEG file for the first page")
    parser.add_argument("--paper", type=str.capitalize, choices=("A4", "Letter"), help="by default as saved, or A4")


def run(arguments: argparse.Namespace) -> Output:
    check_suffix("--out", arguments.out, ".pdf")
    check_destinations([arguments.out], (arguments.study, arguments.logo))
    study = open_study(arguments.study)
    given = {name: value for name in ("title", "author", "paper") if (value := getattr(arguments, name)) is not None}
    if arguments.logo:
        given["logo"] = read_logo(arguments.logo)
    if not is_finished(study):
        with workers() as runner:
            study = finished(study, runner)
    write_report(replace(study, report=replace(study.report, **given)), arguments.out)
    warnings = [text for modelling in study.modellings for text in modelling.typos]
    return Output({"report": str(arguments.out), "warnings": warnings}, [f"Wrote {arguments.out}.", *warnings])
