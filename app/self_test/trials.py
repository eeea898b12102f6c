"""Every kind of design is laid out and analysed, and a model is exported in each format."""

import runpy
from pathlib import Path

import numpy as np

from app.self_test._sample import sample_modelling
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.design.run_sheet import KINDS, make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.export.formats import FORMATS, export_models
from core.study.modelling_steps import compare, evaluate, run_steps
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner

NAMES = ("a", "b", "c", "d")


def check(runner: Runner, folder: Path) -> str:
    for kind in KINDS:
        x = make_run_sheet(DesignSettings(tuple(FactorRow(name, "", "0", "1") for name in NAMES), kind=kind)).x
        table = make_table(kind, {**dict(zip(NAMES, x.T, strict=True)), "y": x @ [1, 4, 2, 3]})
        effects = analyse_effects(table, guess_choices(table, ["y"], NAMES), "y", EffectsSettings())
        if [factor.variable.name for factor in effects.factors] != ["b", "d", "c", "a"]:
            raise RuntimeError(f"The {kind} design puts the factors in the wrong order.")
    modelling = run_steps(sample_modelling(folder), runner, (compare, evaluate))
    for suffix in FORMATS:
        runner.call(export_models, modelling, folder / f"model{suffix}")
    (surrogate,) = modelling.surrogates
    exported = runpy.run_path(str(folder / "model.py"))["predict"](surrogate.domain.x)
    if not np.allclose(exported, surrogate.predict(surrogate.domain.x), rtol=1e-9):
        raise RuntimeError("The exported script predicts differently.")
    return f"laid out and analysed {len(KINDS)} designs, and exported a model in {len(FORMATS)} formats"
