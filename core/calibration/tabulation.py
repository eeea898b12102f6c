"""A calibration and its verification laid out as tables, for the window, the command line and the report alike."""

from collections.abc import Sequence

import numpy as np

from core.calibration.results import Calibration, Match, NextRun
from core.calibration.verification import Agreement, Settings, Verification
from core.calibration.wording import as_typed, estimate_texts
from core.numbers import and_unit, as_known, counted, difference, is_per_cent, significant
from core.tables.units import split_header
from core.tabulation import Tabulation
from core.wording import labelled

DECK_DIGITS = 12
"""All that a rounded value has, without the dust of floating point."""
STANDINGS = {"too few runs": "too few runs to tell", "not run": ""}


def parameters_table(calibration: Calibration, with_ranges: bool = True) -> Tabulation:
    rows = []
    for each in calibration.parameters:
        value = (
            each.variable.categories[int(each.best)] if each.variable.categories else as_typed(each.best, DECK_DIGITS)
        )
        ends = () if each.variable.categories or each.standing == "fixed" else each.allowed
        rows.append(
            (
                each.variable.label,
                value,
                estimate_texts(each)[1],
                each.standing * (not calibration.conflict),
                " to ".join(as_typed(end, 4) for end in ends),
            )
        )
    headers = ("Parameter", "For the deck", "90% interval", "Finding", "Range searched")[: None if with_ranges else -1]
    return _filled("Parameters", "", headers, rows)


def matches_table(calibration: Calibration) -> Tabulation:
    rows = []
    for match in calibration.matches:
        if match.along:
            misfit = float(np.sqrt(np.mean((match.best - match.measured) ** 2)))
            cells = [f"curve of {counted(len(match.x), 'point')}", f"off by {_of_range(misfit, match)}", ""]
        else:
            size = float(match.high[0] - match.low[0]) / 2
            low, high = (as_known(float(ends[0]), size) for ends in (match.low, match.high))
            cells = [_lab(match), as_known(float(match.best[0]), size), f"{low} to {high}"]
        rows.append((_label(match), *cells, "at fault" * match.at_fault))
    legend = "A curve is off by its root mean square gap." * any(match.along for match in calibration.matches)
    return _filled("The match", legend, ("Result", "Measured", "Calibrated", "Nine runs in ten", "Note"), rows)


def verification_table(verification: Verification) -> Tabulation:
    if not verification.has_runs:
        return Tabulation(
            "Verification", "", ("Result", "Lab"), [(_label(a.match), _lab(a.match)) for a in verification.agreements]
        )
    rows = [
        (_label(each.match), _finding(each), _lab(each.match), f"{each.runs:,}", *_gaps(each), *_scatters(each))
        for each in verification.agreements
    ]
    gaps, scatters = ("Their mean", "Off by", "Chance allows"), ("Their scatter", "Lab's scatter")
    headers = ("Result", "Finding", "Lab", "Runs", *gaps, *scatters)
    legend = "A scatter is a standard deviation. Where the lab has no repeats, its error stands in brackets."
    if any(is_per_cent(each.match.variable.unit) for each in verification.agreements):
        legend += " Gaps and scatters of per cents are in points."
    return _filled("Verification", legend, headers, rows)


def earlier_sets_table(verifications: Sequence[Verification]) -> Tabulation:
    rows = [
        (
            _label(each.match),
            each.runs,
            _gaps(each)[0 if each.match.along is None else 1],
            _finding(each),
            set_text(v.parameters),
        )
        for v in verifications
        for each in v.agreements
        if each.runs or each.failed
    ]
    return Tabulation("Runs at earlier sets", "", ("Result", "Runs", "Their mean, or its gap", "Finding", "Set"), rows)


def set_text(settings: Settings) -> str:
    parts = ((*split_header(header), as_typed(value, DECK_DIGITS)) for header, value in settings.items())
    return ", ".join(f"{name} {and_unit(value, unit)}" for name, unit, value in parts)


def sheet_of(runs: Sequence[NextRun]) -> tuple[list[str], list[list[float | str | None]]]:
    """Headers and rows. With several tests, the first column names each run's."""
    headers = list(dict.fromkeys(header for run in runs for header in run.settings))
    several = len({run.test for run in runs}) > 1
    return ["test"] * several + headers, [[*[run.test] * several, *map(run.settings.get, headers)] for run in runs]


def _filled(title: str, legend: str, headers: Sequence[str], rows: Sequence[Sequence[str | int]]) -> Tabulation:
    """Without the columns that are empty."""
    kept = [place for place in range(len(headers)) if any(row[place] != "" for row in rows)]
    return Tabulation(title, legend, tuple(headers[at] for at in kept), [[row[at] for at in kept] for row in rows])


def _label(match: Match) -> str:
    return labelled(match.label, match.variable.unit)


def _lab(match: Match) -> str:
    if match.along:
        return "a curve"
    error = float(match.error[0])
    return f"{as_known(float(match.measured[0]), error)} ± {significant(error, 2)}"


def _of_range(size: float, match: Match) -> str:
    span = float(np.ptp(match.measured))
    return difference(size, match.variable.unit, 2) + (f" ({size / span:.1%} of its range)" if span else "")


def _gaps(each: Agreement) -> tuple[str, str, str]:
    mean = as_known(float(each.simulated.mean()), each.allowed) if each.runs and not each.match.along else ""
    return mean, as_known(each.difference, each.allowed), significant(each.allowed, 2)


def _scatters(each: Agreement) -> tuple[str, str]:
    stated = f"({significant(float(np.sqrt(np.mean(each.match.error**2))), 2)})"
    return significant(each.scatter, 2), significant(each.lab_scatter, 2) or stated


def _finding(each: Agreement) -> str:
    return ", ".join(
        filter(None, [STANDINGS.get(each.standing, each.standing), f"{each.failed} failed" * bool(each.failed)])
    )
