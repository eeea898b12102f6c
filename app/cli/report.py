"""`grainfit report`"""

import argparse
from dataclasses import replace
from pathlib import Path

from app.cli.console import Output, workers
from app.cli.destinations import check_destinations, check_suffix
from app.report.document import Report
from app.report.logo import read_logo
from core.atomic import replacing
from core.errors import InputError
from core.study.file import open_study
from core.study.modelling_steps import finished, is_finished
from core.study.report_options import FIRST_PAGE, ReportOptions
from core.wording import quoted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .grainfit file")
    wanted = parser.add_mutually_exclusive_group(required=True)
    wanted.add_argument("--out", type=Path, metavar="PDF", help="the report to write")
    wanted.add_argument("--list", action="store_true", help="list the study's sections, and which would be printed")
    parser.add_argument("--title", help="in place of the title saved in the study")
    parser.add_argument("--author", help="in place of the author saved in the study")
    parser.add_argument("--logo", type=Path, metavar="PICTURE", help="a PNG or JPEG file for the first page")
    parser.add_argument("--paper", type=str.capitalize, choices=("A4", "Letter"), help="by default as saved, or A4")
    parser.add_argument("--all", action="store_true", help="print every section")
    for option, name, text in (("--with", "ticked", "print these too"), ("--without", "unticked", "leave these out")):
        parser.add_argument(option, dest=name, nargs="+", action="extend", default=[], metavar="SECTION", help=text)
    parser.add_argument("--comment", metavar="TEXT", help="for the first page")
    parser.add_argument(
        "--comment-on", nargs=2, action="append", default=[], metavar=("SECTION", "TEXT"), help="for a section"
    )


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
    report = Report(replace(study, report=replace(study.report, **given)))
    report.options = _with_choices(report.options, arguments, list(report.titles))
    printed = {section.key for section in report.printed()}
    sections = [{"key": key, "title": title, "printed": key in printed} for key, title in report.titles.items()]
    if arguments.list:
        lines = [f"[{'x' if key in printed else ' '}] {key}: {title}" for key, title in report.titles.items()]
        return Output({"sections": sections}, [*lines])
    content = report.pdf()
    with replacing(arguments.out) as file:
        file.write(content)
    warnings = [text for modelling in study.modellings for text in modelling.typos]
    data = {"report": str(arguments.out), "warnings": warnings, "sections": sections}
    return Output(data, [f"Wrote {arguments.out}.", *warnings])


def _with_choices(options: ReportOptions, arguments: argparse.Namespace, keys: list[str]) -> ReportOptions:
    comments = dict(arguments.comment_on)
    if unknown := [key for key in (*arguments.ticked, *arguments.unticked, *comments) if key not in keys]:
        raise InputError(f"The report has no section {quoted(unknown)}. It has {quoted(keys, len(keys))}.")
    ticked = (*(keys if arguments.all else arguments.ticked), *comments)
    ticks = dict.fromkeys(ticked, True) | dict.fromkeys(arguments.unticked, False)
    if arguments.comment is not None:
        comments[FIRST_PAGE] = arguments.comment
    return replace(options, sections=options.sections | ticks, comments=options.comments | comments)
