"""The options of every command that reads a table."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.tables.building import with_log_scale
from core.tables.choices import Choices, Exclusion, Role
from core.tables.cleaning.findings import leak_warnings, rejection_warnings, role_questions, side_by_side_replicates
from core.tables.cleaning.typos import typo_warnings
from core.tables.derived import add_derived, with_derived
from core.tables.folding.finding import suggest_curves
from core.tables.reading.delimited import DELIMITERS
from core.tables.reading.files import read_table
from core.tables.roles.guessing import settle, with_named_roles
from core.tables.summary import summarise_columns
from core.tables.table import Kind, ReadOptions, Table, find_column, find_curve
from core.wording import quoted

DELIMITER_NAMES = {name: character for character, name in DELIMITERS.items()} | {"\\t": "\t"}
DECIMAL_NAMES = {"point": ".", ".": ".", "comma": ",", ",": ","}
REMEDIES = {"decimal mark": "--decimal point|comma", "encoding": "--encoding NAME", "header line": "--header-line N"}
"""The option for each control that the reader's messages speak of."""


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table (worked out from the file unless given)")
    group.add_argument("--sheet", nargs="+", default=[], metavar="NAME", help="the sheet, or several to append")
    group.add_argument("--append", nargs="+", default=[], type=Path, metavar="FILE", help="files with the same columns")
    group.add_argument("--delimiter", metavar="NAME", help=f"{', '.join(DELIMITERS.values())}, or one character")
    group.add_argument("--decimal", choices=DECIMAL_NAMES, metavar="point|comma", help="the decimal mark")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1251 or gb18030")
    group.add_argument("--header-line", type=int, metavar="N", help="the line of the column names, or 0 for none")
    group.add_argument("--dates", choices=("day-first", "month-first"), help="how to read 01/02/2025")
    group.add_argument("--stack", nargs="+", default=[], metavar="COL", help="replicates typed side by side")


def add_role_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns and rows (guessed unless given; COL is a header, name or position)")
    for option, text in {
        "--target": "what to predict",
        "--inputs": "what to predict it from",
        "--group": "rows with the same value stay together when models are tested",
        "--block-by": "a day, lot or operator that shifts its runs, and is no setting",
        "--ignore": "columns to leave out",
        "--category": "numbers that are only labels",
        "--number": "columns to read as numbers, whatever else they hold",
        "--log": "inputs that have a logarithmic scale; for a model, also all the targets",
        "--linear": "inputs that do not, though their values look so",
    }.items():
        group.add_argument(option, nargs="+", action="extend", default=[], metavar="COL", help=text)
    parser.set_defaults(logs_targets=bool(parser.get_default("logs_targets")))
    along = "the x of curves: a long table's column, or that in the runs' files, or a name for a wide table's"
    group.add_argument("--along", default="", metavar="COL", help=along)
    group.add_argument("--derive", action="append", default=[], metavar="NAME=FORMULA", help="add a computed column")
    group.add_argument(
        "--limits", action="append", default=[], metavar="COL=LOW:HIGH", help="a target's physical limits"
    )
    group.add_argument("--exclude-rows", nargs="+", default=[], metavar="N", help="rows from 1, such as 7 12-15")
    group.add_argument("--blocks", choices=("yes", "no"), help="whether the rows are a log in time order")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        sheets=tuple(arguments.sheet),
        delimiter=DELIMITER_NAMES.get(arguments.delimiter, arguments.delimiter),
        decimal=DECIMAL_NAMES.get(arguments.decimal),  # type: ignore[arg-type]
        encoding=arguments.encoding,
        header_row=arguments.header_line,
        day_first=arguments.dates and arguments.dates == "day-first",
        stack=tuple(arguments.stack),
        along=getattr(arguments, "along", ""),
    )


def table_from(arguments: argparse.Namespace, path: Path) -> Table:
    options = read_options(arguments)
    try:
        return read_table([Path(path), *arguments.append], options)
    except InputError as problem:
        hints = [f" ({option})" for words, option in REMEDIES.items() if words in str(problem)]
        raise InputError(f"{problem}{''.join(hints)}") from None


