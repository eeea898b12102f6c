"""What a chapter is made of. All text is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from app.plots.chart import Drawing
from core.tabulation import Tabulation

LONGEST_UNHALVED = 12


@dataclass(frozen=True)
class Heading:
    """Level 1 is a section's, and is in the contents."""

    text: str
    level: Literal[1, 2, 3] = 2


@dataclass(frozen=True)
class Paragraph:
    """A lead's first sentence is a headline. A note is small print. A warning is boxed, as is the user's comment."""

    text: str
    style: Literal["body", "lead", "note", "warning", "comment"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    cautionary: bool = False
    """Like a warning, they go to the first page if their section is not printed."""


@dataclass(frozen=True)
class KeyFigures:
    """Tiles with a large value over a small label, as (label, value), up to five in a row."""

    figures: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Facts:
    """Two columns without a header, as (name, value)."""

    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """Runs on over pages under a repeated header. Numbers align right. A table too wide for the page is split."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    bold_rows: Sequence[int] = ()
    shades: Sequence[Sequence[float | None]] = ()
    """Makes it a heat map: for each cell, from 0 (plain) to 1 (strongest), or None."""


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    caption: str = ""
    height: int | None = None
    """Of a single chart, in pixels: a page is about 660 wide and 950 high. By default, what suits the chart."""


@dataclass(frozen=True)
class OnePage:
    """A section's whole content, as a page of its own at the end. What would not fit on it is set smaller."""

    blocks: "Sequence[Block]"


Block = Heading | Paragraph | Bullets | KeyFigures | Facts | Table | Figure | OnePage


def tabulated(tabulation: Tabulation) -> Table:
    caption = f"{tabulation.title}. {tabulation.legend}".strip()
    return Table(tabulation.headers, tabulation.texts, caption, bold_rows=tuple(tabulation.bold_rows))


def in_halves(headers: Sequence[str], rows: Sequence[Sequence[str]], caption: str = "") -> Table:
    """A long, narrow table as two halves side by side."""
    if len(rows) <= LONGEST_UNHALVED:
        return Table(headers, rows, caption)
    half = -(-len(rows) // 2)
    pairs = zip_longest(rows[:half], rows[half:], fillvalue=[""] * len(headers))
    return Table((*headers, "", *headers), [(*left, "", *right) for left, right in pairs], caption)
