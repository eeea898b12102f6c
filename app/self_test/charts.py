"""A model's contour map is drawn as a picture and as vectors, and a table is predicted."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QSizeF

from app.plots import export
from app.plots.scene.sheet import Sheet
from app.plots.theme import Theme
from app.self_test._sample import sample_modelling
from app.shell.application import application
from app.surrogate.use.map_chart import surface_chart
from core.prediction.columns import predict_table
from core.prediction.point import point_of
from core.prediction.surface import surface
from core.study.modelling_steps import compare, evaluate, run_steps
from core.workers.tasks import Runner


def check(runner: Runner, folder: Path) -> str:
    application()
    modelling = run_steps(sample_modelling(folder), runner, (compare, evaluate))
    (model,), dataset = modelling.surrogates, modelling.dataset("packing")
    chart = surface_chart(surface(model, point_of([model], {}), *model.inputs), dataset)
    sheet = Sheet(chart, Theme(), QSizeF(400, 300))
    png, svg = export.png_of(export.image_of(sheet)), export.svg_of(sheet)
    if not png.startswith(b"\x89PNG") or b"size [mm]" not in svg:
        raise RuntimeError("The contour map could not be saved.")
    assert modelling.table
    if not np.allclose(predict_table([model], modelling.table).columns["packing predicted"], dataset.y, atol=0.01):
        raise RuntimeError("The predictions are far from the table's values.")
    return "drew a contour map as PNG and SVG, and predicted a table"
