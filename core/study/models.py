"""Which of a study's two sets of models a command means, and what to say before they are used."""

from typing import Literal

from core.study.modelling import Modelling
from core.study.optimising import verdicts
from core.study.study import Study

WorkspaceName = Literal["surrogate", "screening"]


def modelling_of(study: Study, workspace: WorkspaceName | None = None) -> Modelling:
    """By default the Surrogate workspace's, unless only the Screening workspace was ever fitted."""
    only_screening = study.screening.trials.results and not study.surrogate.results
    return study.screening.trials if workspace == "screening" or (only_screening and not workspace) else study.surrogate


def poor_model_warnings(modelling: Modelling) -> list[str]:
    return [verdict.accuracy for verdict in verdicts(modelling).values() if verdict.grade == "poor"]
