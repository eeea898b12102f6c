"""Studies with a fitted curve, which are made once."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.benchmark.settings import BenchmarkSettings
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, model_curves, run_steps
from core.tables.reading.files import file_sources
from core.tables.table import ReadOptions
from core.tables.updating import load
from core.workers.tasks import Runner
from tests.core.curves.tables import long_rows, there_and_back, with_peaks, with_unloading, write


@cache
def with_a_number():
    """Loading and unloading, and the peak."""
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, "t.csv"), *with_peaks(long_rows(grid=there_and_back, formula=with_unloading)))
        table, choices = load(file_sources([path]), ReadOptions(along="strain"))
    modelling = Modelling(table, choices, BenchmarkSettings(models=("Gaussian process",), effort="quick"))
    return run_steps(modelling, Runner(), (compare, evaluate, model_curves))


@cache
def curve_alone():
    both = with_a_number()
    alone = replace(
        both, results={}, choices=replace(both.choices, roles=both.choices.roles | {both.targets[0]: "ignored"})
    )
    return replace(alone, curve_results={h: replace(r, made_from=alone.basis) for h, r in both.curve_results.items()})
