"""Models that have Excel formulae, in place of chosen ones that have none."""

from dataclasses import replace

from core.benchmark.ranking import merit
from core.benchmark.results import Benchmark
from core.errors import InputError
from core.export.excel.predict_sheet import why_no_formulae
from core.models.catalogue import CATALOGUE
from core.study.modelling import Modelling
from core.study.modelling_steps import evaluate, explain, run_steps
from core.workers.tasks import Runner

NONE_COMPARED = "For formulae, compare a Gaussian process, or a linear, polynomial, support vector or network model."


def best_with_formulae(benchmark: Benchmark) -> str | None:
    """Models that predict in steps have none, and a blend may turn out to hold one of those."""
    names = {name for name, model in CATALOGUE.items() if model.smooth and not model.members}
    able = [entry for entry in benchmark.entries if entry.model in names]
    candidates = [entry for entry in able if entry.between_rmse is not None] or able
    return min(candidates, key=merit).model if candidates else None


def stand_ins(modelling: Modelling) -> dict[str, str | None]:
    """For each target whose model has no formulae: the best on its leaderboard that has."""
    return {
        result.target.header: best_with_formulae(result.benchmark)
        for result, evaluation in modelling.tested
        if why_no_formulae(evaluation.final.surrogate)
    }


def with_formulae(modelling: Modelling, runner: Runner) -> Modelling:
    """A copy to export, in which the stand-ins are chosen, tested and explained."""
    modelling.require_surrogates()
    for target, model in stand_ins(modelling).items():
        if model is None:
            raise InputError(f"No model of '{target}' on the leaderboard has Excel formulae. {NONE_COMPARED}")
        # The leaderboard chose the stand-in, so it is no second try at the test set.
        result, replaced = modelling.results[target], modelling.chosen(target)
        others = {name: evaluation for name, evaluation in result.evaluations.items() if name != replaced}
        modelling = replace(modelling, picked=modelling.picked | {target: model})
        modelling = modelling.with_result(replace(result, evaluations=others))
    return run_steps(modelling, runner, (evaluate, explain))
