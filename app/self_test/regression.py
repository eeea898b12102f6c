"""A split-plot design is laid out, and its regression is fitted by REML."""

from pathlib import Path

import numpy as np

from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.regression import regress
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.models.regression.choice import RegressionChoice
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.tables.roles.plan import WHOLE_PLOT
from core.workers.tasks import Runner

FACTORS = (FactorRow(name="a", low="0", high="1", hard=True), FactorRow(name="b", low="0", high="1"))
RUNS, PLOTS, RUN_SCATTER, PLOT_SCATTER = 24, 8, 0.05, 0.5


def check(_: Runner, __: Path) -> str:
    sheet = make_run_sheet(DesignSettings(factors=FACTORS, kind="optimal", runs=RUNS, whole_plots=PLOTS))
    assert sheet.whole_plots is not None
    random, (a, b) = np.random.default_rng(0), sheet.x.T
    shifts = random.normal(0, PLOT_SCATTER, PLOTS)[sheet.whole_plots - 1]
    y = 5 * a + 3 * b + shifts + random.normal(0, RUN_SCATTER, RUNS)
    table = make_table("trial", {WHOLE_PLOT: sheet.whole_plots, "a": a, "b": b, "y": y})
    effects = analyse_effects(table, guess_choices(table, ["y"], ["a", "b"]), "y", EffectsSettings())
    fit = regress(effects, RegressionChoice())
    if not (0.5 < fit.scatter / RUN_SCATTER < 2 and 0.5 < fit.plot_scatter / PLOT_SCATTER < 2):
        raise RuntimeError(f"The scatter is put at {fit.scatter:.2g} a run and {fit.plot_scatter:.2g} a whole plot.")
    return f"laid out an optimal design in {PLOTS} whole plots, and fitted its regression by REML"
