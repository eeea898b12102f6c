"""The final model: tuned on the training rows, scored once on the test rows, then refitted to all of them."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.blocks import variance_within_blocks, with_new_block
from core.benchmark.drift import earlier_and_latest, latest_runs
from core.benchmark.extremes import nine_in_ten
from core.benchmark.folds import run_fold
from core.benchmark.margins import calibrate, noise_share, of_regression, widened
from core.benchmark.plan import Plan
from core.benchmark.ranking import with_between
from core.benchmark.results import Benchmark, Entry, FinalModel, Part, Score
from core.benchmark.scores import score
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import split_rows
from core.errors import InputError
from core.models.between_levels import gap_widths, shared_curvature
from core.models.catalogue import CATALOGUE
from core.models.domain_fitting import fit_domain
from core.models.fitting import FittedModel, Recipe, blend_weights, blended, fit
from core.models.readable import readable_parameters
from core.models.surrogate import Surrogate
from core.tables.dataset import Dataset
from core.tables.patterns import sample_rows
from core.workers.tasks import Runner, Task


def finalise(
    dataset: Dataset, settings: BenchmarkSettings, benchmark: Benchmark, model: str, runner: Runner
) -> FinalModel:
    kept = np.flatnonzero(~dataset.excluded)
    plan = Plan(dataset, replace(settings, models=(model,)), len(kept))
    runner.report(0, f"Tuning {model}")
    major = {model} | {entry.model for entry in benchmark.entries if not entry.lightly_tuned}
    recipes = {name: plan.final(name, minor=name not in major) for name in CATALOGUE[model].members or (model,)}
    tuned = _fit_all(dataset, benchmark.train, recipes, plan, runner)
    weights = blend_weights([each.held_out_errors for each in tuned.values()])
    parts = tuple(
        Part(name, float(weight), tuned[name].parameters) for name, weight in zip(tuned, weights, strict=True)
    )
    # A member with no weight is still needed if the intervals rest on its uncertainty.
    parts = tuple(part for part in parts if part.weight or tuned[part.model].uncertainty)
    trained = whole = _combined(model, parts, tuned)
    if len(benchmark.test):
        runner.report(0.6, f"Refitting {model} to all rows")
        whole = _combined(model, parts, _fit_all(dataset, kept, fixed_recipes(plan, parts), plan, runner))

    entry = _checked_between_levels(dataset, settings, benchmark.entry(model), plan, runner)
    test, coverage = None, None
    if len(checked := benchmark.test):
        predicted, low, high = runner.call(_test, dataset, benchmark, trained, entry)
        variance = runner.call(variance_within_blocks, dataset, checked, benchmark.train)
        expected = test = score(dataset.y[checked], predicted, variance)
        coverage = float(np.mean((low <= dataset.y[checked]) & (dataset.y[checked] <= high)))
    else:
        checked, predicted = benchmark.train, entry.predicted[0]
        expected = max(entry.score, benchmark.corrected or entry.score, key=lambda each: each.rmse)
    restored, latest = _restored(dataset, trained, expected), None
    # The latest runs lie in blocks of their own, whose shifts the intervals count already.
    if not whole.shifts.variance and (split := runner.call(earlier_and_latest, dataset, benchmark, entry)):
        runner.report(0.8, f"Checking {model} on the latest runs")
        earlier = _combined(model, parts, _fit_all(dataset, split[0], fixed_recipes(plan, parts), plan, runner))
        latest = latest_runs(dataset, split[1], earlier.predictor, max(expected.rmse, entry.score.rmse))
    surrogate = runner.call(_surrogate, dataset, benchmark, kept, whole, entry)
    if latest:
        expected, usual = latest.score, nine_in_ten(entry.predicted - dataset.y[benchmark.train])
        surrogate = replace(surrogate, intervals=widened(surrogate.intervals, latest.bound / (usual or np.inf)))
    return FinalModel(
        surrogate=surrogate,
        expected=expected,
        test=test,
        checked=checked,
        predicted=predicted,
        test_coverage=coverage,
        restored=restored,
        parameters=whole.parameters | readable_parameters(surrogate),
        tuning_trials=sum(recipes[name].trials for name in tuned if CATALOGUE[name].space),
        details=whole.details,
        parts=parts,
        latest=latest,
    )


def fixed_recipes(plan: Plan, parts: tuple[Part, ...]) -> dict[str, Recipe]:
    """For fitting the tuned model to other rows."""
    return {part.model: replace(plan.final(part.model), trials=1, start=part.parameters) for part in parts}


def _combined(model: str, parts: tuple[Part, ...], fits: dict[str, FittedModel]) -> FittedModel:
    if not CATALOGUE[model].members:
        return fits[model]
    return blended({part.model: fits[part.model] for part in parts}, np.array([part.weight for part in parts]))


def _fit_all(
    dataset: Dataset, rows: Ints, recipes: dict[str, Recipe], plan: Plan, runner: Runner
) -> dict[str, FittedModel]:
    longest_first = sorted(recipes.values(), key=plan.seconds, reverse=True)
    tasks = [Task(fit, (rows, recipe), recipe.model, plan.timeout(recipe)) for recipe in longest_first]
    fits = {}
    for outcome in runner.run(tasks, (dataset,)):
        if outcome.error is not None:
            raise InputError(f"{outcome.key} could not be fitted. {outcome.reason} Choose another model.")
        fits[outcome.key] = outcome.value
    return {name: fits[name] for name in recipes}


def _checked_between_levels(
    dataset: Dataset, settings: BenchmarkSettings, entry: Entry, plan: Plan, runner: Runner
) -> Entry:
    """The intervals need this check, which the leaderboard makes for the leading models only."""
    if entry.between_margin is not None or CATALOGUE[entry.model].members:
        return entry
    split = split_rows(dataset, settings)
    tasks = [Task(run_fold, (fold, plan.light(entry.model)), index) for index, fold in enumerate(split.between)]
    results = {outcome.key: outcome.value for outcome in runner.run(tasks, (dataset,)) if outcome.error is None}
    if not tasks or len(results) < len(tasks):
        return entry
    return with_between(entry, dataset, split, [results[index] for index in range(len(tasks))])


def _surrogate(dataset: Dataset, benchmark: Benchmark, rows: Ints, fitted: FittedModel, entry: Entry) -> Surrogate:
    predictor, uncertainty = fitted.predictor, fitted.uncertainty
    category_counts = np.array([len(variable.categories) for variable in dataset.inputs])
    domain = fit_domain(dataset.x[rows], category_counts, dataset.logged)
    actual = predictor.decoder.inverse(dataset.y[rows]) - fitted.shift_values(rows)
    if uncertainty:
        # A blend borrows the process's uncertainty, but need not pass through the runs as the process does.
        some = rows[sample_rows(len(rows))]
        values = predictor.form(predictor.encoder(dataset.x[some])), actual[sample_rows(len(rows))]
        uncertainty = uncertainty.with_scatter(float(np.std(np.subtract(*map(uncertainty.warps.bent_target, values)))))
    margins = calibrate(dataset, benchmark, entry, replace(fitted, uncertainty=uncertainty))
    curvature = shared_curvature(dataset.x[rows], actual)
    intervals = replace(
        margins, uncertainty=uncertainty, gap_widths=gap_widths(predictor, domain, uncertainty), curvature=curvature
    )
    if fitted.coefficients:
        intervals = of_regression(intervals, fitted)
    elif not uncertainty:
        intervals = replace(intervals, noise_share=noise_share(dataset.x[rows], actual, domain, entry.margin))
    if fitted.shifts.variance:
        usual = np.median(intervals.half_widths(predictor, domain, dataset.x[rows[sample_rows(len(rows))]])[1])
        intervals = with_new_block(intervals, fitted, float(usual))
    return Surrogate(
        model=entry.model,
        inputs=dataset.inputs,
        target=dataset.target,
        predictor=predictor,
        intervals=intervals,
        domain=domain,
    )


def _test(dataset: Dataset, benchmark: Benchmark, trained: FittedModel, entry: Entry) -> tuple[Floats, Floats, Floats]:
    """The test runs lie in blocks that the model has seen."""
    surrogate, decoder = _surrogate(dataset, benchmark, benchmark.train, trained, entry), trained.predictor.decoder
    intervals = replace(surrogate.intervals, block_width=0.0)
    value, width = intervals.half_widths(trained.predictor, surrogate.domain, dataset.x[benchmark.test])
    value = value + trained.shift_values(benchmark.test)
    return decoder(value), decoder(value - width), decoder(value + width)


def _restored(dataset: Dataset, trained: FittedModel, expected: Score) -> Score | None:
    """The hard rows count by their share of the whole table, on whichever side of the split they fell."""
    if not dataset.hard.any():
        return None
    errors = trained.in_own_blocks(dataset, np.flatnonzero(dataset.hard)) - dataset.y[dataset.hard]
    rows = ~dataset.excluded | dataset.hard
    share = dataset.hard.sum() / rows.sum()
    mse = (1 - share) * expected.rmse**2 + share * np.mean(errors**2)
    mae = (1 - share) * expected.mae + share * np.mean(abs(errors))
    # On the variance that `expected` was scored against, so that the two can be compared.
    r2 = 1 - (1 - expected.r2) * mse / expected.rmse**2 if expected.rmse else 1 - mse / dataset.y[rows].var()
    return Score(float(r2), float(mae), float(np.sqrt(mse)))
