"""A study's tables as calibration sees them. No model need have been fitted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from core.arrays import Floats
from core.calibration.measured_curves import SimulatedResult
from core.calibration.simulated import Output, SimulatedTest
from core.campaigns.campaign import Campaign, Parameter, value_text
from core.campaigns.progress import Run
from core.campaigns.table import RUN
from core.curves.curve import Curve
from core.errors import InputError
from core.experiments.described import with_planned_limits
from core.levels import MOST_LEVELS
from core.optimisation.request import Bound, Request
from core.study.experiment import Experiment
from core.study.solver_runs import takes_runs
from core.tables.building import input_values, variable_of
from core.tables.choices import Choices, Role
from core.tables.cleaning.typos import find_typos
from core.tables.dataset import Variable
from core.tables.derived import translate, with_derived
from core.tables.names import words_of
from core.tables.outcomes import failed_rows
from core.tables.table import Table
from core.tables.units import split_header

MADE_UP_RUNS = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class Outline:
    """What a test is given and what it gives. It is quick to make, and a campaign has one before it has runs."""

    name: str
    inputs: tuple[Variable, ...]
    results: tuple[SimulatedResult, ...]
    ranges: dict[str, tuple[float, float]]
    """By header, of the inputs that are numbers: the plan's, or else the runs'."""
    levels: dict[str, tuple[float | str, ...]]
    """By header, of the inputs that have only a few."""
    campaign: Campaign | None
    """If it can make more runs."""

    def result(self, header: str) -> SimulatedResult | None:
        return next((each for each in self.results if each.variable.header == header), None)

    @property
    def without_runs(self) -> SimulatedTest:
        """With made-up settings all over its ranges: enough to tell its fidelity, and to check a question."""
        random, columns = np.random.default_rng(0), []
        for each in self.inputs:
            levels = range(len(each.categories)) or self.levels.get(each.header)
            values = levels or np.linspace(*self.ranges[each.header], MADE_UP_RUNS)
            columns.append(random.permutation(np.resize(np.array(values, float), MADE_UP_RUNS)))
        output = Output(variable=self.results[0].variable, x=np.column_stack(columns))
        return SimulatedTest(name=self.name, inputs=self.inputs, outputs=(output,))


def with_results(experiment: Experiment, headers: Collection[str]) -> Experiment:
    """These columns count as results, even those that the models were told to ignore."""
    modelling, choices = experiment.modelling, experiment.modelling.choices
    numbers = [h for h in headers if choices.roles.get(h) == "ignored" and choices.kinds[h] == "number"]
    curves = [header for header in headers if choices.curves.get(header) is False]
    if not (numbers or curves):
        return experiment
    roles: dict[str, Role] = dict.fromkeys(numbers, "target")
    choices = replace(choices, roles=choices.roles | roles, curves=choices.curves | dict.fromkeys(curves, True))
    return replace(experiment, modelling=replace(modelling, choices=choices))


@lru_cache(maxsize=8)
def outline_of(name: str, experiment: Experiment) -> Outline | None:
    """None for a table that lacks inputs or results."""
    modelling, campaign = experiment.modelling, _campaign(experiment)
    inputs: list[Variable] = []
    results: dict[str, SimulatedResult] = {}
    ranges: dict[str, tuple[float, float]] = {}
    levels: dict[str, tuple[float | str, ...]] = {}
    if table := modelling.table:
        choices = _choices(experiment)
        full = with_derived(table, choices)
        for column in (full.column(header) for header in choices.inputs if not _follows(header, table, choices)):
            inputs.append(variable := variable_of(column, choices))
            levels[variable.header] = variable.categories or tuple(
                np.unique(column.numbers[~np.isnan(column.numbers)]).tolist()
            )
            ranges |= {} if variable.categories else {variable.header: column.statistics[2:]}
        results |= {each.header: SimulatedResult(each) for each in modelling.responses}
        results |= {h: SimulatedResult(table.curve(h).target, table.curve(h).along) for h in modelling.curve_targets}
        for bound in _planned(experiment).planned_bounds:
            ranges |= (
                {bound.factor: (bound.low, bound.high)} if bound.low is not None and bound.high is not None else {}
            )
    if campaign:
        inputs = list(map(_variable, campaign.factors))
        levels = {factor.header: factor.values for factor in campaign.factors}
        ranges = {b.factor: (b.low, b.high) for b in _bounds(campaign) if b.low is not None and b.high is not None}
        in_table = {*table.headers, *(curve.header for curve in table.curves)} if table else set()
        for each in campaign.results:
            along = Variable(each.x, *split_header(each.x)) if each.is_curve else None
            if each.header in results or each.header not in in_table:
                known = results.get(each.header) or SimulatedResult(Variable(each.header, each.name, each.unit), along)
                results[each.header] = replace(known, column=each.y)
    if not (inputs and results):
        return None
    few = {header: values for header, values in levels.items() if 0 < len(values) <= MOST_LEVELS}
    return Outline(
        name=name, inputs=tuple(inputs), results=tuple(results.values()), ranges=ranges, levels=few, campaign=campaign
    )


def simulated_test(name: str, experiment: Experiment, runs: Sequence[Run] = ()) -> SimulatedTest:
    """`runs` are the campaign's as they stand: they tell what is still going, and what a run costs."""
    modelling, campaign, choices = experiment.modelling, _campaign(experiment), _choices(experiment)
    if not (table := modelling.table):
        raise InputError(f"'{name}' has no simulated runs yet.")
    full, rows = with_derived(table, choices), np.flatnonzero(~choices.excluded(table.row_count))
    if not len(rows):
        raise InputError(f"Every run of '{name}' is excluded. Restore some on Surrogate's Clean step.")
    inputs, x, _ = input_values(table, choices, (*choices.targets, *choices.curve_targets)[0], rows)
    for variable, values in zip(inputs, x.T, strict=True):
        if not (variable.categories or campaign):
            values[find_typos(values, true=variable.true_values)] = np.nan
    complete, failed = ~np.isnan(x).any(axis=1), failed_rows(table, choices)[rows]
    outputs, ended = [], failed.copy()
    for variable in modelling.responses:
        values = full.column(variable.header).numbers[rows]
        ended |= (has := complete & ~failed & ~np.isnan(values))
        outputs.append(Output(variable=variable, x=x[has], values=values[has]))
    for found in map(modelling.curve_runs, modelling.curve_targets):
        ended |= (has := complete & np.isin(rows, found.rows))
        curves = tuple(compress(found.curves, np.isin(found.rows, rows[has])))
        outputs.append(Output(variable=found.target, x=x[has], along=found.along, curves=curves))
    going, timed = x[complete & ~ended], None
    if campaign:
        going = np.vstack([going, _settings([run for run in runs if not run.has_ended], campaign, inputs)[0]])
        done = [run for run in runs if run.state == "ok" and run.seconds]
        settings, known = _settings(done, campaign, inputs)
        timed = (settings, np.array([done[line].seconds for line in known], float)) if known else None
    return SimulatedTest(
        name=name,
        inputs=inputs,
        outputs=tuple(outputs),
        failed=x[complete & failed],
        going=going,
        planned_bounds=_bounds(campaign) if campaign else _planned(experiment).planned_bounds,
        planned_constraints=_planned(experiment).planned_constraints,
        timed=timed,
        can_run=campaign is not None,
    )


