"""A study's two sets of models: which a command means, and what is due before they are reported or used."""

from dataclasses import replace
from typing import Literal

from core.study.fitting import finish
from core.study.modelling import Modelling
from core.study.optimising import verdicts
from core.study.study import Study
from core.workers.tasks import Runner

WorkspaceName = Literal["surrogate", "screening"]


def modelling_of(study: Study, workspace: WorkspaceName | None = None) -> Modelling:
    """By default the Surrogate workspace's, unless only the Screening workspace was ever fitted."""
    only_screening = study.screening.trials.results and not study.surrogate.results
    return study.screening.trials if workspace == "screening" or (only_screening and not workspace) else study.surrogate


def modellings(study: Study) -> tuple[Modelling, Modelling]:
    return study.surrogate, study.screening.trials


def is_finished(study: Study) -> bool:
    return all(modelling.explained for modelling in modellings(study))


def finished(study: Study, runner: Runner) -> Study:
    """With every chosen model tested and explained."""
    surrogate, trials = (finish(modelling, runner) for modelling in modellings(study))
    return replace(study, surrogate=surrogate, screening=replace(study.screening, trials=trials))


def poor_model_warnings(modelling: Modelling) -> list[str]:
    return [verdict.accuracy for verdict in verdicts(modelling).values() if verdict.doubtful]
