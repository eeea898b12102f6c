"""Each run's efficiency, d50, Ep and bypass, matched with the table of runs and put into it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.experiments.sieve_table import MILLIMETRES, converted, length_unit
from core.experiments.sieves import names
from core.experiments.sieves.reading import SieveData, weighed_split
from core.granular.partition import Partition, partition
from core.numbers import counted, rounded, significant, with_unit
from core.tables.choices import Choices, Role
from core.tables.cleaning.ledger import row_list
from core.tables.editing import with_cells
from core.tables.making import make_table, rows_of
from core.tables.names import words_of
from core.tables.roles.guessing import guess_again, settle
from core.tables.table import Column, Table
from core.tabulation import Tabulation
from core.wording import labelled, quoted

RESPONSES = ("efficiency", "d50", "Ep", "bypass")
_OTHER_NAMES = {"screening efficiency": "efficiency", "cut size": "d50", "cut size d50": "d50", "cut point": "d50"}
DIGITS = 4


@dataclass(frozen=True, eq=False)
class SievedRun:
    partition: Partition
    row: int | None
    """In the table of runs, when it was matched."""
    efficiency: float

    @property
    def name(self) -> str:
        return _capital(_named([self.partition.run]))

    @property
    def values(self) -> tuple[float, ...]:
        """The `RESPONSES`, in per cent and in the sieves' unit."""
        return 100 * self.efficiency, self.partition.d50, self.partition.ep, 100 * self.partition.bypass


@dataclass(frozen=True, eq=False, kw_only=True)
class Sieving:
    data: SieveData
    aperture: float | None = None
    aperture_column: str = ""
    """Of the table of runs, if it gave each run's aperture."""
    runs: tuple[SievedRun, ...] = ()
    refused: tuple[tuple[str, str], ...] = ()
    """Runs that cannot be read or balanced, each with the reason."""
    notes: tuple[str, ...] = ()
    filled: dict[str, str] = field(default_factory=dict)
    """By response, the header that it has in the table of runs."""

    @property
    def units(self) -> tuple[str, ...]:
        return "%", self.data.unit, self.data.unit, "%"

    @property
    def is_matched(self) -> bool:
        return any(run.row is not None for run in self.runs)

    @property
    def problems(self) -> list[str]:
        """Runs with the same fault are named together."""
        runs: dict[str, list[str]] = {}
        for run, reason in self.refused:
            runs.setdefault(reason, []).append(run)
        return [f"{_capital(_named(labels))}: {reason}" for reason, labels in runs.items()]

    @property
    def headline(self) -> str:
        count = len(self.runs) + len(self.refused)
        if not self.runs:
            return "No run's sieve analyses can be balanced."
        cuts, unit = [run.partition.d50 for run in self.runs if not math.isnan(run.partition.d50)], self.data.unit
        start = f"{len(self.runs):,} of {count:,} runs balance" if self.refused else f"All {count:,} runs balance"
        if count == 1:
            start = "The streams balance"
        if not cuts:
            return f"{start}."
        lowest = f"from {significant(min(cuts))} to " if len(cuts) > 1 else ""
        return f"{start}, with a cut size d50 {lowest or 'of '}{with_unit(max(cuts), unit)}."

    @property
    def tabulation(self) -> Tabulation:
        headers = (*map(labelled, RESPONSES, self.units), "to oversize [%]", "split", "adjusted [%]")
        rows = [
            (own.run, *run.values, 100 * own.split, "weighed" if own.weighed else "estimated", 100 * own.adjustment)
            for run in self.runs
            for own in [run.partition]
        ]
        at = f"'{self.aperture_column}'" if self.aperture is None else f"{self.aperture:g} {self.data.unit}".strip()
        legend = f"Efficiency is the share of the feed below {at} that passed. " * bool(
            self.aperture or self.aperture_column
        )
        legend += "'Adjusted' is the most that the balance moved a sieve's share."
        formats = {header: "{:.1f}".format for header in headers if header.endswith("[%]")}
        return Tabulation("Balanced runs", legend, ("Run", *headers), rows, 3, formats)


