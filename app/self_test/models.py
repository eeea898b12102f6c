"""A workbook is read, every model is fitted to it in the workers, and the best is explained."""

from dataclasses import replace
from pathlib import Path

from app.self_test._sample import sample_modelling
from core.models.catalogue import CATALOGUE
from core.study.modelling_steps import run_steps
from core.workers.tasks import Runner

LOWEST_R2 = 0.9
# Of the variance of the sample's formula.
FRICTION_SHARE = 0.887


def check(runner: Runner, folder: Path) -> str:
    modelling = sample_modelling(folder)
    modelling = run_steps(replace(modelling, settings=replace(modelling.settings, models=tuple(CATALOGUE))), runner)
    (target,) = modelling.targets
    benchmark, evaluation = modelling.results[target].benchmark, modelling.evaluation(target)
    if failed := [absence for absence in benchmark.absent if absence.kind == "failed"]:
        raise RuntimeError(" ".join(f"{absence.model}: {absence.reason}" for absence in failed))
    families = {model.family for model in CATALOGUE.values()}
    if missing := families - {CATALOGUE[entry.model].family for entry in benchmark.entries}:
        raise RuntimeError(f"No model was fitted from: {', '.join(missing)}")
    if not (evaluation and evaluation.explained and evaluation.final.expected.r2 > LOWEST_R2):
        raise RuntimeError("The best model does not reproduce a smooth curve.")
    if not (evaluation.sobol and abs(evaluation.sobol.first[0] - FRICTION_SHARE) < 0.1):
        raise RuntimeError("The Sobol indices are wrong.")
    return f"read a workbook, fitted {len(benchmark.entries)} models of {len(families)} families, and explained one"
