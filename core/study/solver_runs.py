"""A campaign's runs as the rows of a study's table. Nothing that the user did to the table is lost."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TypeVar

from core.campaigns.campaign import STATUS, Campaign
from core.campaigns.progress import Run
from core.campaigns.store import VERSIONS, runs_folder
from core.campaigns.table import RESULTS_FILE, RUN, result_columns, results_choices, results_table
from core.errors import InputError
from core.study.experiment import Experiment
from core.study.modelling import Modelling
from core.study.solving import Solving
from core.study.study import Study
from core.tables.choices import Choices
from core.tables.derived import translate
from core.tables.making import Cell
from core.tables.roles.guessing import guess_again, settle
from core.tables.table import Table
from core.tables.updating import append_rows

T = TypeVar("T")
Row = dict[str, Cell]
"""By the name of a parameter or result, which has no unit."""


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
    return study.with_parts(planning=replace(study.planning, solving=solving))


def with_runs(study: Study, name: str, arrival: Arrival) -> Study:
    """Into the table of that name. Work that rests on another version of the deck moves to a table of its own."""
    experiment = study.experiments[name]
    solving, old = experiment.planning.solving, experiment.modelling
    assert solving
    if old.table and (solving.deck != arrival.deck or not takes_runs(experiment)):
        if _is_worth_keeping(experiment, solving):
            kept = replace(experiment, planning=replace(experiment.planning, solving=None))
            aside = study.with_new_table(f"{name}, earlier runs")
            study = replace(aside.with_experiment(aside.in_view, kept), in_view=study.in_view)
        old = Modelling(settings=old.settings)
        experiment = Experiment(planning=experiment.planning)
    modelling = _with_rows(old, solving, arrival)
    seconds = sum(run.seconds or 0.0 for run in arrival.runs if run.has_ended)
    solving = replace(solving, deck=arrival.deck, made_by=arrival.campaign, seconds=seconds)
    planning = replace(experiment.planning, solving=solving)
    return study.with_experiment(name, replace(experiment, planning=planning, modelling=modelling))


def _is_worth_keeping(experiment: Experiment, solving: Solving) -> bool:
    """Bare rows whose runs are still on disk come back if the change to the deck is taken back."""
    old = experiment.modelling
    on_disk = Path(solving.folder, VERSIONS.replace("*", solving.deck)).is_dir() and takes_runs(experiment)
    worked_on = old.results or old.choices.exclusions or old.choices.derived or (old.table and old.table.added_rows)
    return bool(worked_on) or not on_disk


def _with_rows(old: Modelling, solving: Solving, arrival: Arrival) -> Modelling:
    campaign, columns = arrival.campaign, result_columns(arrival.campaign, arrival.runs)
    headers, folder = _headers(campaign), Path(solving.folder)
    if not old.table:
        table = results_table(columns, folder)
        return replace(old, table=table, choices=results_choices(campaign, table))
    renamed = _renamed(solving.made_by or campaign, campaign, old.table)
    cells = {name: old.table.column(header).cells() for header, name in renamed.items()}
    before = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    made = len(before) - old.table.added_rows
    arrived = [dict(zip(headers, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    old_keys, new_keys = _keys(campaign, before[:made]), _keys(campaign, arrived)
    # A row whose folder is gone, as in a study that was sent without its runs, may be the only record of its run.
    rows = dict(zip(old_keys, before, strict=False)) | dict(zip(new_keys, arrived, strict=True))
    order = sorted(rows, key=lambda key: number if isinstance(number := rows[key].get(RUN), float) else 0.0)
    table = results_table({header: [rows[key].get(name) for key in order] for name, header in headers.items()}, folder)
    if by_hand := before[made:]:
        table = append_rows(table, [{h: row.get(name) for name, h in headers.items()} for row in by_hand])
    place = {key: row for row, key in enumerate(order)}
    moved = [*(place[key] for key in old_keys), *range(len(order), table.row_count)]
    exclusions = tuple(replace(e, rows=tuple(moved[row] for row in e.rows)) for e in old.choices.exclusions)
    choices = replace(old.choices, exclusions=exclusions)
    if table.headers != old.table.headers:
        choices = _carried(choices, {header: headers[name] for header, name in renamed.items()}, campaign, table)
    return replace(old, table=table, choices=choices)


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
    found = {header: names.get(name, "") for name, header in _headers(before).items() if header in table.headers}
    return {header: name for header, name in found.items() if name in wanted}


def _keys(campaign: Campaign, rows: Sequence[Row]) -> list[tuple[object, ...]]:
    """A run is known by its values, and by how often they came before."""
    seen, keys, names = Counter[object](), [], [p.name for p in (*campaign.factors, *campaign.seeds)]
    for row in rows:
        values = tuple(row.get(name) for name in names)
        keys.append((values, seen[values]))
        seen[values] += 1
    return list(keys)


def _carried(choices: Choices, headers: dict[str, str], campaign: Campaign, table: Table) -> Choices:
    """`headers` leads from the old ones to the new."""
    usual, derived = results_choices(campaign, table), []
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
        units=kept(choices.units),
        limits=kept(choices.limits),
        exclusions=choices.exclusions,
        derived=tuple(derived),
        blocks=choices.blocks,
    )
    return guess_again(table, settle(carried, kept(choices.roles)))
