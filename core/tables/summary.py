"""Each column in a line: what it holds and what it is used for."""

import math
from dataclasses import dataclass
from typing import Literal

from core.numbers import counted, rounded
from core.tables.building import has_log_scale
from core.tables.cells import number_text
from core.tables.choices import Choices, Role
from core.tables.derived import with_derived
from core.tables.table import Column, Kind, Table

MOST_CATEGORIES_NAMED = 5


@dataclass(frozen=True)
class ColumnSummary:
    header: str
    name: str
    unit: str
    kind: Kind | Literal["curve"]
    role: Role
    missing: int
    mean: float
    minimum: float
    maximum: float
    categories: tuple[str, ...]
    converted: int
    rejected: int
    reason: str
    doubtful: bool
    log: bool

    @property
    def role_text(self) -> str:
        return f"{self.role}?" if self.doubtful else self.role

    @property
    def span(self) -> str:
        if len(self.categories) > MOST_CATEGORIES_NAMED:
            return counted(len(self.categories), "level")
        if math.isnan(self.mean):
            return ", ".join(self.categories)
        ends = (round(end, 0) if abs(end) >= 1000 else rounded(end, 4) for end in (self.minimum, self.maximum))
        return " to ".join(dict.fromkeys(map(number_text, ends)))


def summarise_columns(table: Table, choices: Choices) -> list[ColumnSummary]:
    return [_summary(column, choices) for column in with_derived(table, choices).columns]


def summarise_curves(table: Table, choices: Choices) -> list[ColumnSummary]:
    return [
        ColumnSummary(
            header=curve.header,
            name=curve.target.name,
            unit=curve.target.unit,
            kind="curve",
            role="target" if curve.header in choices.curve_targets else "ignored",
            missing=int((curve.counts(table.row_count) == 0).sum()),
            mean=float(curve.y.mean()) if len(curve.y) else math.nan,
            minimum=float(curve.y.min(initial=math.inf)),
            maximum=float(curve.y.max(initial=-math.inf)),
            categories=(),
            converted=0,
            rejected=0,
            reason=f"It is a curve along '{curve.along.header}' in each run.",
            doubtful=False,
            log=False,
        )
        for curve in table.curves
    ]


def _summary(column: Column, choices: Choices) -> ColumnSummary:
    header, kind = column.header, choices.kinds[column.header]
    numeric = kind == "number"
    known, mean, low, high = column.statistics
    if not numeric:
        mean = low = high = math.nan
    if kind in ("category", "text"):
        known = int((column.categories[1] >= 0).sum()) if kind == "category" else column.filled
    return ColumnSummary(
        header=header,
        name=column.name,
        unit=choices.units.get(header, column.unit),
        kind=kind,
        role=choices.roles[header],
        missing=len(column.numbers) - known,
        mean=mean,
        minimum=low,
        maximum=high,
        categories=column.categories[0] if kind == "category" else (),
        converted=len(column.converted) + len(column.marked_missing) if numeric else 0,
        rejected=len(column.rejected) if numeric else 0,
        reason=choices.reasons.get(header, ""),
        doubtful=header in choices.doubts,
        log=has_log_scale(column, choices),
    )
