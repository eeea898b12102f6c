"""The regression that is looked at, and the one that is used. Trying terms out leaves the models as they are."""

from dataclasses import replace

from core.models.catalogue import CATALOGUE
from core.models.regression.choice import REGRESSION, RegressionChoice
from core.study.experiment import Experiment
from core.study.modelling import Modelling


def fitted_choice(modelling: Modelling, target: str) -> RegressionChoice:
    """That of the regression among the models."""
    settings = modelling.settings
    return settings.regressions.get(target) or RegressionChoice(log=settings.preprocessing.log_target)


def choice_in_view(experiment: Experiment, target: str) -> RegressionChoice:
    return experiment.screening.effects.regressions.get(target) or fitted_choice(experiment.modelling, target)


def choice_in_use(modelling: Modelling, target: str) -> RegressionChoice | None:
    """None unless the regression is the target's model, or will be once it is fitted."""
    waiting = REGRESSION in modelling.settings.chosen_models and modelling.picked.get(target)
    result = modelling.result(target)
    model = modelling.chosen(target) if result and result.benchmark.complete else waiting
    return fitted_choice(modelling, target) if model == REGRESSION else None


def using(modelling: Modelling, target: str, choice: RegressionChoice) -> Modelling:
    """With this regression as the target's model. The results stay current if they hold it already."""
    settings, result = modelling.settings, modelling.result(target)
    if choice != fitted_choice(modelling, target):
        settings = replace(settings, regressions=settings.regressions | {target: choice})
    scored = not result or any(entry.model == REGRESSION for entry in result.benchmark.entries)
    if REGRESSION not in settings.chosen_models or not scored:
        wanted = {*settings.chosen_models, REGRESSION}
        settings = replace(settings, models=tuple(name for name in CATALOGUE if name in wanted))
    return replace(modelling, settings=settings, picked=modelling.picked | {target: REGRESSION})
