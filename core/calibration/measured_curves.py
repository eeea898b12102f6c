"""The lab's curves, from a table that was loaded or pasted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from core.arrays import Floats, Ints
from core.calibration.question import Measurement
from core.calibration.verification import key_of
from core.curves.curve import Curve
from core.errors import InputError
from core.tables.cells import category_key, fold
from core.tables.dataset import Variable
from core.tables.names import words_of
from core.tables.reading.files import read_sources
from core.tables.table import UNNAMED, Column, ReadOptions, Source, Table
from core.tables.units import canonical, split_header
from core.wording import quoted

ERROR = re.compile(r"±|σ|\+/?-|\b(sd|s\.d|std|stdev|stddev|sigma|err|errors?|uncertainty|standard deviation)\b")
REPEATS = {"sample", "specimen", "repeat", "replicate", "rep", "test", "trial", "run"}
BACK_AT_THE_START = 0.1
"""Of the range of x. A record that jumps back so near its start and rises again is another specimen."""


@dataclass(frozen=True)
class SimulatedResult:
    """What a test gives, known before it has runs."""

    variable: Variable
    along: Variable | None = None
    column: str = ""
    """What the solver's own file calls it."""

    @property
    def names(self) -> list[str]:
        return [self.variable.name, *filter(None, [split_header(self.column)[0]])]


def curves_in(
    sources: Sequence[Source], lines: Sequence[tuple[Measurement, SimulatedResult]], chosen: Measurement | None
) -> list[Measurement]:
    """The curves of the `chosen` line, and of the others under its conditions that a table names. Each is a repeat."""
    lines, found = [(line, result) for line, result in lines if result.along], list[Measurement]()
    own = next(((line, result) for line, result in lines if chosen and key_of(line) == key_of(chosen)), None)
    offered = [(m, r) for m, r in lines if not own or (m.test, m.conditions) == (own[0].test, own[0].conditions)]
    for table in (read_sources([source], ReadOptions()) for source in sources):
        named = [
            (line, result)
            for line, result in offered
            if _named(table.columns, result.names) or _numbered(table, result)
        ]
        taken = named or ([own] if own else offered)
        read = [each for line, result in taken for each in read_curves(table, result, line, [r for _, r in lines])]
        distinct = {key_of(each): each for each in read}
        # One curve must not stand for several tests, loads or results.
        if len({each.curves[0].y.tobytes() for each in distinct.values()}) < len(distinct) or not read:
            raise InputError(f"Click the line that {table.name} belongs to, and try again.")
        found += distinct.values()
    return as_repeats(found)


def as_repeats(measurements: Sequence[Measurement]) -> list[Measurement]:
    """Those of one result under the same conditions become one."""
    merged: dict[str, Measurement] = {}
    for new in measurements:
        if old := merged.get(key_of(new)):
            error = max(old.error or 0, new.error or 0) or None
            new = replace(old, values=old.values + new.values, curves=old.curves + new.curves, error=error)
        merged[key_of(new)] = new
    return list(merged.values())


def read_curves(
    table: Table, result: SimulatedResult, blank: Measurement, others: Sequence[SimulatedResult] = ()
) -> list[Measurement]:
    """`blank` with the table's curves: one measurement, or one for each of its conditions that the table lists.

    The columns are found by name, or else are x, y and perhaps a standard deviation. None of `others` can be y.
    """
    if (numbered := _numbered(table, result)) and not _named(table.columns, result.names):
        others_of = [column for column in table.columns if column not in numbered]
        singles = (replace(table, columns=(*others_of, replace(each, name=result.names[0]))) for each in numbered)
        return as_repeats([found for each in singles for found in read_curves(each, result, blank, others)])
    conditions = {h: found[0] for h in blank.conditions if (found := _named(table.columns, [split_header(h)[0]]))}
    for header, column in conditions.items():
        _check_unit(table, column, Variable(header, *split_header(header)))
    free = [column for column in table.columns if column not in conditions.values() and column.filled]
    x, y, error = _columns(table, free, result, others)
    label = next((c for c in free if c not in (x, y) and _is_label(c)), None)
    rows = np.flatnonzero(~np.isnan(x.numbers + y.numbers))
    groups: dict[tuple[float | str, ...], list[int]] = {}
    cells = [_filled_down(column) for column in conditions.values()]
    for row in rows.tolist():
        groups.setdefault(tuple(each[row] for each in cells), []).append(row)
    measurements = []
    for values, own in (groups or {(): []}).items():
        repeats = _repeats(np.array(own, int), x.numbers, label)
        if any(len(each) < 2 or not np.ptp(x.numbers[each]) for each in repeats):
            raise InputError(f"{table.name} needs two points at least of '{y.header}' against '{x.header}'.")
        errors = None if error is None else error.numbers[repeats[0]]
        if error and errors is not None and not (errors >= 0).all():
            row = repeats[0][np.argmin(errors >= 0)]
            raise InputError(f"'{error.header}' needs a number that is not below 0 in row {row + 1} of {table.name}.")
        curves = tuple(Curve(x.numbers[each], y.numbers[each]) for each in repeats)
        at = blank.conditions | dict(zip(conditions, values, strict=True))
        measurements.append(replace(blank, values=(), curves=curves, point_errors=errors, conditions=at))
    return measurements


