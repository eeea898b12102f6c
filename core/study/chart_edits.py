"""What the user has changed in charts. A chart or an axis is known by a key made of its own words."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class LimitLine:
    value: float
    name: str = ""


@dataclass(frozen=True, kw_only=True)
class AxisEdit:
    """None leaves a thing as it is drawn. Numbers are in the axis's unit."""

    label: str | None = None
    low: float | None = None
    high: float | None = None
    log: bool | None = None
    lines: tuple[LimitLine, ...] = ()


@dataclass(frozen=True)
class ChartEdits:
    titles: dict[str, str] = field(default_factory=dict)
    """Of charts and of colour bars."""
    axes: dict[str, AxisEdit] = field(default_factory=dict)
