"""Finding the samples in a table of sieve analyses, however it is laid out.

The sizes run down a column or along the header. A sample's run and stream may stand in a column, in its header, or in
the name of its sheet, a title above it, or the name of its file.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.experiments.sieve_table import is_mass, length_unit, size_in, sizes_in_one_unit
from core.experiments.sieves import names
from core.tables.making import joined, rows_of
from core.tables.table import Column, Table
from core.tables.units import split_header
from core.wording import labelled

FEWEST_CLASSES, MOST_ROWS = 3, 50_000
_AMOUNT = re.compile(
    r"mass|weight|wt|retain|pass|cum|finer|size|%|percent|amount|value|share|gewicht|rückst|durchg|poids|peso|масс|质量"
)
_FORM = r"\bcum\w*\.?|\bpassing\b|\bretained\b|\bret\b\.?|\bfiner\b|%|\bpercent\b"
_NO_AMOUNT = re.compile(r"\b(?:tare|gross|empty|rate|flow|total|split|yield|partition|recovery)\b|/h|tph")


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    run: str
    """Empty if nothing names it."""
    stream: int
    sizes: Floats
    """(classes,): the sieve that each lies on, and 0 for the pan."""
    unit: str
    amounts: Column
    """Under a header that says their form, if anything did, and does not name the stream."""
    source: str
    weighed: tuple[Column, ...] = ()
    """Other columns' cells in its first row, for those that hold one number throughout the sample."""


def samples_in(table: Table) -> list[Sample]:
    """Of one file or sheet."""
    if table.row_count > MOST_ROWS:
        raise InputError(f"{table.name} has over {MOST_ROWS:,} rows, which is too many for sieve analyses.")
    sheets = table.detected.sheets
    titles = [line.text for line in table.skipped if line.line < (table.detected.header_row or 0)]
    stem = Path(table.sources[0].name).stem if table.sources[0].path else ""
    numbered = filter(None, map(names.numbered_run, (*sheets, *titles, stem)))
    is_one_of_many = len(table.sources[0].sheets) > 1
    run = next(numbered, "") or next(filter(None, map(names.run_in, (*sheets * is_one_of_many, stem))), "")
    stream = next((s for s in map(names.only_stream_in, (*sheets, *titles, stem)) if s is not None), None)
    place = _Place(table, f"{table.name} (sheet '{sheets[0]}')" if is_one_of_many else table.name, run, stream)
    samples = list(_across(place)) or list(_down(place, " ".join(titles)))
    if not samples:
        raise InputError(
            f"{place.name} does not say which analysis is the feed, the oversize or the undersize. "
            "Put those words in its headers, in a column, or in the names of the sheets or files."
        )
    return samples


class _Place:
    """A table, with each row's run and stream as far as its columns or its names tell."""

    def __init__(self, table: Table, name: str, run: str, stream: int | None) -> None:
        self.table, self.name, self.stream = table, name, stream
        run_column = next((c for c in table.columns if names.is_run_column(c.name) and c.filled), None)
        stream_column = next((c for c in table.columns if _names_streams(c)), None)
        if run_column is None:
            labels = (
                c for c in table.columns if re.match(r"(?i)(?:sample|batch|lot|id|probe)\W*(?:id|no|name)?\W*$", c.name)
            )
            run_column = next(labels, None)
        self.keys = run_column, stream_column
        self.runs, self.streams = [run] * table.row_count, list[int | None]([None] * table.row_count)
        if stream_column:
            cells = _filled_down(stream_column)
            self.streams = [names.sample_in(text, whole_cell=True) for text in cells]
            self.runs = [names.numbered_run(text) or run for text in cells]
        if run_column and run_column is stream_column:
            self.runs = [names.run_in(text) or run for text in _filled_down(run_column)]
        elif run_column:
            self.runs = _filled_down(run_column)
        self.others = [column for column in table.columns if column not in self.keys]

    def groups(self) -> list[tuple[str, int | None, Ints]]:
        rows: dict[tuple[str, int | None], list[int]] = {}
        for row, key in enumerate(zip(self.runs, self.streams, strict=True)):
            # A column of streams may have others too, such as middlings.
            if self.keys[1] is None or key[1] is not None:
                rows.setdefault(key, []).append(row)
        return [(run, stream, np.array(found)) for (run, stream), found in rows.items()]


def _names_streams(column: Column) -> bool:
    named = np.array([names.stream_in(text, whole_cell=True) is not None for text in column.spellings], bool)
    return bool(named[column.codes[column.codes >= 0]].sum() > column.filled / 2)


def _filled_down(column: Column) -> list[str]:
    """A run or a stream is often written once, beside its first sieve."""
    cells = [""]
    for row in range(len(column.numbers)):
        cells.append(column.text(row).strip() or cells[-1])
    return cells[1:]


def _first(*streams: int | None) -> int | None:
    return next((stream for stream in streams if stream is not None), None)


def _across(place: _Place) -> Iterator[Sample]:
    """A column a sieve."""
    by_stream: dict[int | None, list[tuple[Column, tuple[float, str], str]]] = {}
    for column in place.others:
        text = names.without_stream(column.header)
        words = " ".join(re.findall(_FORM, text))
        if not names.numbered_run(text) and (size := size_in(re.sub(_FORM, " ", text))):
            by_stream.setdefault(names.stream_in(column.header), []).append((column, size, words))
    titles = " ".join(line.text for line in place.table.skipped if line.line < (place.table.detected.header_row or 0))
    for own, found in by_stream.items():
        columns, written, forms = zip(*found, strict=True)
        if len(set(written)) < FEWEST_CLASSES:
            continue
        (sizes, unit), rest = sizes_in_one_unit(written), [c for c in place.others if c not in columns]
        header = max(forms, key=len) or " ".join(re.findall(_FORM, titles.casefold()))
        amount_unit = next((c.unit for c in columns if is_mass(c) or c.unit == "%"), "")
        for run, stream, rows in place.groups():
            for row in rows[:, None] if (stream := _first(stream, own, place.stream)) is not None else ():
                cells = joined([rows_of(column, row) for column in columns])
                amounts = replace(cells, header=labelled(header or "amount", amount_unit), unit=amount_unit)
                assert stream is not None
                weighed = tuple(rows_of(column, row) for column in rest)
                yield Sample(
                    run=run, stream=stream, sizes=sizes, unit=unit, amounts=amounts, source=place.name, weighed=weighed
                )


