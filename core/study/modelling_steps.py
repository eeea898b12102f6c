"""The steps from a table to explained models. Each does only what is still missing, for every target.

Every progress report carries the `Modelling` so far, so that a cancelled step keeps what it finished.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.learning import learning_curve
from core.benchmark.plan import estimate_seconds
from core.benchmark.results import Benchmark
from core.benchmark.shapley import shapley_values
from core.benchmark.sobol import sobol_indices
from core.benchmark.splits import split_rows
from core.curves.scoring import fit_curves
from core.curves.verdict import HARD_ROWS
from core.errors import InputError
from core.software import software
from core.study.modelling import Evaluation, Modelling, TargetResult
from core.study.refits import EarlierModel, across_shift
from core.study.study import Study
from core.study.watching import earlier_model
from core.tables.cleaning.typos import typo_warnings
from core.tables.dataset import Dataset
from core.workers.tasks import Progress, Runner, Task

Step = Callable[[Modelling, Runner], Modelling]


@dataclass(frozen=True)
class Outlook:
    """What comparing the models will involve. The rows are those of the first target."""

    seconds: float
    ranking_rows: int
    test_rows: int
    repeats: int
    folds: int


def checked_datasets(modelling: Modelling) -> dict[str, Dataset]:
    """Each target's dataset. Whatever would stop one of them is raised here, before any time is spent on the others."""
    if not (modelling.targets or modelling.curve_targets):
        raise InputError("No column is the target. Choose the column to predict.")
    if modelling.targets and not modelling.settings.chosen_models:
        raise InputError("No model is ticked. Tick at least one.")
    datasets = {target: modelling.dataset(target) for target in modelling.targets}
    for dataset in datasets.values():
        split_rows(dataset, modelling.settings)
    return datasets


def outlook(modelling: Modelling, cores: int) -> Outlook:
    datasets = list(checked_datasets(modelling).values())
    seconds = sum(estimate_seconds(dataset, modelling.settings, cores) for dataset in datasets)
    split = split_rows(datasets[0], modelling.settings)
    return Outlook(
        seconds=seconds,
        ranking_rows=len(split.train),
        test_rows=len(split.test),
        repeats=len(split.repeats),
        folds=len(split.repeats[0]),
    )


def compare(modelling: Modelling, runner: Runner) -> Modelling:
    """Cross-validate the ticked models."""
    datasets = checked_datasets(modelling)
    waiting = [t for t in modelling.targets if not ((result := modelling.result(t)) and result.benchmark.complete)]
    for index, target in enumerate(waiting):
        assert modelling.table is not None
        typos = typo_warnings(modelling.table, modelling.choices, (target,))
        earlier = earlier_model(modelling, datasets[target])
        record = partial(_with_benchmark, modelling, datasets[target], typos, earlier)
        with _part(runner, index / len(waiting), (index + 1) / len(waiting), _label(modelling, target), record):
            modelling = record(cross_validate(datasets[target], modelling.settings, runner))
            runner.report(1.0, "Compared", modelling.results[target].benchmark)
    return modelling


def evaluate(modelling: Modelling, runner: Runner) -> Modelling:
    """Tune each chosen model, score it on the test set and refit it on all rows."""
    waiting = [t for t in modelling.targets if modelling.result(t) and not modelling.evaluation(t)]
    failures = modelling.failures(runner) if waiting else None
    for index, target in enumerate(waiting):
        result, dataset, model = modelling.results[target], modelling.dataset(target), modelling.chosen(target)
        if model is None and result.benchmark.complete:
            reasons = " ".join(f"{absence.model}: {absence.reason}" for absence in result.benchmark.absent[:3])
            raise InputError(f"No model could be fitted to '{target}'. {reasons}")
        if model is not None:
            with _part(runner, index / len(waiting), (index + 1) / len(waiting), _label(modelling, target)):
                final = finalise(dataset, modelling.settings, result.benchmark, model, runner)
            final = across_shift(final, result.earlier, result.benchmark, dataset)
            final = replace(final, surrogate=replace(final.surrogate, failures=failures))
            evaluation = Evaluation(final, dataset.rows[final.checked], dataset.y[final.checked], software())
            modelling = _with_evaluation(modelling, target, evaluation)
            runner.report((index + 1) / len(waiting), "Tested", modelling)
    return modelling


def explain(modelling: Modelling, runner: Runner) -> Modelling:
    """Add SHAP values, Sobol indices and the learning curve to each evaluated model."""
    waiting = {t: found for t in modelling.targets if (found := modelling.evaluation(t)) and not found.explained}
    for index, (target, evaluation) in enumerate(waiting.items()):
        start, middle, end = ((index + share) / len(waiting) for share in (0, 0.5, 1))
        dataset, surrogate, seed = modelling.dataset(target), evaluation.final.surrogate, modelling.settings.seed
        x, rows = dataset.x[~dataset.excluded], dataset.rows[~dataset.excluded]
        runner.report(start, f"{_label(modelling, target)}Working out which inputs matter")
        tasks = [
            Task(shapley_values, (surrogate, x, rows, seed), "shapley"),
            Task(sobol_indices, (surrogate, seed), "sobol"),
        ]
        evaluation = replace(evaluation, **{outcome.key: outcome.result() for outcome in runner.run(tasks)})
        modelling = _with_evaluation(modelling, target, evaluation)
        runner.report(middle, f"{_label(modelling, target)}Working out whether more runs would help", modelling)
        with _part(runner, middle, end, _label(modelling, target)):
            benchmark = modelling.results[target].benchmark
            curve = learning_curve(dataset, modelling.settings, benchmark, evaluation.final, runner)
        modelling = _with_evaluation(modelling, target, replace(evaluation, learning=curve))
        runner.report(end, "Explained", modelling)
    return modelling


