"""Everything that one saved file holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.study.contacts import Contacts
from core.study.modelling import Modelling
from core.study.screening import Screening

WorkspaceName = Literal["surrogate", "screening"]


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

    @property
    def modellings(self) -> tuple[Modelling, Modelling]:
        return self.surrogate, self.screening.trials

    @property
    def files(self) -> list[Path]:
        """Those that its tables were read from."""
        return [path for modelling in self.modellings for path in modelling.files]

    def modelling(self, workspace: WorkspaceName | None = None) -> Modelling:
        """By default the Surrogate workspace's, unless only the Screening workspace was ever fitted."""
        only_screening = self.screening.trials.results and not self.surrogate.results
        return (
            self.screening.trials if workspace == "screening" or (only_screening and not workspace) else self.surrogate
        )
