"""A force estimator on its own, saved as a study with no runs."""

from pathlib import Path

from core.contacts.estimation.results import METHOD_NAMES, EstimationChoices, Estimator, Method
from core.errors import InputError
from core.study.additions import add_to_study
from core.study.contacts import Contacts
from core.study.file import open_study
from core.study.forces import Forces
from core.study.study import Study


def save_estimator(estimator: Estimator, path: Path) -> None:
    """A study that is there keeps its other work."""
    choices = EstimationChoices(estimator.method, saved=estimator)
    add_to_study(Study(contacts=Contacts(estimation_choices=choices)), path, "estimator")


def open_estimator(path: Path, method: Method | None = None) -> Estimator:
    """From such a file, or from any study with an estimator that is up to date."""
    forces = Forces(open_study(path).contacts)
    trained = [trial.estimator for trial in map(forces.trial_of, METHOD_NAMES) if trial]
    for estimator in (forces.own_estimator, *trained):
        if estimator and method in (None, estimator.method):
            return estimator
    kind = "force" if method is None else method
    raise InputError(f"{path.name} holds no {kind} estimator that is up to date. Train one in it, and save it again.")
