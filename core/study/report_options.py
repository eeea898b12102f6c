"""What the user chose for the study's report."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.study.chart_edits import ChartEdits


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
