"""What the user chose for the study's report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.contacts.run import Run
from core.study.chart_edits import ChartEdits

FIRST_PAGE = "first-page"
"""The key of the comment that belongs to no section."""


@dataclass(frozen=True)
class Shown:
    """What the user last chose to see in the window's charts. A choice that no longer applies is passed over."""

    response: str = ""
    """By header, as are the factors of an interaction plot and the axes of a Pareto front."""
    pair: tuple[str, ...] = ()
    axes: tuple[str, ...] = ()
    run: str = ""
    """The key of the run whose chains were shown, at this `frame`."""
    frame: int = 0

    def frame_of(self, run: Run) -> int:
        """Another run is shown at its last."""
        last = len(run.frames) - 1
        return min(max(self.frame, 0), last) if run.key == self.run else last


def pair_among(pair: Sequence[str], headers: Sequence[str]) -> tuple[int, int] | None:
    """The places of two headers, if both are still there."""
    found = [headers.index(header) for header in pair if header in headers]
    return (found[0], found[1]) if len(found) == 2 else None


@dataclass(frozen=True, eq=False)
class ReportOptions:
    title: str = ""
    author: str = ""
    charts: ChartEdits = field(default_factory=ChartEdits)
    """They hold in the window too."""
    logo: NDArray[np.uint8] | None = None
    """The bytes of an image file."""
    paper: Literal["A4", "Letter"] = "A4"
    sections: dict[str, bool] = field(default_factory=dict)
    """By key, whether a section is printed. One that is not here is left to the report."""
    comments: dict[str, str] = field(default_factory=dict)
    """Plain text, by the key of the section that it is printed in."""
    shown: Shown = field(default_factory=Shown)
