"""`grainfit inspect`: how a table is read, and what each column would be used for."""

import argparse
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from app.cli.console import Output, TextTable
from app.cli.table_options import add_role_arguments, add_table_arguments, choices_from, table_from, warnings_about
from core.errors import InputError
from core.numbers import counted, significant
from core.tables.building import build_dataset
from core.tables.cleaning.ledger import changed_cells, describe_reading
from core.tables.summary import summarise_columns

CELLS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("--cells", action="store_true", help="list every converted or rejected cell and skipped line")
    add_table_arguments(parser)
    add_role_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    table = table_from(arguments, arguments.table)
    choices = choices_from(arguments, table)
    columns, warnings, targets = summarise_columns(table, choices), warnings_about(table, choices), []
    for target in choices.targets:
        try:
            dataset = build_dataset(table, choices, target)
        except InputError as problem:
            warnings.append(str(problem))
            continue
        groups = int(dataset.groups.max()) + 1
        targets.append(
            {"name": dataset.target.name, "rows": len(dataset.y), "groups": groups, "limits": dataset.limits}
        )
        warnings += [dataset.grouping] if dataset.grouping and dataset.grouping not in warnings else []
    for curve in table.curves:
        runs = int((curve.counts(table.row_count) > 0).sum())
        role = "a target" if choices.curves[curve.header] else "ignored"
        warnings.append(f"'{curve.header}' is a curve in {counted(runs, 'run')}, and is {role}.")
        targets += [{"name": curve.target.name, "rows": runs, "along": curve.along.name}] * choices.curves[curve.header]
    cells = list(islice(changed_cells(table, choices), None if arguments.cells else CELLS_SHOWN))
    rows = [
        [str(position), c.name, c.unit, c.kind, c.role_text, f"{c.missing:,}", significant(c.mean, 4), c.reason]
        for position, c in enumerate(columns, start=1)
    ]
    text: list[str | TextTable] = [
        f"{table.name}: {counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}.",
        describe_reading(table),
        TextTable(["", "Column", "Unit", "Kind", "Role", "Missing", "Mean", "Why"], rows),
        *warnings,
    ]
    if arguments.cells:
        text += [f"Row {cell.row}, '{cell.column}': '{cell.text}' was taken as {cell.outcome}." for cell in cells]
        text += [f"Line {line.line} was skipped ({line.reason}): {line.text}" for line in table.skipped]
    elif cells or table.skipped:
        text.append("--cells lists the converted and rejected cells and the skipped lines.")
    data = {
        "rows": table.row_count,
        "columns": [asdict(column) for column in columns],
        "targets": targets,
        "warnings": warnings,
        "read_as": asdict(table.detected),
        "cells": [asdict(cell) for cell in cells],
        "hidden_rows": [row + 1 for row in table.hidden_rows],
        "skipped_lines": [asdict(line) for line in table.skipped],
    }
    return Output(data, text)
