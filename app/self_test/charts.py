"""A model's contour map is exported as a figure in each format, and a table is predicted."""

from pathlib import Path

import numpy as np

from app.plots import export
from app.plots.figure import Format, Paper
from app.self_test._sample import sample_modelling
from app.shell.application import application
from app.surrogate.use.map_chart import surface_chart
from core.prediction.columns import predict_table
from core.prediction.point import point_of
from core.prediction.surface import surface
from core.study.modelling_steps import compare, evaluate, run_steps
from core.workers.tasks import Runner

PAPER = Paper(width=90, height=70, font=8)
MARKS: dict[Format, bytes] = {".png": b"\x89PNG", ".svg": b"size [mm]", ".pdf": b"LiberationSans"}


def check(runner: Runner, folder: Path) -> str:
    application()
    modelling = run_steps(sample_modelling(folder), runner, (compare, evaluate))
    (model,), dataset = modelling.surrogates, modelling.dataset("packing")
    chart = surface_chart(surface(model, point_of([model], {}), *model.inputs), dataset)
    for suffix, mark in MARKS.items():
        export.write_picture(file := folder / f"map{suffix}", PAPER.content(PAPER.sheet(chart), suffix, dpi=150))
        if mark not in file.read_bytes():
            raise RuntimeError(f"The contour map could not be saved as {suffix}.")
    assert modelling.table
    if not np.allclose(predict_table([model], modelling.table).columns["packing predicted"], dataset.y, atol=0.01):
        raise RuntimeError("The predictions are far from the table's values.")
    return "drew a contour map as PNG, SVG and PDF, and predicted a table"
