"""Reading a campaign's results from a run."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.campaigns.campaign import Campaign, Result
from core.campaigns.reading.failures import failure, shortened
from core.campaigns.reading.output import Output
from core.campaigns.reading.printed import number_after
from core.campaigns.running.records import Ending
from core.curves.curve import Curve
from core.errors import InputError
from core.tables.cells import LARGEST
from core.tables.table import Column, find_column
from core.wording import quoted

OK, NO_RESULT = "ok", "no result"


@dataclass(frozen=True, eq=False)
class ReadCurve(Curve):
    headers: tuple[str, str]
    """Of x and y in the run's file, with their units."""


@dataclass(frozen=True, eq=False)
class Outcome:
    status: str
    """`OK`, or why not. A run that failed has no results at all."""
    numbers: dict[str, float] = field(default_factory=dict)
    curves: dict[str, ReadCurve] = field(default_factory=dict)


def read_outcome(campaign: Campaign, folder: Path, ending: Ending) -> Outcome:
    output, outcome = Output(folder), Outcome(OK)
    try:
        if why := failure(output, ending, campaign.allow_lost_atoms):
            return Outcome(why)
    except InputError as problem:
        return Outcome(shortened(f"{NO_RESULT}: {problem}"))
    for result in campaign.results:
        try:
            value = read_result(output, result)
        except InputError as problem:
            return Outcome(shortened(f"{NO_RESULT} '{result.name}': {str(problem).rstrip('.')}"))
        if isinstance(value, ReadCurve):
            outcome.curves[result.name] = value
        else:
            outcome.numbers[result.name] = value
    return outcome


def read_result(output: Output, result: Result) -> float | ReadCurve:
    if result.after:
        for name in output.names(result.file):
            if (number := number_after(output.text(name), result.after, result.number)) is not None:
                return number
        raise InputError(f"'{result.after}' and a number are not in {result.file or 'what was printed'}")
    columns = _columns(output, result)
    if result.is_curve:
        return ReadCurve(*curve_of(*columns), (columns[0].header, columns[1].header))
    return reduced(columns[0], result)


def reduced(column: Column, result: Result) -> float:
    values = _whole(column, _numbers(column))
    if result.reduce == "last":
        return float(values[-1])
    if result.reduce == "mean":
        return float(values[-max(1, math.ceil(round(result.over * len(values), 9))) :].mean())
    return float(values.max() if result.reduce == "peak" else values.min())


def curve_of(x: Column, y: Column) -> tuple[Floats, Floats]:
    xs, ys = _numbers(x), _numbers(y)
    if (count := min(len(_whole(x, xs)), len(_whole(y, ys)))) < 2:
        raise InputError(f"'{y.header}' has only one point")
    return xs[-count:], ys[-count:]


def _numbers(column: Column) -> Floats:
    return np.where(abs(column.numbers) <= LARGEST, column.numbers, np.nan)


def _whole(column: Column, values: Floats) -> Floats:
    """A ratio may start as 0/0. A gap after that means that the run blew up, and its peak would mislead."""
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        raise InputError(f"'{column.header}' holds no numbers")
    if len(gaps := np.flatnonzero(np.isnan(values[known[0] :]))):
        raise InputError(f"'{column.header}' has no number in row {known[0] + gaps[0] + 1}")
    return values[known[0] :]


def _columns(output: Output, result: Result) -> list[Column]:
    wanted = [result.x, result.y] if result.is_curve else [result.column]
    for name in output.names(result.file):
        tables, having, problem = output.tables(name), [], None
        for table in tables:
            try:
                having.append([find_column(table, text) for text in wanted])
            except InputError as error:
                problem = error
        if having and (result.stage or 1) > len(having):
            raise InputError(f"{quoted(wanted)} has no stage {result.stage}, but only {len(having)}")
        if having:
            return having[result.stage - 1 if result.stage else -1]
        if problem:
            raise problem
    raise InputError(
        f"there is no thermo table in {result.file or 'what was printed'}. For another table, name its file"
    )
