"""From files of sieve analyses to each run's three streams."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.experiments.sieve_table import converted, in_per_cent, is_mass, settled_forms
from core.experiments.sieves import names
from core.experiments.sieves.layouts import Sample, samples_in
from core.granular.partition import STREAMS, Analyses
from core.granular.sieving import passing
from core.tables.cells import is_missing
from core.tables.reading.files import read_sources
from core.tables.table import Column, ReadOptions, Source, Table
from core.tables.units import canonical
from core.wording import joined

MOST_ROWS, MOST_SIEVES, MOST_EMPTY_LINES = 50_000, 200, 10
NEXT_TO_NOTHING = 0.005
"""A stream need not have gone through sieves beyond one that holds, or passes, no more than this share of it."""
GRAMS = {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "lb": 453.59237, "lbs": 453.59237, "oz": 28.349523125}
_FLOW = re.compile(r"(mg|g|kg|t|lbs?|oz)(/.+)?")


@dataclass(frozen=True, eq=False)
class SieveData:
    runs: tuple[Analyses, ...] = ()
    unit: str = ""
    """Of the sieves."""
    unread: tuple[tuple[str, str], ...] = ()
    """Runs that cannot be used, each with the reason."""
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def read_sieve_data(sources: Sequence[Source], options: ReadOptions | None = None) -> SieveData:
    """Every sheet of a workbook is read, unless `options` name some."""
    samples, notes, problems = list[Sample](), list[str](), list[str]()
    for source in sources:
        for table in _tables(source, options or ReadOptions(), problems):
            try:
                samples += samples_in(table)
                notes += table.notes
            except InputError as problem:
                problems.append(str(problem))
    if not samples:
        raise InputError(problems[0])
    unit = next((sample.unit for sample in samples if sample.unit), "")
    samples = [replace(each, sizes=converted(each.sizes, each.unit, unit)) for each in samples]
    by_run: dict[str, list[Sample]] = {}
    for sample in (sample for sample in samples if sample.amounts.statistics[0]):
        by_run.setdefault(names.run_key(sample.run), []).append(sample)
    # One feed may serve every run: it is then the only feed, and has no products of its own.
    feeds = [key for key, own in by_run.items() if any(sample.stream == 0 for sample in own)]
    is_common = len(feeds) == 1 < len(by_run) and len(by_run[feeds[0]]) == 1
    common = by_run.pop(feeds[0]) if is_common and not by_run[feeds[0]][0].run.isdecimal() else []
    runs, unread = [], []
    for own in by_run.values():
        try:
            runs.append(_analyses(own[0].run, [*common, *own]))
        except InputError as problem:
            unread.append((own[0].run, str(problem)))
    notes += [f"The one feed in {each.source} is taken for every run." for each in common]
    notes += [f"Not used: {problem}" for problem in problems]
    return SieveData(tuple(runs), unit, tuple(unread), tuple(dict.fromkeys(notes)), tuple(s.name for s in sources))


def merged(old: SieveData, new: SieveData) -> SieveData:
    """A run that comes again takes the place of its earlier self."""
    again = {names.run_key(run) for run in (*(each.run for each in new.runs), *dict(new.unread))}
    runs = [each for each in old.runs if names.run_key(each.run) not in again]
    unread = [each for each in old.unread if names.run_key(each[0]) not in again]
    if not (runs or unread):
        return new
    runs += [replace(each, sieves=converted(each.sieves, new.unit, old.unit)) for each in new.runs]
    files = tuple(dict.fromkeys(old.files + new.files))
    return SieveData(tuple(runs), old.unit or new.unit, (*unread, *new.unread), new.notes, files)


def _tables(source: Source, options: ReadOptions, problems: list[str]) -> Iterator[Table]:
    first = read_sources([source], replace(options, sheets=options.sheets[:1]))
    for sheet in options.sheets or first.sources[0].sheets or ("",):
        try:
            is_first = not sheet or first.detected.sheets == (sheet,)
            table = first if is_first else read_sources([source], replace(options, sheets=(sheet,)))
        except InputError as problem:
            problems.append(str(problem))
            continue
        if table.row_count > MOST_ROWS:
            raise InputError(f"{source.name} has over {MOST_ROWS:,} rows, which is too many for sieve analyses.")
        yield _with_header(table, source) if options.header_row is None else table


def _with_header(table: Table, source: Source) -> Table:
    """A header of bare sizes passes for the first row of data."""
    if not table.detected.header_row:
        above = max((line.line for line in table.skipped if line.reason == "above the table"), default=0)
        for line in range(above + 1, above + 1 + MOST_EMPTY_LINES):
            with suppress(InputError):
                return read_sources([source], replace(table.options, header_row=line))
    return table


def _analyses(run: str, samples: Sequence[Sample]) -> Analyses:
    streams = [[sample for sample in samples if sample.stream == stream] for stream in range(len(STREAMS))]
    for name, found in zip(STREAMS, streams, strict=True):
        if len(found) > 1 or any(len(np.unique(each.sizes)) < len(each.sizes) for each in found):
            places = joined(dict.fromkeys(each.source for each in found))
            raise InputError(f"Its {name} has a sieve twice, in {places}. Name each run, and keep one analysis of it.")
        if not found and name != "feed":
            raise InputError(f"It has no analysis of the {name}.")
    present = [_filled(found[0]) for found in streams if found]
    forms = settled_forms([(each.sizes, each.amounts) for each in present])
    curves = [
        passing(each.sizes, each.amounts.numbers, form, in_per_cent(each.amounts))
        for each, form in zip(present, forms, strict=True)
    ]
    sieves, cumulative = _on_common_sieves(curves)
    shares = np.diff(cumulative, prepend=0, append=1).clip(0)
    shares = np.vstack([np.full((len(STREAMS) - len(present), len(sieves) + 1), np.nan), shares])
    masses = [
        float(each.amounts.numbers.sum()) * GRAMS.get(each.amounts.unit.casefold(), 1)
        for each, form in zip(present, forms, strict=True)
        if form == "retained" and not in_per_cent(each.amounts)
    ]
    return Analyses(
        run=run,
        sieves=sieves,
        shares=shares,
        masses=tuple(masses) if len(masses) == len(STREAMS) else (),
        split=weighed_split([cell for each in present for cell in _of_streams(each)]),
    )


def _of_streams(sample: Sample) -> Iterator[tuple[int, Column]]:
    """A bare mass beside a sample is the sample's own, and says nothing of its stream."""
    for cell in (cell for cell in sample.weighed if len(cell.numbers)):
        if (named := names.stream_in(cell.header)) is not None:
            yield named, cell
        elif not is_mass(cell) or "stream" in cell.name.casefold():
            yield sample.stream, cell