def choices_from(arguments: argparse.Namespace, table: Table) -> Choices:
    choices = Choices(blocks=arguments.blocks and arguments.blocks == "yes")
    for text in arguments.derive:
        header, equals, formula = text.partition("=")
        if not equals:
            raise InputError(f"Write --derive as NAME=FORMULA, not as '{text}'.")
        choices = add_derived(table, choices, header, formula)
    full = with_derived(table, choices)
    named_kinds: dict[Kind, list[str]] = {"category": arguments.category, "number": arguments.number}
    unwanted = {text: find_curve(table, text) for text in arguments.ignore}
    named_roles: dict[Role, list[str]] = {
        "group": arguments.group,
        "block": arguments.block_by,
        "ignored": [text for text in arguments.ignore if not unwanted[text]],
    }
    choices = replace(
        settle(choices, {find_column(full, text).header: role for role in named_roles for text in named_roles[role]}),
        kinds={find_column(full, text).header: kind for kind in named_kinds for text in named_kinds[kind]},
        limits=dict(_limits(full, text) for text in arguments.limits),
        exclusions=_exclusions(arguments.exclude_rows, table.row_count),
        curves={curve.header: False for curve in unwanted.values() if curve},
    )
    return _with_scales(arguments, table, with_named_roles(table, choices, arguments.target, arguments.inputs))


def _with_scales(arguments: argparse.Namespace, table: Table, choices: Choices) -> Choices:
    full = with_derived(table, choices)
    logged, linear = ([find_column(full, text).header for text in texts] for texts in (arguments.log, arguments.linear))
    if both := [header for header in logged if header in linear]:
        raise InputError(f"{quoted(both)} cannot be both --log and --linear.")
    for header in (*logged, *linear):
        if header in choices.inputs:
            choices = with_log_scale(table, choices, header, header in logged)
        elif not (header in choices.targets and header in logged and arguments.logs_targets):
            what = "neither an input nor a target" if header not in choices.targets else "not an input"
            raise InputError(f"--{'log' if header in logged else 'linear'} names '{header}', which is {what}.")
    return choices


def warnings_about(table: Table, choices: Choices) -> list[str]:
    """What the Load page would point out or ask, with the options that answer."""
    warnings = [*table.notes, *rejection_warnings(table, choices), *typo_warnings(table, choices)]
    guessed = [
        each.header for each in summarise_columns(table, choices) if each.log and each.header not in choices.logs
    ]
    if guessed:
        warnings.append(f"A log scale is used for {quoted(guessed)}, as the values suggest. --linear turns it off.")
    if replicates := side_by_side_replicates(table, choices):
        warnings.append(f"{quoted(replicates)} look like replicates of one result. If they are, use --stack.")
    if found := suggest_curves(table):
        warnings.append(f'{found.question} If so, use --along "{found.along}".')
    if questions := role_questions(choices):
        warnings += [*questions, "Answer with --target, --inputs, --ignore, --group or --block-by."]
    return warnings + leak_warnings(table, choices)


def _limits(table: Table, text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    try:
        low, high = ends.split(":")
        return (find_curve(table, name) or find_column(table, name)).header, (
            float(low or "-inf"),
            float(high or "inf"),
        )
    except ValueError:
        raise InputError(f"Write --limits as COL=LOW:HIGH, not as '{text}'. An end may be left empty.") from None


def _exclusions(words: Sequence[str], row_count: int) -> tuple[Exclusion, ...]:
    rows: set[int] = set()
    for word in filter(None, ",".join(words).split(",")):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= row_count:
            raise InputError(f"'{word}' is not a row, or a range of rows, between 1 and {row_count:,}.")
        rows.update(range(int(match[1]) - 1, int(match[2] or match[1])))
    # Why they go is not known, so the score is also given with them restored.
    return (Exclusion(tuple(sorted(rows)), "named on the command line", hard=True),) if rows else ()
