"""`grainfit rose`: contact statistics of DEM dumps, a row a frame."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from app.cli.console import Output, TextTable, progress_printer
from app.cli.destinations import check_destinations, writing
from app.cli.dump_options import add_dump_arguments, files_of, surveys_from
from app.cli.pictures import add_picture_arguments, check_pictures, picture_paths, viewpoint_from, write_pictures
from core.contacts.frames import Frame
from core.contacts.measures import measure
from core.contacts.reading.loading import RunReader, read_run
from core.contacts.reading.survey import Survey
from core.contacts.region import Region
from core.contacts.roses import (
    MOST_BINS,
    Quantity,
    RoseSettings,
    available_settings,
    choose_plane,
    make_rose,
    plane_columns,
)
from core.contacts.tabulation import measure_columns, measure_rows, merged
from core.errors import InputError
from core.numbers import counted, significant
from core.tables.writing import write_table
from core.workers.tasks import Runner

SHOWN_FRAMES = 11
MOST_EXPORTED_BYTES = 1_000_000_000
SHOWN_COLUMNS = (
    *("frame", "step", "strain", "contacts", "coordination_number", "mean_normal_force", "mean_stress"),
    *("stress_ratio", "contact_anisotropy"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a folder, or the files of one run")
    parser.add_argument("--out", type=Path, metavar="CSV", help="write every measure of every frame")
    parser.add_argument("--plane", choices=("xy", "xz", "yz"), default="", help="of a 3D sample's roses")
    parser.add_argument(
        "--region",
        metavar="LOW:HIGH,...",
        help="where stress and packing are measured: a range for each axis, in fractions of the cell",
    )
    parser.add_argument("--study", type=Path, metavar="STUDY", help="save the runs as a study")
    parser.add_argument("--report", type=Path, metavar="PDF", help="write the report")
    roses = parser.add_argument_group("the roses themselves")
    roses.add_argument("--roses", type=Path, metavar="CSV", help="write each frame's rose, a column a bin")
    roses.add_argument("--quantity", choices=get_args(Quantity), default="normal", help="default: normal")
    roses.add_argument("--mean", action="store_true", help="the mean force in each bin, not the sum")
    roses.add_argument("--bins", type=int, default=RoseSettings.bins, metavar="N", help="over 180 degrees (default 18)")
    roses.add_argument("--network", choices=("all", "strong", "weak"), default="all", help="default: all")
    add_picture_arguments(parser)
    add_dump_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    if not 2 <= arguments.bins <= MOST_BINS:
        raise InputError(f"--bins must be from 2 to {MOST_BINS}.")
    statistic = "mean" if arguments.mean else "sum"
    settings = RoseSettings(arguments.quantity, statistic, arguments.bins, arguments.network, arguments.plane)  # type: ignore[arg-type]
    region, runner = _region(arguments.region), Runner(progress_printer())
    surveys = surveys_from(arguments, arguments.runs)
    tables = arguments.out, arguments.roses
    check_destinations([arguments.report], files_of(surveys), tables=tables, studies=[arguments.study])
    check_pictures(arguments, [*files_of(surveys), *tables, arguments.report, arguments.study])
    if picture_paths(arguments) and len(surveys) > 1:
        raise InputError(f"Pictures and exported files are of one run, and this is {len(surveys)}. Name one of them.")
    if arguments.study:
        from core.study.additions import check_room, of_runs

        check_room(of_runs(survey.name for survey in surveys), arguments.study, "rose")
    rows: list[dict[str, Any]] = []
    roses: list[list[Any]] | None = [] if arguments.roses else None
    runs, text = [], []
    for survey in surveys:
        own_rows, facts = _read(survey, runner, settings, region, roses)
        rows += own_rows
        runs.append(facts)
        text += _describe(facts, own_rows)
    if arguments.out:
        with writing(arguments.out):
            write_table(arguments.out, *merged(rows))
    if roses is not None:
        middles = [f"{180 * (number + 0.5) / settings.bins:g} deg" for number in range(settings.bins)]
        with writing(arguments.roses):
            write_table(arguments.roses, ["run", "step", "anisotropy", "direction", *middles], roses)
    if picture_paths(arguments):
        text += write_pictures(arguments, read_run(surveys[0], runner, MOST_EXPORTED_BYTES), runner, settings)
    if arguments.study or arguments.report:
        _write_study(arguments, surveys, runner, settings, region)
    return Output({"runs": runs, "frames": rows}, text)


def _read(
    survey: Survey, runner: Runner, settings: RoseSettings, region: Region | None, roses: list[list[Any]] | None
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    reader, plane = RunReader(survey, runner), ""

    def look_at(frame: Frame) -> None:
        nonlocal plane
        plane = plane or choose_plane(reader.axes, frame, settings.plane)
        if roses is None:
            return
        if len(frame.contacts) and (available := available_settings(settings, frame)) != settings:
            raise InputError(f"{survey.name} lacks the forces for that rose. Try --quantity {available.quantity}.")
        rose = make_rose(frame, settings, plane_columns(reader.axes, plane))
        roses.append([survey.name, frame.step, rose.fit.anisotropy, rose.fit.direction, *rose.values.tolist()])

    rows = measure_rows(survey.name, measure_columns(reader.measure(look_at, region), reader.axes, plane))
    files = [
        {"name": part.series.label, "basis": part.reading.basis, "columns": dict(part.reading.used)}
        for part in reader.survey.parts.values()
    ]
    facts = {"name": survey.name, "frames": len(rows), "dimensions": len(reader.axes), "plane": plane}
    return rows, facts | {"files": files, "notes": reader.notes}


def _describe(facts: dict[str, Any], rows: list[dict[str, Any]]) -> list[str | TextTable]:
    text: list[str | TextTable] = [
        f"{facts['name']}: {facts['dimensions']}D, {counted(len(rows), 'frame')}, roses in the {facts['plane']} plane."
    ]
    for file in facts["files"]:
        columns = "; ".join(f"{name} = {meaning}" for name, meaning in file["columns"].items())
        text.append(f"{file['name']}, read from {file['basis']}: {columns}.")
    shown = [rows[index] for index in sorted({i * (len(rows) - 1) // (SHOWN_FRAMES - 1) for i in range(SHOWN_FRAMES)})]
    cells = [
        [str(row[key]) if isinstance(row[key], int) else significant(row[key], 4) for key in SHOWN_COLUMNS]
        for row in shown
    ]
    return [*text, *facts["notes"], TextTable([key.replace("_", " ") for key in SHOWN_COLUMNS], cells)]


def _region(text: str | None) -> Region | None:
    if not text:
        return None
    try:
        ranges = [(float(low), float(high)) for low, high in (part.split(":") for part in text.split(","))]
    except ValueError:
        ranges = []
    if not ranges or not all(0 <= low < high <= 1 for low, high in ranges):
        raise InputError(f"--region takes a range within 0 to 1 for each axis, such as 0:1,0.1:0.6, not '{text}'.")
    return Region(*zip(*ranges, strict=True))


def _write_study(
    arguments: argparse.Namespace, surveys: list[Survey], runner: Runner, settings: RoseSettings, region: Region | None
) -> None:
    from core.study.additions import add_to_study
    from core.study.contacts import Contacts, Remeasured
    from core.study.study import Study

    contacts = Contacts(rose=settings, viewpoint=viewpoint_from(arguments))
    for survey in surveys:
        contacts = contacts.with_run(read_run(survey, runner))
    if region:
        remeasured = {one.key: Remeasured(region, measure(one.frames, region)) for one in contacts.runs}
        contacts = replace(contacts, remeasured=remeasured)
    study = Study(contacts=contacts)
    if arguments.study:
        add_to_study(study, arguments.study, "rose")
    if arguments.report:
        from app.report.document import write_report

        write_report(study, arguments.report)