def _filled(sample: Sample) -> Sample:
    """Without its empty cells. A sieve that held nothing is as good as one that was not used, but the pan is needed."""
    amounts, name = sample.amounts, STREAMS[sample.stream]
    for row in amounts.rejected.tolist() + amounts.marked_missing.tolist():
        if amounts.text(row).strip() not in ("-", "–", "—"):
            what = "missing" if is_missing(amounts.text(row)) else "not a number"
            raise InputError(f"'{amounts.text(row)}' in its {name} is {what}, in {sample.source}.")
    if len(sample.sizes) > MOST_SIEVES:
        raise InputError(f"Its {name} has over {MOST_SIEVES} sieves.")
    numbers = amounts.numbers
    is_retained = is_mass(amounts) or not re.search(r"(?i)cum|pass|finer", amounts.header)
    if is_retained and STREAMS[sample.stream] == "oversize" and (is_mass(amounts) or abs(np.nansum(numbers) - 100) < 1):
        numbers = np.where((sample.sizes == 0) & np.isnan(numbers), 0, numbers)
    known = ~np.isnan(numbers)
    # Its messages then name the stream, in a word that does not also mean "passing".
    header = f"{name.replace('size', 's')}: {amounts.header}"
    cells = replace(amounts, header=header, numbers=numbers[known], spellings=(), codes=amounts.codes[:0])
    return replace(sample, sizes=sample.sizes[known], amounts=cells)


def _on_common_sieves(curves: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The sieves at which every stream's share passing is known, and those shares (streams, sieves)."""
    sieves = np.unique(np.concatenate([sizes for sizes, _ in curves]))
    table = np.full((len(curves), len(sieves)), np.nan)
    for line, (sizes, shares) in zip(table, curves, strict=True):
        if len(sizes):
            line[sieves < sizes[0]] = 0 if shares[0] <= NEXT_TO_NOTHING else np.nan
            line[sieves > sizes[-1]] = 1 if shares[-1] >= 1 - NEXT_TO_NOTHING else np.nan
            line[np.searchsorted(sieves, sizes)] = shares
    if (known := ~np.isnan(table).any(axis=0)).sum() < 2:
        raise InputError("Its streams have fewer than two sieves in common.")
    return sieves[known], table[:, known]


def weighed_split(cells: Sequence[tuple[int | None, Column]]) -> float | None:
    """From one run's cells, each with the stream that it belongs to: two masses or flows, or the split itself."""
    flows: dict[str, dict[int, float]] = {}
    for stream, cell in cells:
        value, words = float(cell.numbers[0]), set(re.findall(r"[a-z]+", cell.name.casefold()))
        named = names.stream_in(cell.header)
        flow = _FLOW.fullmatch(canonical(cell.unit).casefold().replace("tph", "t/h"))
        if ("split" in words and named != 0) or ("yield" in words and named):
            share = value / 100 if in_per_cent(cell) or value > 1 else value
            if named and 0 < share < 1:
                return share if named == 1 else 1 - share
        elif stream is not None and flow and value > 0 and "sample" not in words:
            flows.setdefault(flow[2] or "", {})[stream] = value * GRAMS[flow[1]]
    for found in flows.values():
        if {1, 2} <= found.keys():
            return found[1] / (found[1] + found[2])
    for found in flows.values():
        if len(found) == 2 and found[0] > (product := found.get(1) or found[2]):
            return product / found[0] if 1 in found else 1 - product / found[0]
    return None
