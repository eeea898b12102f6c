"""The table of results: a row for each run that has ended."""

import contextlib
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.campaigns.campaign import STATUS, Campaign
from core.campaigns.progress import Run
from core.errors import InputError
from core.tables.choices import Choices, Role
from core.tables.making import Cell, make_table
from core.tables.notation import Notation
from core.tables.roles.guessing import guess_again, settle
from core.tables.table import Kind, ReadOptions, Source, Table
from core.tables.writing import write_table

RUN, RESULTS_FILE = "run", "results.csv"


def result_columns(campaign: Campaign, runs: Sequence[Run]) -> dict[str, list[Cell]]:
    """By header. A failed run has its reason as its status, and no results."""
    ended = [run for run in runs if run.has_ended]
    columns: dict[str, list[Cell]] = {RUN: [float(run.number) for run in ended]}
    columns |= {p.header: [run.values.get(p.name, p.value) for run in ended] for p in campaign.parameters}
    columns[STATUS] = [run.status for run in ended]
    return columns | {r.header: [run.numbers.get(r.name) for run in ended] for r in campaign.results if not r.is_curve}


def results_table(columns: dict[str, list[Cell]], folder: Path) -> Table:
    """It is also written into the runs' `folder`, so that it can be reloaded like any other table.

    The rows do not wait for that: the folder may be full or gone, or Excel may have the file open.
    """
    path = folder.absolute() / RESULTS_FILE
    try:
        write_table(path, list(columns), zip(*columns.values(), strict=True), Notation(",", "."))
        source = Source(path.name, str(path), hashlib.sha256(path.read_bytes()).hexdigest())
    except (InputError, OSError):
        source = Source(path.name, str(path))
        # A reload of the older file would drop rows.
        with contextlib.suppress(OSError):
            path.unlink()
    options = ReadOptions(delimiter=",", decimal=".", header_row=1)
    return replace(make_table(path.name, columns), sources=(source,), options=options, detected=options)


def results_choices(campaign: Campaign, table: Table) -> Choices:
    """The factors are the inputs, and the results the targets."""
    headers = dict(zip(result_columns(campaign, ()), table.headers, strict=True))
    inputs = {headers[factor.header]: factor for factor in campaign.factors}
    targets = [headers[result.header] for result in campaign.results if not result.is_curve]
    roles: dict[str, Role] = {
        h: "input" if h in inputs else "target" if h in targets else "ignored" for h in table.headers
    }
    kinds: dict[str, Kind] = dict.fromkeys([*inputs, *targets], "number")
    kinds |= {header: "category" for header, p in inputs.items() if any(isinstance(v, str) for v in p.values)}
    logs = {header: p.log for header, p in inputs.items() if p.log or not p.values}
    return guess_again(table, settle(Choices(kinds=kinds, blocks=False, logs=logs), roles))