def model_curves(modelling: Modelling, runner: Runner, excuse: Callable[[str], None] | None = None) -> Modelling:
    """Fit and score each curve. Why one fails is raised once the others are done, or else told to `excuse`."""
    waiting = [header for header in modelling.curve_targets if not modelling.curve_result(header)]
    if not (waiting and modelling.table):
        return modelling
    problems = []
    failures, choices, settings = modelling.failures(runner), modelling.choices, modelling.settings
    cautions = [*typo_warnings(modelling.table, choices, ())]
    cautions += [HARD_ROWS] if any(exclusion.hard for exclusion in choices.exclusions) else []
    for index, header in enumerate(waiting):
        try:
            with _part(runner, index / len(waiting), (index + 1) / len(waiting), f"{header}: "):
                result = fit_curves(modelling.curve_runs(header), runner, settings.folds, settings.seed)
        except InputError as problem:
            problems.append(str(problem) if header in str(problem) else f"'{header}': {problem}")
            continue
        result = replace(
            result,
            model=replace(result.model, failing=failures.region if failures else None),
            failures=failures,
            cautions=tuple(cautions),
            made_from=modelling.basis,
            software=software(),
        )
        kept = {name: old for name, old in modelling.curve_results.items() if name in choices.curves}
        modelling = replace(modelling, curve_results=kept | {header: result})
        runner.report((index + 1) / len(waiting), "Fitted", modelling)
    if problems and not excuse:
        raise InputError(" ".join(problems))
    if problems and excuse:
        excuse(" ".join(problems))
    return modelling


def is_finished(study: Study) -> bool:
    return all(modelling.explained for modelling in study.modellings)


def finished(study: Study, runner: Runner) -> Study:
    """For a report: with every model that was chosen tested and explained. It is no error if one cannot be fitted."""

    def finish(modelling: Modelling) -> Modelling:
        with suppress(InputError):
            modelling = run_steps(modelling, runner, (evaluate,))
        return run_steps(modelling, runner, (explain,))

    return study.with_each_modelling(finish)


def run_steps(
    modelling: Modelling, runner: Runner, steps: Sequence[Step] = (compare, evaluate, explain, model_curves)
) -> Modelling:
    """Several steps under one count of progress."""
    lengths: dict[Step, int] = {compare: 4, evaluate: 1, explain: 1} if modelling.targets else {}
    lengths[model_curves] = 2 * bool(modelling.curve_targets)
    shares = np.array([0, *(lengths.get(step, 0) for step in steps)])
    marks = (np.cumsum(shares) / max(shares.sum(), 1)).tolist()
    for step, start, end in zip(steps, marks, marks[1:], strict=False):
        with _part(runner, start, end, "", lambda so_far: so_far):
            modelling = step(modelling, runner)
    return modelling


def _with_benchmark(
    modelling: Modelling, dataset: Dataset, typos: tuple[str, ...], earlier: EarlierModel | None, benchmark: Benchmark
) -> Modelling:
    """What a stopped run had scored stays until a new run has scored more."""
    stopped = modelling.result(dataset.target.header)
    if stopped and not benchmark.complete and len(benchmark.entries) <= len(stopped.benchmark.entries):
        return modelling
    train, test = benchmark.train, benchmark.test
    result = TargetResult(
        target=dataset.target,
        made_from=modelling.basis,
        software=software(),
        benchmark=benchmark,
        train_values=dataset.y[train],
        test_rows=dataset.rows[test],
        test_values=dataset.y[test],
        typos=typos,
        earlier=earlier,
    )
    if old := modelling.results.get(dataset.target.header):
        # The test set is fixed before cleaning, so excluding rows changes it only a little.
        _, before, now = np.intersect1d(old.test_rows, result.test_rows, return_indices=True)
        if np.sum(old.test_values[before] == result.test_values[now]) > 0.75 * len(result.test_rows):
            result = replace(result, earlier_tests=old.tests_taken)
    return modelling.with_result(result)


def _with_evaluation(modelling: Modelling, target: str, evaluation: Evaluation) -> Modelling:
    result = modelling.results[target]
    evaluations = result.evaluations | {modelling.chosen(target) or "": evaluation}
    return modelling.with_result(replace(result, evaluations=evaluations))


def _label(modelling: Modelling, target: str) -> str:
    return f"{target}: " if len(modelling.targets) > 1 else ""


@contextmanager
def _part(
    runner: Runner, start: float, end: float, label: str, so_far: Callable[[Any], Modelling] | None = None
) -> Iterator[None]:
    """Progress inside is passed on as a stretch of the whole, with its partial result put through `so_far`."""
    outer = runner.on_progress

    def pass_on(progress: Progress) -> None:
        if outer:
            whole = so_far(progress.partial) if so_far and progress.partial is not None else None
            outer(Progress(start + (end - start) * progress.fraction, label + progress.message, whole))

    runner.on_progress = pass_on
    try:
        yield
    finally:
        runner.on_progress = outer