def _columns(
    table: Table, columns: list[Column], result: SimulatedResult, others: Sequence[SimulatedResult]
) -> tuple[Column, Column, Column | None]:
    assert result.along
    xs, ys = _named(columns, [result.along.name]), _named(columns, result.names)
    if len(xs) > 1 or len(ys) > 1:
        twice = quoted(column.header for column in max(xs, ys, key=len))
        raise InputError(f"{twice} in {table.name} have one name. Keep one, or give each repeat a file of its own.")
    foreign = _named(columns, [name for other in others if other != result for name in other.names])
    numeric = [c for c in columns if c.statistics[0] and c not in (*xs, *ys) and not _is_label(c)]
    errors = [c for c in numeric if ERROR.search(c.header.lower().replace("_", " "))]
    rest = [c for c in numeric if c not in (*errors, *foreign)]
    lacking = 2 - len(xs) - len(ys)
    if lacking and len(rest) == lacking + 1 and not errors and rest[-1].header.startswith(UNNAMED):
        errors = [rest.pop()]
    if lacking and (len(rest) != lacking or (foreign and not ys)):
        raise InputError(
            f"{table.name} needs columns named '{result.along.name}' and '{result.variable.name}', or just x, y and "
            f"perhaps sd. It has {quoted(table.headers, 8)}."
        )
    x, y = (xs or [rest.pop(0)])[0], (ys or rest)[0]
    if len(errors) > 1 or foreign:
        # Among several curves, an error is that of the one which it names or follows.
        named = [c for c in errors if fold(y.name) in fold(c.header)]
        unnamed = [c for c in errors if not any(fold(other.name) in fold(c.header) for other in foreign)]
        errors = named or [c for c in unnamed if columns.index(c) == columns.index(y) + 1]
    error = errors[0] if errors else None
    for column, variable in ((x, result.along), (y, result.variable), *([(error, result.variable)] if error else [])):
        _check_unit(table, column, variable)
        if len(column.rejected):
            row = int(column.rejected[0])
            raise InputError(f"'{column.text(row)}' in row {row + 1} of {table.name} is no number. Mend or empty it.")
    return x, y, error


def _named(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    wanted = {fold(name.replace("_", " ")) for name in names}
    return [column for column in columns if column.filled and fold(column.name.replace("_", " ")) in wanted]


def _numbered(table: Table, result: SimulatedResult) -> list[Column]:
    """Repeats side by side, as 'stress 1' and 'stress 2'. 'stress 100' may be a load."""
    names = [[fold(f"{name} {number}") for name in result.names] for number in range(1, len(table.columns) + 1)]
    found = (_named(table.columns, each) for each in names)
    return [columns[0] for columns in takewhile(bool, found)]


def _is_label(column: Column) -> bool:
    words = set(words_of(column.name))
    return bool(words & REPEATS) and words <= REPEATS | {"no", "nr", "number", "id", "name", "#"}


def _check_unit(table: Table, column: Column, variable: Variable) -> None:
    given, wanted = canonical(column.unit), canonical(variable.unit)
    is_milli_for_mega = {given[:1], wanted[:1]} == {"m", "M"} and given[1:] == wanted[1:]
    if given and wanted and (given.lower() != wanted.lower() or is_milli_for_mega):
        raise InputError(
            f"'{column.name}' is in {column.unit} in {table.name}, but the simulation gives '{variable.name}' in "
            f"{variable.unit}. Convert the column."
        )


def _filled_down(column: Column) -> list[float | str]:
    """A load or a specimen is often written only in its first row."""
    cells: list[float | str] = []
    for cell in column.cells():
        cells.append(cell if cell is not None else cells[-1] if cells else "")
    return cells


def _repeats(rows: Ints, x: Floats, label: Column | None) -> list[Ints]:
    if label:
        cells = _filled_down(label)
        names = np.array([category_key(str(cells[row])) for row in rows.tolist()])
        if len(distinct := dict.fromkeys(names)) <= len(rows) / 2:
            return [rows[names == name] for name in distinct]
    along = x[rows]
    if len(rows) < 2:
        return [rows]
    near = abs(along - along[0]) <= BACK_AT_THE_START * np.ptp(along)
    starts = np.flatnonzero(near[1:] & (abs(np.diff(along)) > np.ptp(along) / 2)) + 1
    return np.split(rows, starts[starts < len(rows) - 2])