def _down(place: _Place, titles: str) -> Iterator[Sample]:
    """A row a sieve."""
    column, sizes, unit = _size_column(place)
    groups = _blocks(place, sizes)
    candidates = [c for c in place.others if c is not column and c.statistics[0] and not _is_size(c)]
    constant = [c for c in candidates if all(len(np.unique(_known(c, rows))) <= 1 for *_, rows in groups)]
    candidates = [c for c in candidates if c not in constant and not _NO_AMOUNT.search(c.header.casefold())]
    # Of several columns for one sample, masses say most, and a running total says least.
    candidates.sort(key=lambda c: (not is_mass(c), not _AMOUNT.search(c.header.casefold()), "cum" in c.header.lower()))
    headed = {names.stream_in(c.header) for c in candidates} - {None}
    for run, in_column, rows in groups:
        taken, rows = set[tuple[str, int]](), rows[~np.isnan(sizes[rows])]
        for each in candidates:
            # Where the stream is known, 'undersize' in a header means what passes the sieve.
            known = _first(in_column, place.stream if len(headed) < 2 else None)
            if (stream := _first(known, names.sample_in(each.header))) is None:
                continue
            header = each.header if known is not None else names.without_stream(each.header)
            own = names.numbered_run(header) or "".join(re.findall(r"^\W*(\d+)\W*$", split_header(header.strip())[0]))
            if not re.search(_FORM, header.casefold()) and not is_mass(each):
                header = " ".join([header, *re.findall(_FORM, titles.casefold())])
            if (own, stream) in taken and "#" not in each.header:
                continue
            taken.add((own, stream))
            yield Sample(
                run=own or run,
                stream=stream,
                sizes=sizes[rows],
                unit=unit,
                amounts=replace(rows_of(each, rows), header=" ".join(header.split()) or "amount"),
                source=place.name,
                weighed=tuple(rows_of(c, rows[~np.isnan(c.numbers[rows])][:1]) for c in constant),
            )


def _known(column: Column, rows: Ints) -> Floats:
    return column.numbers[rows][~np.isnan(column.numbers[rows])]


def _is_size(column: Column) -> bool:
    holds_amounts = re.search(r"(?i)%|mass|weight|wt|retain|pass", column.header) and not length_unit(column.unit)
    if is_mass(column) or holds_amounts or names.stream_in(column.header) is not None:
        return False
    return bool(names.SIZE_COLUMN.search(column.header.casefold()) or length_unit(column.unit))


def _size_column(place: _Place) -> tuple[Column, Floats, str]:
    """Of several, such as a class's two ends and its middle, the lower end. NaN marks a row that is no sieve."""
    found = []
    for column in [c for c in place.others if _is_size(c)] or place.others[:1]:
        if "mesh" in column.header.casefold() and not length_unit(column.unit):
            continue
        written = [size_in(column.text(row), column.numbers[row], column.unit) for row in range(place.table.row_count)]
        sizes, unit = sizes_in_one_unit([size or (np.nan, "") for size in written])
        if len(distinct := np.unique(sizes[sizes > 0])) >= FEWEST_CLASSES - 1:
            found.append(((not unit, float(distinct[-1]) if len(distinct) else 0), column, sizes, unit, written))
    if not found:
        raise InputError(f"{place.name} has no column of sieve sizes. Give them as lengths, with 'pan' for the pan.")
    _, column, sizes, unit, written = min(found, key=lambda each: each[0])
    for row in (row for row, size in enumerate(written) if size is None):
        has_amount = any(not np.isnan(c.numbers[row]) for c in place.others if c is not column)
        if has_amount and not re.search(r"(?i)total|sum|loss|mass|weight", column.text(row)):
            what = f"'{column.text(row)}' is no sieve size" if column.text(row) else "the sieve size is missing"
            raise InputError(f"In row {row + 1} of {place.name}, {what}. Give a length, or 'pan'.")
    return column, sizes, unit


def _blocks(place: _Place, sizes: Floats) -> Sequence[tuple[str, int | None, Ints]]:
    """Runs or streams that stand under each other, each below its title, have the same sieves over again."""
    groups, table, rows = place.groups(), place.table, np.flatnonzero(~np.isnan(sizes))
    starts = sizes[rows] == sizes[rows[0]]
    texts = [line.text for line in table.skipped]
    texts += [table.columns[0].text(row) for row in np.flatnonzero(np.isnan(sizes)).tolist()]
    run, titles = groups[0][0], []
    for text in texts:
        run, stream = names.numbered_run(text) or run, names.only_stream_in(text)
        titles += [(run, stream)] if names.numbered_run(text) or stream is not None else []
    titles = list(dict.fromkeys([title for title in titles if title[1] is not None] or titles))
    if len(groups) > 1 or not 1 < starts.sum() == len(titles):
        return groups
    return [(*title, rows[np.cumsum(starts) == number]) for number, title in enumerate(titles, 1)]
