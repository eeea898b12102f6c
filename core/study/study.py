"""Everything that one saved file holds."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.study.contacts import Contacts
from core.study.modelling import Modelling
from core.study.screening import Screening


@dataclass(frozen=True, eq=False)
class ReportOptions:
    title: str = ""
    author: str = ""
    logo: NDArray[np.uint8] | None = None
    """The bytes of an image file."""
    paper: Literal["A4", "Letter"] = "A4"


@dataclass(frozen=True, eq=False)
class Study:
    surrogate: Modelling = field(default_factory=Modelling)
    screening: Screening = field(default_factory=Screening)
    contacts: Contacts = field(default_factory=Contacts)
    report: ReportOptions = field(default_factory=ReportOptions)
