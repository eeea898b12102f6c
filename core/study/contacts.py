"""The force-chain workspace's part of a study. The runs are inside it, so it opens with no dump at hand."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.contacts.estimation.results import Estimation, EstimationChoices
from core.contacts.measures import Measures
from core.contacts.region import Region
from core.contacts.roses import RoseSettings
from core.contacts.run import Run
from core.contacts.viewpoint import Viewpoint
from core.errors import InputError

MOST_RUNS = 12
USUAL_PANELS = 4


@dataclass(frozen=True)
class ComparedFrame:
    """A frame to compare. `run` is its key."""

    run: str
    frame: int


@dataclass(frozen=True, eq=False)
class Remeasured:
    """A run's kept frames, measured in a region that the user chose."""

    region: Region
    measures: Measures


def through_run(run: Run) -> list[tuple[Run, int]]:
    """Evenly spaced frames from the first to the last."""
    last = len(run.frames) - 1
    return [(run, index) for index in sorted({round(last * step / (USUAL_PANELS - 1)) for step in range(USUAL_PANELS)})]


@dataclass(frozen=True)
class Contacts:
    runs: tuple[Run, ...] = ()
    rose: RoseSettings = field(default_factory=RoseSettings)
    viewpoint: Viewpoint = field(default_factory=Viewpoint)
    panels: tuple[ComparedFrame, ...] = ()
    """Empty leaves the choice to Grainfit."""
    remeasured: dict[str, Remeasured] = field(default_factory=dict)
    """By run key."""
    estimation_choices: EstimationChoices = field(default_factory=EstimationChoices)
    estimation: Estimation = field(default_factory=Estimation)

    @property
    def is_empty(self) -> bool:
        return not (self.runs or self.estimation_choices.saved)

    @property
    def compared(self) -> list[tuple[Run, int]]:
        """The chosen frames. By default: the ends of the runs that have forces, or four stages of a single run."""
        runs = {run.key: run for run in self.runs}
        if chosen := [(runs[panel.run], panel.frame) for panel in self.panels if panel.run in runs]:
            return chosen
        first, *others = [run for run in self.runs if run.has_forces] or self.runs
        if not others:
            return through_run(first)
        return [(run, run.frame_like(first, len(first.frames) - 1)) for run in (first, *others)][:USUAL_PANELS]

    def measures(self, run: Run) -> Measures:
        if run.key in self.remeasured:
            return replace(self.remeasured[run.key].measures, strain=np.array([frame.strain for frame in run.frames]))
        assert run.measures is not None
        return run.measures

    def region(self, run: Run) -> Region | None:
        return self.remeasured[run.key].region if run.key in self.remeasured else None

    def with_run(self, run: Run) -> "Contacts":
        """A run that is already here stays as it is, and a name that is taken gets a number."""
        if any(other.key == run.key for other in self.runs):
            return self
        if len(self.runs) >= MOST_RUNS:
            raise InputError(f"A study holds up to {MOST_RUNS} runs. Remove one, or start a new study.")
        return replace(self, runs=(*self.runs, replace(run, name=self._free_name(run.name))))

    def renamed(self, run: Run, name: str) -> "Contacts":
        if not name.strip() or name.strip() == run.name:
            return self
        return self.updated(replace(run, name=self._free_name(name.strip())))

    def updated(self, run: Run) -> "Contacts":
        """With this run in place of the one that has its key."""
        return replace(self, runs=tuple(run if other.key == run.key else other for other in self.runs))

    def without(self, run: Run) -> "Contacts":
        return replace(
            self,
            runs=tuple(other for other in self.runs if other is not run),
            panels=tuple(panel for panel in self.panels if panel.run != run.key),
            remeasured={key: value for key, value in self.remeasured.items() if key != run.key},
        )

    def _free_name(self, name: str) -> str:
        taken = {run.name for run in self.runs}
        names = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
        return next(one for one in names if one not in taken)
