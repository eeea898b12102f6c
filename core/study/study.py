"""Everything that one saved file holds."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.study.calibration_work import CalibrationWork
from core.study.contacts import Contacts
from core.study.experiment import Experiment, Planning, Screening
from core.study.modelling import Modelling
from core.study.report_options import ReportOptions
from core.wording import is_among, quoted

FIRST_NAME = "surrogate"
"""Of a study's first table."""
TABLE_PARTS = ("planning", "modelling", "screening")
OWN_PARTS = ("contacts", "report", "calibration")


@dataclass(frozen=True, eq=False)
class Study:
    experiments: dict[str, Experiment] = field(default_factory=lambda: {FIRST_NAME: Experiment()})
    """The named tables. There is always one at least, though it may be empty."""
    in_view: str = FIRST_NAME
    """The table that pages and commands work on."""
    contacts: Contacts = field(default_factory=Contacts)
    report: ReportOptions = field(default_factory=ReportOptions)
    calibration: CalibrationWork = field(default_factory=CalibrationWork)

    def __post_init__(self) -> None:
        if self.in_view not in self.experiments:
            raise ValueError(f"no table named {self.in_view!r}")

    @classmethod
    def of(cls, **parts: Any) -> "Study":
        return cls().with_parts(**parts)

    @property
    def experiment(self) -> Experiment:
        return self.experiments[self.in_view]

    @property
    def planning(self) -> Planning:
        return self.experiment.planning

    @property
    def modelling(self) -> Modelling:
        return self.experiment.modelling

    @property
    def screening(self) -> Screening:
        return self.experiment.screening

    @property
    def modellings(self) -> list[Modelling]:
        return [experiment.modelling for experiment in self.experiments.values()]

    @property
    def is_empty(self) -> bool:
        return all(each.is_empty for each in self.experiments.values()) and self.contacts.is_empty

    @property
    def files(self) -> list[Path]:
        """Those that its tables were read from."""
        return [path for modelling in self.modellings for path in modelling.files]

    def with_parts(self, **parts: Any) -> "Study":
        """`planning`, `modelling` and `screening` are those of the table in view. Other parts are the study's own."""
        of_table = {name: parts.pop(name) for name in TABLE_PARTS if name in parts}
        study = replace(self, **parts)
        return study.with_experiment(study.in_view, replace(study.experiment, **of_table)) if of_table else study

    def with_experiment(self, name: str, experiment: Experiment) -> "Study":
        return replace(self, experiments=self.experiments | {name: experiment})

    def with_each_modelling(self, change: Callable[[Modelling], Modelling]) -> "Study":
        changed = {name: replace(each, modelling=change(each.modelling)) for name, each in self.experiments.items()}
        return replace(self, experiments=changed)

    def viewing(self, name: str) -> "Study":
        """By the name as the user typed it."""
        found = [name] if name in self.experiments else [each for each in self.experiments if is_among(name, [each])]
        if not found:
            raise InputError(f"The study has no table named '{name}'. It has {quoted(self.experiments, 12)}.")
        return replace(self, in_view=found[0])

    def with_new_table(self, name: str) -> "Study":
        """An empty one, in view. A name that is taken gets a number."""
        names = (name, *(f"{name} {number}" for number in range(2, len(self.experiments) + 2)))
        free = next(each for each in names if not is_among(each, self.experiments))
        return replace(self.with_experiment(free, Experiment()), in_view=free)

    def with_table_renamed(self, name: str) -> "Study":
        if not (name := " ".join(name.split())) or is_among(name, self.experiments.keys() - {self.in_view}):
            raise InputError("Give the table a name that no other table of the study has.")
        renamed = {name if old == self.in_view else old: each for old, each in self.experiments.items()}
        calibration = self.calibration.with_test_renamed(self.in_view, name)
        return replace(self, experiments=renamed, in_view=name, calibration=calibration)

    def without_table(self) -> "Study":
        others = {name: each for name, each in self.experiments.items() if name != self.in_view} or Study().experiments
        return replace(self, experiments=others, in_view=next(iter(others)))