def sieve_runs(data: SieveData, table: Table | None = None, aperture: float | None = None) -> Sieving:
    """Without `aperture`, which is in the sieves' unit, a column of the table may give each run's."""
    if aperture is not None and not 0 < aperture < math.inf:
        raise InputError("The aperture must be above 0.")
    rows, notes = _rows_of(table, [each.run for each in data.runs] + [run for run, _ in data.unread])
    column = _aperture_column(table) if table and aperture is None else None
    runs, refused, lacks = [], list(data.unread), dict[str, list[str]]()
    for analyses, row in zip(data.runs, rows, strict=False):
        if table and row is not None and analyses.split is None:
            cells = [(names.stream_in(each.header), rows_of(each, np.array([row]))) for each in table.columns]
            analyses = replace(analyses, split=weighed_split(cells))
        try:
            found = partition(analyses)
        except InputError as problem:
            refused.append((analyses.run, str(problem)))
            continue
        own = float(converted(column.numbers, column.unit, data.unit)[row]) if column and row is not None else aperture
        try:
            efficiency = math.nan if own is None else found.efficiency(own)
        except InputError as problem:
            efficiency = math.nan
            lacks.setdefault(f"No efficiency for {{}}. {problem}", []).append(found.run)
        if math.isnan(found.ep):
            what = "d50 or Ep" if math.isnan(found.d50) else "Ep"
            why = (
                "over 25% of even the finest size stays on"
                if math.isnan(found.d25)
                else "under 75% of any size stays on"
            )
            lacks.setdefault(f"No {what} for {{}}: {why} the screen.", []).append(found.run)
        runs.append(SievedRun(found, row, efficiency))
    notes += [text.replace("{}", _named(labels), 1) for text, labels in lacks.items()]
    if runs and aperture is None and column is None:
        notes.append("Efficiency needs the screen's aperture.")
    return Sieving(
        data=data,
        aperture=aperture,
        aperture_column=column.header if column else "",
        runs=tuple(sorted(runs, key=lambda run: _in_order(run.partition.run))),
        refused=tuple(sorted(refused, key=lambda each: _in_order(each[0]))),
        notes=(*notes, *data.notes),
    )


def _in_order(label: str) -> list[str]:
    return [part.zfill(12) for part in names.run_key(label).split("|")]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _named(labels: Sequence[str]) -> str:
    labels = [names.numbered_run(label) or label for label in labels]
    if not all(labels):
        return "the run"
    numbers = [int(label) - 1 for label in labels if label.isdecimal() and len(label) < 10]
    return f"run{'s' * (len(labels) > 1)} {row_list(numbers) if len(numbers) == len(labels) else quoted(labels)}"


def _rows_of(table: Table | None, labels: Sequence[str]) -> tuple[list[int | None], list[str]]:
    """Each label's row, and notes on what is left over on either side. The order of the rows is never trusted."""
    if table is None:
        return [None] * len(labels), []
    columns = [c for c in table.columns if names.is_run_column(c.name)] or [
        c for c in table.columns if c.kind == "text" or set(words_of(c.name)) & {"sample", "batch", "id", "no"}
    ]
    if not columns:
        return [None] * len(labels), [f"{table.name} has no column 'Run' to match the analyses with. Add one."]
    keys = [names.run_key(columns[0].text(row)) for row in range(table.row_count)]
    counts, row_of = Counter(keys), {key: row for row, key in enumerate(keys) if key}

    def match(label: str) -> int | None:
        key, numbers = names.run_key(label), re.findall(r"\d+", label)
        # A file may be called 'sieves 07'.
        if key not in row_of and re.fullmatch(r"[^\d]{4,}\d+", label):
            key = names.run_key(numbers[0])
        return row_of.get(key) if counts[key] == 1 else None

    rows = list(map(match, labels))
    taken = Counter(rows)
    rows, notes = [row if taken[row] == 1 else None for row in rows], []
    if strays := [label for label, row in zip(labels, rows, strict=True) if row is None]:
        notes.append(f"No one row of '{columns[0].header}' in {table.name} matches {_named(strays)}.")
    if waiting := [columns[0].text(row) for row in range(table.row_count) if row not in taken and keys[row]]:
        notes.append(f"There are no analyses of {_named(waiting)}.")
    return rows, notes


