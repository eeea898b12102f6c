"""Scores as the window, the report and the command line show them."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.benchmark.results import Benchmark, Entry, FinalModel, Part
from core.benchmark.verdict import floor_is_beaten
from core.models.catalogue import CATALOGUE
from core.numbers import difference, significant

LONGEST_UNIT_IN_A_FIGURE = 7
ERROR_DIGITS = 2
"""An error is itself known only to a tenth or so. The leaderboard has a third digit, to show its order."""
PART_HEADERS = ("Model", "Weight", "Tuned settings")
LIGHTLY_TUNED = "Lightly tuned: it was behind after a first look, so it was spared the full search."
SPREAD_TIP = "How much the score on its left varies from fold to fold (standard deviation)."
TIPS = {
    "R²": "The share of the variation that the model explains. 1 is perfect, and 0 is no better than the average.",
    "MAE": "Mean absolute error: the average size of a miss.",
    "RMSE": "Root mean squared error: like MAE, but large misses count for more.",
    "Between levels": "The RMSE when whole levels of an input are left out: what to expect between the settings run.",
    "Train": "Time to tune and fit the model once.",
    "Predict": "Time to predict 1,000 rows.",
}


@dataclass(frozen=True, eq=False)
class ScoreColumn:
    """A value, a text and a shade for each entry. Shades run from 0 to 1 for the best, or are NaN."""

    header: str
    values: Floats
    texts: list[str]
    shades: Floats
    tip: str


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    tip: str


def score_columns(benchmark: Benchmark) -> list[ScoreColumn]:
    """The numbers of the heat map."""
    entries = benchmark.entries
    columns = []
    for header, field in (("R²", "r2"), ("MAE", "mae"), ("RMSE", "rmse")):
        values = np.array([getattr(entry.score, field) for entry in entries], float)
        spreads = np.array([getattr(entry.spread, field) for entry in entries], float)
        errors = np.sqrt(np.maximum(1 - values, 0)) if field == "r2" else values
        like = max(values.max(initial=0), 0.5) if field == "r2" else _least(values)
        digits = 4 if field == "r2" and like > 0.995 else 3
        columns.append(ScoreColumn(header, values, _aligned(values, like, digits), _closeness(errors), TIPS[header]))
        columns.append(ScoreColumn("±", spreads, _aligned(spreads, like, digits), spreads * np.nan, SPREAD_TIP))
    between = np.array([entry.between_rmse for entry in entries], float)
    if not np.isnan(between).all():
        texts = _aligned(between, _least(columns[-2].values), 3)
        shades = np.minimum(_least(columns[-2].values) / (between + 1e-300), 1)
        columns.append(ScoreColumn("Between levels", between, texts, shades, TIPS["Between levels"]))
    for name, unit, times in (
        ("Train", "s", np.array([entry.train_seconds for entry in entries])),
        ("Predict", "ms", 1000 * np.array([entry.predict_seconds for entry in entries])),
    ):
        texts = [significant(time, 2) for time in times]
        columns.append(ScoreColumn(f"{name} [{unit}]", times, texts, 0.6 * _closeness(times**0.3), TIPS[name]))
    return columns


def score_rows(benchmark: Benchmark) -> tuple[list[str], list[tuple[str, ...]], list[tuple[float, ...]]]:
    """The heat map's headers, and each entry's texts and shades."""
    columns = score_columns(benchmark)
    texts, shades = (list(zip(*(getattr(each, name) for each in columns), strict=True)) for name in ("texts", "shades"))
    return [each.header for each in columns], texts, shades


def footnotes(benchmark: Benchmark) -> list[str]:
    """Why models are missing or approximated. Those with the same reason share a line."""
    models = defaultdict(list)
    for absence in benchmark.absent:
        models[f" ({absence.kind}): {absence.reason}"].append(absence.model)
    for entry in benchmark.entries:
        if entry.note:
            models[f": {entry.note}"].append(entry.model)
    return [", ".join(names) + text for text, names in models.items()]


def standing(entry: Entry, benchmark: Benchmark) -> str:
    if entry.model == benchmark.recommended:
        return "Recommended"
    if entry is benchmark.entries[0]:
        return "Lowest RMSE"
    if entry.lightly_tuned:
        return "Close, lightly tuned" if entry.tied else "Lightly tuned"
    return "Not clearly worse" if entry.tied else ""


def remark(entry: Entry) -> str:
    members = CATALOGUE[entry.model].members if entry.model in CATALOGUE else ()
    draws_on = f"It draws on {', '.join(members)}." if members else ""
    return " ".join(filter(None, (draws_on, entry.note, LIGHTLY_TUNED if entry.lightly_tuned else "")))


def key_figures(benchmark: Benchmark, final: FinalModel) -> list[KeyFigure]:
    score, unit = final.expected, final.surrogate.target.unit
    source = "latest runs" if final.latest else "test runs" if final.test else "cross-validated"

    def error(label: str, value: float, tip: str) -> KeyFigure:
        if len(unit) > LONGEST_UNIT_IN_A_FIGURE:
            return KeyFigure(f"{label} [{unit}]", significant(value, ERROR_DIGITS), tip)
        return KeyFigure(label, difference(value, unit, ERROR_DIGITS), tip)

    figures = [
        KeyFigure(f"R², {source}", f"{score.r2:.{4 if score.r2 > 0.995 else 3}f}", TIPS["R²"]),
        error("Average miss (MAE)", score.mae, TIPS["MAE"]),
        error("RMSE", score.rmse, TIPS["RMSE"]),
    ]
    if (floor := benchmark.noise_floor) is not None:
        tip = "The scatter of runs repeated at the same settings. If they are typical, no model can have a lower RMSE."
        figures.append(error("Scatter of repeats" if floor_is_beaten(floor, final) else "Noise floor", floor, tip))
    if final.test_coverage is not None:
        tip = "The share of test runs that fell inside their 90% prediction interval. It should be near 90%."
        figures.append(KeyFigure("Inside 90% interval", f"{final.test_coverage:.0%}", tip))
    return figures


def part_rows(final: FinalModel) -> list[tuple[str, str, str]]:
    """Under `PART_HEADERS`: the model, or the members of a blend, with the settings that tuning arrived at."""

    def settings(part: Part) -> str:
        texts = (
            f"{name.replace('_', ' ')} = {significant(value) if isinstance(value, float) else value}"
            for name, value in part.parameters.items()
        )
        return ", ".join(texts) or "settled by the fit itself"

    parts = sorted(final.used_parts, key=lambda part: -part.weight)
    return [(part.model, f"{part.weight:.0%}", settings(part)) for part in parts]


def formula_of(final: FinalModel) -> str:
    """Empty unless the model is one."""
    return str(final.parameters.get("formula", ""))


def _least(values: Floats) -> float:
    return float(np.nanmin(values, initial=np.inf))


def _closeness(costs: Floats) -> Floats:
    """1 for the least, and a half for one twice as large."""
    return np.where(np.isnan(costs), np.nan, (_least(costs) + 1e-300) / (costs + 1e-300))


def _aligned(values: Floats, like: float, digits: int) -> list[str]:
    """With as many decimals as `like` needs, so that the digits of a column line up."""
    if not 1e-4 <= like < 1e7:
        return [significant(value, digits) for value in values]
    decimals = max(0, digits - 1 - math.floor(math.log10(min(like, 0.999) if digits > 3 else like)))
    return [f"{value:.{decimals}f}" if abs(value) < 1e4 * like else significant(value, digits) for value in values]
