"""A campaign's runs as the rows of a study's table. Nothing that the user did to the table is lost."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TypeVar

import numpy as np

from core.campaigns.campaign import STATUS, Campaign, Result
from core.campaigns.progress import Run
from core.campaigns.store import VERSIONS, runs_folder
from core.campaigns.table import RESULTS_FILE, RUN, result_columns, results_choices, results_table
from core.errors import InputError
from core.study.campaign_factors import design_with, with_scales
from core.study.experiment import Experiment
from core.study.modelling import Modelling
from core.study.solving import RunsMade, Solving
from core.study.study import Study
from core.tables.carrying import carry_edits, with_headers
from core.tables.choices import Choices
from core.tables.curve_column import NO_POINTS, CurveColumn
from core.tables.dataset import Variable
from core.tables.derived import translate
from core.tables.making import append_rows, make_table
from core.tables.roles.guessing import guess_again, settle
from core.tables.table import Source, Table
from core.tables.units import split_header

T = TypeVar("T")
SOLVER_BANNER, BANNER_WITHIN = re.compile(r"^(LAMMPS|LIGGGHTS) \(.{1,200}\)", re.MULTILINE), 2_000


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """The runs of one version of a deck, as they stand."""

    campaign: Campaign
    deck: str
    runs: Sequence[Run]


def takes_runs(experiment: Experiment) -> bool:
    """It has no rows, or they came from its campaign."""
    table, solving = experiment.modelling.table, experiment.planning.solving
    return not table or bool(solving and [s.path for s in table.sources] == [str(Path(solving.folder, RESULTS_FILE))])


def free_folder(study: Study, beside: Path) -> Path:
    """For the runs of the table in view: named after the file `beside`, and not another table's."""
    others = (each.planning.solving for name, each in study.experiments.items() if name != study.in_view)
    taken, first = {Path(solving.folder) for solving in others if solving}, runs_folder(beside.resolve())
    if first not in taken:
        return first
    stem = first.stem + "-" + re.sub(r"\W+", "-", study.in_view)[:40]
    folders = (first.with_name(f"{stem}{f'-{n}' * (n > 1)}{first.suffix}") for n in count(1))
    return next(folder for folder in folders if folder not in taken)


def with_solving(study: Study, solving: Solving) -> Study:
    """In the table in view, whose factors follow the campaign's."""
    planning, modelling = study.planning, study.modelling
    if modelling.table and planning.solving:
        choices = with_scales(modelling.choices, modelling.table, solving.campaign, planning.solving.campaign)
        modelling = modelling if choices is modelling.choices else replace(modelling, choices=choices)
    design = design_with(planning.design, solving.campaign)
    return study.with_parts(planning=replace(planning, solving=solving, design=design), modelling=modelling)


def count_news(experiment: Experiment, arrival: Arrival) -> int:
    """How many rows `with_runs` would add or change. With other columns, that is all of them."""
    table, made = experiment.modelling.table, experiment.planning.runs_made
    columns = result_columns(arrival.campaign, arrival.runs)
    if not (table and made and _continues(experiment, arrival) and columns[RUN]):
        return len(columns[RUN])
    arrived = make_table("", columns)
    if (
        arrived.headers != table.headers
        or _curve_recipes(made.campaign) != _curve_recipes(arrival.campaign)
        or (_curve_recipes(made.campaign) and not table.curves)
    ):
        return arrived.row_count
    told = [header for header in table.headers if header != RUN]
    before, now = (Counter(_texts(each, told)) for each in (table.unedited, arrived))
    return (now - before).total()


def _curve_recipes(campaign: Campaign) -> list[Result]:
    return [result for result in campaign.results if result.is_curve]


def with_runs(study: Study, name: str, arrival: Arrival) -> Study:
    """Into the table of that name. Work that rests on another version of the deck moves to a table of its own."""
    experiment = study.experiments[name]
    old, solving = experiment.modelling, experiment.planning.solving
    assert solving
    if old.table and not _continues(experiment, arrival):
        if _is_worth_keeping(experiment, solving):
            # The file of results will hold the new runs, so it must not be reloaded into the earlier ones.
            table = replace(old.table, sources=(Source(RESULTS_FILE),)) if takes_runs(experiment) else old.table
            planning = replace(experiment.planning, solving=None)
            kept = replace(experiment, planning=planning, modelling=replace(old, table=table))
            aside = study.with_new_table(f"{name}, earlier runs")
            study = replace(aside.with_experiment(aside.in_view, kept), in_view=study.in_view)
        experiment = Experiment(planning=experiment.planning, modelling=Modelling(settings=old.settings))
    made = RunsMade(
        campaign=arrival.campaign,
        deck=arrival.deck,
        solver=_solver(arrival.runs),
        seconds=sum(run.seconds or 0.0 for run in arrival.runs if run.has_ended),
    )
    modelling = _with_rows(experiment, arrival, Path(solving.folder))
    planning = replace(experiment.planning, runs_made=made)
    return study.with_experiment(name, replace(experiment, planning=planning, modelling=modelling))