def _aperture_column(table: Table) -> Column | None:
    named = (c for c in table.columns if re.search(r"aperture|opening|mesh size|maschenweite", c.name.casefold()))
    return next((c for c in named if c.statistics[0] and (not c.unit or length_unit(c.unit))), None)


def with_responses(
    table: Table, choices: Choices, sieving: Sieving, before: Sieving | None = None
) -> tuple[Table, Choices, Sieving]:
    """As targets. A column that waits for one is filled, and so is one that `before` filled. No other is touched."""
    if not (matched := [run for run in sieving.runs if run.row is not None]):
        raise InputError(" ".join(["No balanced run matches a row of the table.", *sieving.notes[:1]]))
    filled, earlier = {}, before.filled if before else {}
    for place, (name, unit) in enumerate(zip(RESPONSES, sieving.units, strict=True)):
        values: Floats = np.full(table.row_count, np.nan)
        values[[run.row or 0 for run in matched]] = [run.values[place] for run in matched]
        header = earlier.get(name, "")
        if header not in table.computed:
            if np.isnan(values).all():
                continue
            table, header = _with_column_for(table, name, unit)
        values = converted(values, unit, table.column(header).unit) if length_unit(unit) else values
        cells = make_table("", {header: np.array([rounded(value, DIGITS) for value in values])}).columns[0]
        table = replace(
            with_cells(table, np.arange(table.row_count), cells),
            computed=tuple(dict.fromkeys((*table.computed, header))),
        )
        filled[name] = header
    roles: dict[str, Role] = {}
    for header in filled.values():
        count, _, low, high = table.column(header).statistics
        roles[header] = "target" if count > 1 and low < high else "ignored"
    kept: dict[str, Role] = {
        header: "input" for header in choices.inputs if choices.targets and header not in choices.doubts
    }
    choices = replace(choices, kinds=choices.kinds | dict.fromkeys(roles, "number"))
    kept |= {
        h: "target"
        for h in choices.targets
        if h in table.headers and table.column(h).filled and h not in choices.doubts
    }
    return table, guess_again(table, settle(choices, kept | roles)), replace(sieving, filled=filled)


def _with_column_for(table: Table, name: str, unit: str) -> tuple[Table, str]:
    def fits(column: Column) -> bool:
        own = " ".join(words_of(column.name))
        same_kind = column.unit in ("", unit) or {length_unit(unit), length_unit(column.unit)} <= MILLIMETRES.keys()
        return _OTHER_NAMES.get(own, own) == name.casefold() and same_kind

    alike = [column for column in table.columns if fits(column)]
    if waiting := [column for column in alike if not column.filled]:
        header = waiting[0].header
        return replace(
            table, columns=tuple(replace(c, kind="number") if c is waiting[0] else c for c in table.columns)
        ), header
    options = (name, f"sieved {name}", *(f"sieved {name} {n}" for n in range(2, len(table.columns) + 3)))
    taken = {column.name.casefold() for column in table.columns}
    free = next(option for option in options if option.casefold() not in taken)
    column = Column(labelled(free, unit), free, unit, "number", np.full(table.row_count, np.nan))
    return replace(table, columns=(*table.columns, column)), column.header


def what_was_filled(sieving: Sieving) -> str:
    return f"{counted(sum(run.row is not None for run in sieving.runs), 'run')} got {quoted(sieving.filled.values())}."
