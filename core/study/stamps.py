"""A file says which results are current, not what their fingerprints were, so a later release may compute them anew.

What knows a kind of result is imported only for a study that has one, so that the window and the commands start sooner.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from core.study.calibration_work import CalibrationWork
from core.study.codec import fingerprint
from core.study.contacts import Contacts
from core.study.experiment import Experiment
from core.study.study import Study

CURRENT = "current"

Restamp = Callable[[str, str], str]
"""From a result's stamp, and the fingerprint of what it would be made from today, to its new stamp."""


def as_stored(study: Study) -> Study:
    return _restamped(study, lambda stamp, basis: CURRENT if stamp == basis else stamp, opening=False)


def as_opened(study: Study) -> Study:
    return _restamped(study, lambda stamp, basis: basis if stamp == CURRENT else stamp, opening=True)


def _restamped(study: Study, restamp: Restamp, opening: bool) -> Study:
    experiments = {name: _experiment(each, restamp, opening) for name, each in study.experiments.items()}
    calibration = _calibration(study, restamp) if study.calibration.answer else study.calibration
    return replace(study, experiments=experiments, contacts=_contacts(study.contacts, restamp), calibration=calibration)


def _calibration(study: Study, restamp: Restamp) -> CalibrationWork:
    from core.study.calibrating import Calibrating

    return replace(study.calibration, made_from=restamp(study.calibration.made_from, Calibrating(study).basis))


def _experiment(old: Experiment, restamp: Restamp, opening: bool) -> Experiment:
    basis, screening = old.modelling.basis, old.screening
    results = {
        name: replace(each, made_from=restamp(each.made_from, basis)) for name, each in old.modelling.results.items()
    }
    kernels = {
        name: replace(each, made_from=restamp(each.made_from, basis)) for name, each in screening.kernels.items()
    }
    curves = {
        h: replace(each, made_from=restamp(each.made_from, basis)) for h, each in old.modelling.curve_results.items()
    }
    new = replace(old, modelling=replace(old.modelling, results=results, curve_results=curves))
    made_from = _optimised(new if opening else old, restamp) if screening.made_from else {}
    return replace(new, screening=replace(screening, kernels=kernels, made_from=made_from))


def _optimised(experiment: Experiment, restamp: Restamp) -> dict[str, str]:
    from core.study.optimising import Optimising, ResultName

    optimising, stamps = Optimising(experiment), experiment.screening.made_from
    return {name: restamp(stamps[name], optimising.basis(name)) for name in get_args(ResultName) if name in stamps}


def _contacts(contacts: Contacts, restamp: Restamp) -> Contacts:
    if (application := contacts.estimation.application) is None:
        return contacts
    from core.study.forces import Forces

    if (estimator := Forces(contacts).estimator) is None:
        return contacts
    stamp = restamp(application.estimator_fingerprint, fingerprint(estimator))
    application = replace(application, estimator_fingerprint=stamp)
    return replace(contacts, estimation=replace(contacts.estimation, application=application))