def _continues(experiment: Experiment, arrival: Arrival) -> bool:
    made = experiment.planning.runs_made
    return bool(made and made.deck == arrival.deck and takes_runs(experiment))


def _is_worth_keeping(experiment: Experiment, solving: Solving) -> bool:
    """Bare rows whose runs are still on disk come back if the change to the deck is taken back."""
    old, made = experiment.modelling, experiment.planning.runs_made
    on_disk = made and Path(solving.folder, VERSIONS.replace("*", made.deck)).is_dir() and takes_runs(experiment)
    typed = old.table and (old.table.added_rows or old.table.originals or old.table.set_aside)
    worked_on = old.results or old.curve_results or old.choices.exclusions or old.choices.derived or typed
    return bool(worked_on) or not on_disk


def _solver(runs: Sequence[Run]) -> str:
    for run in [run for run in runs if run.state == "ok"][-1:]:
        with contextlib.suppress(OSError), run.log.open(errors="replace") as log:
            if banner := SOLVER_BANNER.search(log.read(BANNER_WITHIN)):
                return banner[0]
    return ""


def _with_rows(experiment: Experiment, arrival: Arrival, folder: Path) -> Modelling:
    """Rows keep their places, so that an exclusion still means the same run after Undo."""
    old, made, campaign = experiment.modelling, experiment.planning.runs_made, arrival.campaign
    columns = result_columns(campaign, arrival.runs)
    ended = dict(enumerate(run for run in arrival.runs if run.has_ended))
    if not (old.table and made):
        table = replace(results_table(columns, folder), curves=curve_columns(campaign, ended, {}))
        return replace(old, table=table, choices=_first_choices(campaign, table))
    fresh = make_table("", columns)
    headers = dict(zip(_headers(campaign), fresh.headers, strict=True))
    renamed = _renamed(made.campaign, campaign, old.table)
    cells = {name: old.table.original(header).cells() for header, name in renamed.items()}
    before = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    solved = len(before) - old.table.added_rows
    arrived = [dict(zip(headers, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    old_keys = _keys(made.campaign, old.table.unedited)[:solved]
    new_keys = _keys(campaign, fresh)
    # A row whose folder is gone, as in a study that was sent without its runs, may be the only record of its run.
    rows = dict(zip(old_keys, before, strict=False)) | dict(zip(new_keys, arrived, strict=True))
    table = results_table({h: [row.get(name) for row in rows.values()] for name, h in headers.items()}, folder)
    row_of = {key: row for row, key in enumerate(rows)}
    earlier = {_name_now(made.campaign, campaign, curve.target.name): curve for curve in old.table.curves}
    placed = {row_of[key]: run for key, run in zip(new_keys, ended.values(), strict=True)}
    table = replace(table, curves=curve_columns(campaign, placed, earlier))
    if by_hand := before[solved:]:
        table = append_rows(table, [{h: row.get(name) for name, h in headers.items()} for row in by_hand])
    moved = [*range(solved), *range(len(rows), table.row_count)]
    names = tuple(headers[renamed[header]] if header in renamed else header for header in old.table.headers)
    table = carry_edits(with_headers(old.table, names), table, np.array(moved, int))
    exclusions = tuple(replace(e, rows=tuple(moved[row] for row in e.rows)) for e in old.choices.exclusions)
    choices = replace(old.choices, exclusions=exclusions)
    if table.headers != old.table.headers:
        choices = _carried(choices, {header: headers[name] for header, name in renamed.items()}, campaign, table)
    elif tuple(choices.curves) != tuple(curve.header for curve in table.curves):
        choices = guess_again(table, replace(choices, curves=_wanted_curves(table, choices)))
    return replace(old, table=table, choices=choices)


def _first_choices(campaign: Campaign, table: Table) -> Choices:
    choices = replace(results_choices(campaign, table), curves=_wanted_curves(table, Choices()))
    return with_scales(choices, table, campaign)


def _wanted_curves(table: Table, choices: Choices) -> dict[str, bool]:
    return {curve.header: choices.curves.get(curve.header, True) for curve in table.curves}


def curve_columns(campaign: Campaign, runs: dict[int, Run], earlier: dict[str, CurveColumn]) -> tuple[CurveColumn, ...]:
    """`runs` are by their rows. The other rows keep their `earlier` curves, which are by name."""
    columns = []
    for result in (result for result in campaign.results if result.is_curve):
        old, read = earlier.get(result.name), {row: run.curves.get(result.name) for row, run in runs.items()}
        usual = (old.along.header, old.target.label) if old else (result.x, result.y)
        x, y = next((curve.headers for curve in read.values() if curve), usual)
        rows = {row: old.points(row) for row in range(len(old.edges) - 1)} if old else {}
        rows |= {row: (curve.x, curve.y) if curve else NO_POINTS for row, curve in read.items()}
        target = Variable(result.header, result.name, result.unit or split_header(y)[1])
        points = [rows.get(row, NO_POINTS) for row in range(max(rows, default=-1) + 1)]
        columns.append(CurveColumn.of(target, Variable(x, *split_header(x)), points))
    return tuple(columns)


def _name_now(before: Campaign, now: Campaign, name: str) -> str:
    """Of the result that is read as the one of that `name` was. Empty if there is none."""
    recipes = [replace(result, name="", unit="") for result in before.results if result.name == name]
    return next((result.name for result in now.results if replace(result, name="", unit="") in recipes), "")


def _headers(campaign: Campaign) -> dict[str, str]:
    """By name, in the order of `result_columns`."""
    results = {result.name: result.header for result in campaign.results if not result.is_curve}
    return {RUN: RUN, **{p.name: p.header for p in campaign.parameters}, STATUS: STATUS, **results}


def _renamed(before: Campaign, now: Campaign, table: Table) -> dict[str, str]:
    """For each header of the table whose column stays: the name that it has now."""
    names = {parameter.name: parameter.name for parameter in now.parameters} | {RUN: RUN, STATUS: STATUS}
    read_as = {replace(result, name="", unit=""): result.name for result in now.results}
    for result in before.results:
        if result.name in (each.name for each in now.results):
            names[result.name] = result.name
        elif name := read_as.get(replace(result, name="", unit="")):
            names[result.name] = name
    wanted = _headers(now)
    found = {header: names.get(name, "") for name, header in zip(_headers(before), table.headers, strict=False)}
    return {header: name for header, name in found.items() if name in wanted}


def _keys(campaign: Campaign, table: Table) -> list[tuple[tuple[str, ...], int]]:
    """A run is known by its values, and by how often they came before."""
    varied = sorted((*campaign.factors, *campaign.seeds), key=lambda parameter: parameter.name)
    seen, keys, headers = Counter[object](), [], dict(zip(_headers(campaign), table.headers, strict=False))
    for values in _texts(table, [headers[parameter.name] for parameter in varied]):
        keys.append((values, seen[values]))
        seen[values] += 1
    return keys


def _texts(table: Table, headers: Sequence[str]) -> list[tuple[str, ...]]:
    columns = [table.column(header) for header in headers]
    return [tuple(column.text(row) for column in columns) for row in range(table.row_count)]


def _carried(choices: Choices, headers: dict[str, str], campaign: Campaign, table: Table) -> Choices:
    """`headers` leads from the old ones to the new."""
    usual, derived = _first_choices(campaign, table), []
    for column in choices.derived:
        try:
            translate(column.formula, table)
        except InputError:
            continue
        derived += [column] * (column.header not in table.headers)
    headers = headers | {column.header: column.header for column in derived}

    def kept(by_header: dict[str, T]) -> dict[str, T]:
        return {headers[header]: value for header, value in by_header.items() if header in headers}

    carried = replace(
        usual,
        kinds=usual.kinds | kept(choices.kinds),
        logs=usual.logs | kept(choices.logs),
        units=kept(choices.units),
        limits=kept(choices.limits),
        exclusions=choices.exclusions,
        derived=tuple(derived),
        blocks=choices.blocks,
        curves=_wanted_curves(table, choices),
    )
    return guess_again(table, settle(carried, kept(choices.roles)))
