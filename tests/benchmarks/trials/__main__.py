"""Processor time of designs, effects and exports. The ANOVA is set against statsmodels, if that is installed."""

import importlib.util
import os
import tempfile
import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.workers.worker import SINGLE_THREADED

os.environ.update(SINGLE_THREADED)

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.design.run_sheet import KINDS, make_run_sheet
from core.experiments.design.templates import VIBRATING_SCREEN
from core.export.formats import FORMATS, export_models
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner

NAMES = list("abcdefg")


def milliseconds(work, repeats=3):
    return 1000 * min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeats))


def trials(runs):
    """Seven five-level factors, unbalanced."""
    random = np.random.default_rng(runs)
    x = random.integers(5, size=(runs, len(NAMES))).astype(float)
    columns = {**dict(zip(NAMES, x.T, strict=True)), "y": np.sin(x) @ np.arange(7) + random.normal(size=runs)}
    table = make_table("trials", columns)
    return columns, table, guess_choices(table, ["y"], NAMES)


def statsmodels_anova(columns, pairs=False):
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    terms = " + ".join(f"C({name})" for name in NAMES)
    return anova_lm(ols(f"y ~ ({terms})" + "**2" * pairs, columns).fit(), typ=2)


def main():
    for kind in KINDS:
        settings = replace(VIBRATING_SCREEN, kind=kind, factors=VIBRATING_SCREEN.factors[: 6 if kind == "full" else 7])
        runs = len(make_run_sheet(settings).x)
        print(f"design {kind}, {runs:,} runs: {milliseconds(partial(make_run_sheet, settings)):.0f} ms")
    for runs in (50, 300, 3000, 30_000):
        columns, table, choices = trials(runs)
        analyse = partial(analyse_effects, table, choices, "y", EffectsSettings())
        line = f"effects, {runs:,} runs, interactions included: {milliseconds(analyse):.1f} ms"
        if importlib.util.find_spec("statsmodels"):
            from statsmodels.regression.linear_model import OLS

            model = analyse().model
            peer = np.sort(OLS(model.y, model.matrix).fit().bse)
            gap = np.abs(np.sort([term.standard_error for term in model.table()]) / peer - 1).max()
            # Below 365 runs the whole interactions cannot be fitted, so there the peer has the smaller job.
            taken = milliseconds(partial(statsmodels_anova, columns, runs > 365), 1 if runs > 365 else 3)
            line += f"; statsmodels: {taken:.1f} ms"
            line += f"; standard errors differ by {gap:.0e}"
        print(line)
    for runs, model in ((300, "Gaussian process"), (3000, "Gaussian process"), (3000, "Extra trees")):
        _, table, choices = trials(runs)
        settings = BenchmarkSettings((model,), folds=2, repeats=1, effort="quick")
        modelling = run_steps(Modelling(table, choices, settings), Runner(), (compare, evaluate))
        with tempfile.TemporaryDirectory() as folder:
            for path in (Path(folder, f"model{suffix}") for suffix in FORMATS):
                taken = milliseconds(partial(export_models, modelling, path), 2)
                print(
                    f"export {path.suffix}, {model}, {runs:,} runs: {taken:.0f} ms, {path.stat().st_size / 1e6:.2f} MB"
                )


if __name__ == "__main__":
    main()
