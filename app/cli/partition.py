"""`grainfit screen --partition`: a trial's sieve analyses, as responses of its runs."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from app.cli.console import Output, TextTable
from app.cli.destinations import check_destinations, check_suffix, writing
from app.cli.table_options import read_options
from core.errors import InputError
from core.experiments.design.run_sheet import current_sheet
from core.experiments.sheet_table import sheet_table
from core.experiments.sieves.reading import read_sieve_data
from core.experiments.sieves.responses import RESPONSES, SievedRun, Sieving, sieve_runs, what_was_filled, with_responses
from core.granular.partition import STREAMS
from core.study.file import SUFFIX, open_study, save_study
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.notation import notation_of
from core.tables.reading.files import TABLE_SUFFIXES, file_sources
from core.tables.table import ReadOptions
from core.tables.updating import load
from core.tables.writing import write_table


def run(arguments: argparse.Namespace) -> Output:
    out, runs = arguments.out, arguments.runs
    paths = _files([*arguments.partition, *arguments.append], but=(out, runs))
    study, to_study = _study(runs), bool(out and out.suffix.lower() == SUFFIX)
    check_suffix("--report", arguments.report, ".pdf")
    in_place = to_study and runs and out.resolve() == runs.resolve()
    sources = [*paths, *study.files, None if in_place else runs]
    check_destinations([arguments.report], sources, tables=[out] * (not to_study), studies=[out] * to_study)
    if to_study and out.exists() and not in_place:
        raise InputError(f"{out.name} exists. To add the analyses to it, give it as --runs too.")
    options = read_options(arguments)
    sieving = sieve_runs(read_sieve_data(file_sources(paths), options), study.modelling.table, arguments.aperture)
    if not sieving.runs:
        raise InputError(" ".join([*sieving.problems[:3], *sieving.notes[:1]]))
    if table := study.modelling.table:
        table, choices, sieving = with_responses(table, study.modelling.choices, sieving, study.planning.sieving)
        modelling = replace(study.modelling, table=table, choices=choices)
        study = study.with_parts(modelling=modelling, screening=replace(study.screening, effects_seen=True))
    study = study.with_parts(planning=replace(study.planning, sieving=sieving))
    _write(study, sieving, out, arguments.report)
    figures = sieving.tabulation
    text: list[str | TextTable] = [sieving.headline, *sieving.problems, TextTable(figures.headers, figures.texts)]
    text += [figures.legend, *sieving.notes, *([what_was_filled(sieving)] if table and out else [])]
    data = {
        "unit": sieving.data.unit,
        "runs": [_run_data(each) for each in sieving.runs],
        "refused": [{"run": name, "reason": reason} for name, reason in sieving.refused],
        "notes": sieving.notes,
    }
    return Output(data, [*text, *(f"Wrote {path}." for path in (out, arguments.report) if path)])


def _files(paths: list[Path], but: tuple[Path | None, ...]) -> list[Path]:
    """A folder stands for the tables in it, since Windows' shells expand no '*'."""
    others, files = {path.resolve() for path in but if path}, []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        inside = [each for each in inside if each.suffix.lower() in TABLE_SUFFIXES and not each.name.startswith("~$")]
        files += [each for each in inside if each.resolve() not in others] or [path]
    return files


def _study(runs: Path | None) -> Study:
    if runs is None:
        return Study()
    if runs.suffix.lower() != SUFFIX:
        return Study.of(modelling=Modelling(*load(file_sources([runs]), ReadOptions())))
    study = open_study(runs)
    if study.modelling.table is None and (sheet := current_sheet(study.planning.design, study.planning.sheet)):
        table, choices = sheet_table(sheet)
        return study.with_parts(modelling=replace(study.modelling, table=table, choices=choices))
    return study


def _write(study: Study, sieving: Sieving, out: Path | None, report: Path | None) -> None:
    if out and out.suffix.lower() == SUFFIX:
        save_study(study, out)
    elif out and (table := study.modelling.table):
        with writing(out):
            rows = zip(*(column.cells() for column in table.columns), strict=True)
            write_table(out, table.headers, rows, notation_of(table))
    elif out:
        with writing(out):
            write_table(out, sieving.tabulation.headers, sieving.tabulation.rows)
    if report:
        from app.report.document import write_report

        write_report(study, report)


def _run_data(run: SievedRun) -> dict[str, Any]:
    own = run.partition
    return {
        "run": own.run,
        "row": None if run.row is None else run.row + 1,
        **dict(zip(map(str.lower, RESPONSES), run.values, strict=True)),
        "split": 100 * own.split,
        "weighed": own.weighed,
        "adjustment": 100 * own.adjustment,
        "sizes": own.sizes,
        "to_oversize": 100 * own.to_oversize,
        "sieves": own.sieves,
        "balanced": dict(zip(STREAMS, 100 * own.balanced, strict=True)),
    }
