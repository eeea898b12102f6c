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
from core.granular.sieving import ROUNDING, passing
from core.tables.cells import is_missing
from core.tables.reading.files import read_sources, source_bytes
from core.tables.reading.workbook import is_workbook, split_workbook
from core.tables.table import Column, ReadOptions, Source, Table
from core.tables.units import canonical
from core.wording import joined

MOST_SIEVES, LAST_HEADER_LINE = 200, 10
NEXT_TO_NOTHING = 0.005
"""A stream need not have gone through sieves beyond one that holds, or passes, no more than this share of it."""
GRAMS = {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "lb": 453.59237, "lbs": 453.59237, "oz": 28.349523125}
_RUNNING = re.compile(r"(?i)cum|pass|finer|undersize")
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
    options = options or ReadOptions()
    samples, notes, problems = list[Sample](), list[str](), list[str]()
    for source in sources:
        for sheet in options.sheets or _sheets_of(source) or ("",):
            try:
                table, found = _read(source, replace(options, sheets=(sheet,) if sheet else ()))
                samples += found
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


def _sheets_of(source: Source) -> tuple[str, ...]:
    data = source_bytes(source)
    return split_workbook(data, source.name, ReadOptions())[1] if is_workbook(data) else ()


def _read(source: Source, options: ReadOptions) -> tuple[Table, list[Sample]]:
    try:
        table = read_sources([source], options)
        return table, samples_in(table)
    except InputError:
        # A header of sizes passes for a row of data. Its first cell tells it from one.
        for line in range(1, LAST_HEADER_LINE + 1) if options.header_row is None else ():
            with suppress(InputError):
                table = read_sources([source], replace(options, header_row=line))
                if names.heads_labels(table.columns[0].name):
                    return table, samples_in(table)
        raise


def _analyses(run: str, samples: Sequence[Sample]) -> Analyses:
    lacking = 2 if any(sample.stream == 1 for sample in samples) else 1
    samples = [replace(each, stream=lacking) if each.stream == names.PRODUCT else each for each in samples]
    streams = [[sample for sample in samples if sample.stream == stream] for stream in range(len(STREAMS))]
    for name, found in zip(STREAMS, streams, strict=True):
        if len(found) > 1 or any(len(np.unique(each.sizes)) < len(each.sizes) for each in found):
            places = joined(dict.fromkeys(each.source for each in found))
            raise InputError(f"Its {name} has a sieve twice, in {places}. Name each run, and keep one analysis of it.")
        if not found and name != "feed":
            raise InputError(f"It has no analysis of the {name}.")
    present = _without_a_pan([_filled(found[0]) for found in streams if found])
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
    is_retained = is_mass(amounts) or not _RUNNING.search(amounts.header)
    if is_retained and STREAMS[sample.stream] == "oversize" and (is_mass(amounts) or abs(np.nansum(numbers) - 100) < 1):
        numbers = np.where((sample.sizes == 0) & np.isnan(numbers), 0, numbers)
    known = ~np.isnan(numbers)
    # Its messages then name the stream, in a word that does not also mean "passing".
    header = f"{name.replace('size', 's')}: {amounts.header}"
    cells = replace(amounts, header=header, numbers=numbers[known], spellings=(), codes=amounts.codes[:0])
    return replace(sample, sizes=sample.sizes[known], amounts=cells)


def _without_a_pan(samples: list[Sample]) -> list[Sample]:
    """Three streams together say what one could not: that bare numbers are per cents, or that the pan has the rest."""
    if any(is_mass(each.amounts) or not each.sizes.all() for each in samples):
        return samples
    numbers = [each.amounts.numbers[np.argsort(each.sizes)] for each in samples]
    if all((np.diff(each) >= 0).all() for each in numbers) and 1 < max(map(max, numbers)) <= 100:
        return [replace(each, amounts=replace(each.amounts, unit="%")) for each in samples]
    is_single = all(in_per_cent(each.amounts) and not _RUNNING.search(each.amounts.header) for each in samples)
    if not is_single or max(map(sum, numbers)) > 100 + ROUNDING:
        return samples
    pans = (np.append(each.amounts.numbers, max(100 - each.amounts.numbers.sum(), 0)) for each in samples)
    return [
        replace(each, sizes=np.append(each.sizes, 0), amounts=replace(each.amounts, numbers=with_pan))
        for each, with_pan in zip(samples, pans, strict=True)
    ]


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