def simulated_values(experiment: Experiment, header: str) -> tuple[Floats, list[Curve]]:
    """One result of the runs that are not excluded, quickly: its numbers, or else its curves."""
    table, choices = experiment.modelling.table, experiment.modelling.choices
    rows = np.flatnonzero(~choices.excluded(table.row_count)) if table else np.arange(0)
    if table and header in choices.curves:
        points = map(table.curve(header).points, rows.tolist())
        return np.empty(0), [Curve(x, y) for x, y in points if len(x)]
    values = (
        with_derived(table, choices).column(header).numbers[rows] if table and header in choices.roles else np.empty(0)
    )
    return values[~np.isnan(values)], []


def _campaign(experiment: Experiment) -> Campaign | None:
    solving = experiment.planning.solving
    return solving.campaign if solving and takes_runs(experiment) else None


def _choices(experiment: Experiment) -> Choices:
    """A campaign's factors are its inputs, whatever the models were given. No seed or run number is one."""
    choices, campaign = experiment.modelling.choices, _campaign(experiment)
    wanted = [factor.header for factor in campaign.factors] if campaign else filter(_is_a_setting, choices.inputs)
    roles: dict[str, Role] = dict.fromkeys(choices.inputs, "ignored")
    roles |= {header: "input" for header in wanted if header in choices.roles}
    return replace(choices, roles=choices.roles | roles)


def _is_a_setting(header: str) -> bool:
    words = [word.rstrip("0123456789") for word in words_of(header)]
    return not (words[-1:] == ["seed"] or words in ([RUN], ["block"]))


def _follows(header: str, table: Table, choices: Choices) -> bool:
    """It is computed from other inputs."""
    formulae = (each.formula for each in choices.derived if each.header == header)
    return any(set(translate(formula, table)[1]) <= set(choices.inputs) for formula in formulae)


def _planned(experiment: Experiment) -> Request:
    return with_planned_limits(Request(), experiment.planning.design, experiment.modelling.choices)


def _variable(factor: Parameter) -> Variable:
    words = tuple(map(value_text, factor.values)) if any(isinstance(each, str) for each in factor.values) else ()
    return Variable(factor.header, factor.name, factor.unit, words, log=factor.log)


def _bounds(campaign: Campaign) -> tuple[Bound, ...]:
    bounds = []
    for factor in (factor for factor in campaign.factors if not _variable(factor).categories):
        listed = tuple(sorted(map(float, factor.values)))
        low, high = (listed[0], listed[-1]) if listed else (factor.low, factor.high)
        bounds.append(Bound(factor.header, low, high, values=listed))
    return tuple(bounds)


def _settings(runs: Sequence[Run], campaign: Campaign, inputs: Sequence[Variable]) -> tuple[Floats, list[int]]:
    """(runs, inputs), and which runs those are: not one with a category that no row has yet."""
    names, rows = {factor.header: factor.name for factor in campaign.factors}, {}
    for line, run in enumerate(runs):
        pairs = [(variable, run.values[names[variable.header]]) for variable in inputs]
        if all(value_text(value) in each.categories for each, value in pairs if each.categories):
            rows[line] = [each.categories.index(value_text(v)) if each.categories else v for each, v in pairs]
    return np.array(list(rows.values()), float).reshape(len(rows), len(inputs)), list(rows)
