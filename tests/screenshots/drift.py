from dataclasses import replace

import numpy as np

from core.prediction.use import Use
from core.study.study import Study
from tests.benchmarks.drift.plants import Plant, fitted, table_of


def scene(stage):
    plant, random = Plant(3), np.random.default_rng(0)
    old, new = plant.settings(random, 90), plant.settings(random, 70)
    new[[12, 30], 0] = 14
    modelling = fitted(table_of(old, plant.measure(random, old)), ("Gaussian process",), repeats=1)
    later = table_of(new, plant.measure(random, new) - 1.8 * (np.arange(70) >= 40), "March.xlsx")
    stage.window.session.load(Study.of(modelling=replace(modelling, use=Use(new_runs=(later,)))))
    workspace = stage.window.show_workspace("surrogate")
    workspace.go_to(len(workspace.steps) - 1)
    workspace.current_page.tabs.setCurrentWidget(workspace.current_page.watch)
    stage.shoot("drift")
