"""Which of a study's two sets of models a command means."""

from typing import Literal

from core.study.modelling import Modelling
from core.study.study import Study

WorkspaceName = Literal["surrogate", "screening"]


def modelling_of(study: Study, workspace: WorkspaceName | None = None) -> Modelling:
    """By default the Surrogate workspace's, unless only the Screening workspace was ever fitted."""
    only_screening = study.screening.trials.results and not study.surrogate.results
    return study.screening.trials if workspace == "screening" or (only_screening and not workspace) else study.surrogate
