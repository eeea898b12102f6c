"""A request with only values to match, answered by a calibration: settings drawn from its posterior."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.calibration.results import Calibration
from core.calibration.wording import headline
from core.errors import InputError
from core.optimisation.optimum import RECOMMENDED, nearest_run
from core.optimisation.problem.costs import Problem
from core.optimisation.results import Optimum, forecast
from core.optimisation.runs import measured_runs
from core.study.calibrating import Calibrating
from core.study.calibration_work import question_of
from core.study.optimising import Optimising
from core.study.study import Study
from core.workers.tasks import Runner

MOST_SETTINGS = 250


@dataclass(frozen=True, eq=False)
class Matched:
    study: Study
    """With the request, its calibration and no optimum."""
    answer: Calibration
    settings: Optimum
    """Sets that the table's models put within each tolerance and limit, the nearest to the calibrated one first."""


def match_settings(study: Study, optimising: Optimising, runner: Runner) -> Matched:
    modelling, asked = optimising.modelling, optimising.screening.request
    runs = measured_runs([modelling.dataset(target) for target in modelling.targets])
    problem = Problem(optimising.surrogates, runs, optimising.request)
    work = study.calibration.with_only(question_of(asked, study.in_view))
    study = Calibrating(study.with_parts(screening=optimising.screening, calibration=work)).answered(runner)
    answer = study.calibration.answer
    assert answer
    if answer.conflict:
        raise InputError(f"{answer.conflict} {headline(answer)}")
    sets = _as_inputs(answer, optimising)
    points = problem.space.unit(sets)
    x, kept = np.vstack([sets[0], problem.space.settings(points[1:])]), problem.breach(points) == 0
    predicted = forecast(optimising.surrogates, x[:1]).predicted[0]
    if kept.any() and not kept[0]:
        x[0] = x[kept][np.linalg.norm(points[kept] - points[0], axis=1).argmin()]
    elif ((predicted < problem.limits[0]) | (predicted > problem.limits[1])).any():
        raise InputError("No set that matches keeps the limits on the responses. Loosen one of them.")
    others = x[1:][kept[1:]]
    others = others[np.sort(np.unique(others, axis=0, return_index=True)[1])][:MOST_SETTINGS]
    proposals = forecast(optimising.surrogates, np.vstack([x[0], others]))
    best_run, allowed = nearest_run(problem, proposals.predicted)
    settings = Optimum(
        goals=problem.goals,
        proposals=proposals,
        names=(RECOMMENDED, *(f"Match {number}" for number in range(1, len(proposals)))),
        runs=runs,
        best_run=best_run,
        best_run_allowed=allowed,
        factor_ranges=np.column_stack([problem.space.low, problem.space.high]),
    )
    return Matched(study, answer, settings)


def _as_inputs(answer: Calibration, optimising: Optimising) -> Floats:
    """(1 + draws, the models' inputs), the calibrated set first. An input that is no parameter keeps one value."""
    sets = np.vstack([[each.best for each in answer.parameters], answer.samples])
    columns = {each.variable.header: values for each, values in zip(answer.parameters, sets.T, strict=True)}
    surrogate = optimising.surrogates[0]
    for variable, value in zip(surrogate.inputs, surrogate.domain.x[0], strict=True):
        if answer.fidelity and variable.header == answer.fidelity[0]:
            finest = answer.fidelity[1]
            value = variable.categories.index(finest) if isinstance(finest, str) else finest
        columns.setdefault(variable.header, np.full(len(sets), value))
    return np.column_stack([columns[variable.header] for variable in surrogate.inputs])
