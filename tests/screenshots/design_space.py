"""A blend's design space."""

import tempfile
from pathlib import Path

from app.screening.workspace import OPTIMISE
from core.optimisation.request import Goal, Request
from core.study.experiment import Screening
from core.study.study import Study
from tests.app.screening.blend import FACTORS, LIMITS, WANDER, fitted, write_blends


def scene(stage):
    with tempfile.TemporaryDirectory() as folder:
        modelling = fitted(write_blends(Path(folder) / "blends.csv"))
        goals = tuple(Goal(name, low=low, high=high) for name, (low, high) in LIMITS.items())
        request = Request(goals, wander=dict(zip(FACTORS, WANDER.tolist(), strict=True)))
        stage.window.session.load(Study.of(modelling=modelling, screening=Screening(request=request)))
        stage.window.show_workspace("screening").go_to(OPTIMISE)
        stage.shoot("design-space")
