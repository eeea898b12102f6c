from dataclasses import replace

from PySide6.QtCore import QSize

from app.report.dialog import SIZE, save_report
from app.surrogate.workspace import EXAMPLE
from core.benchmark.settings import BenchmarkSettings
from core.granular.packing import SizeClass, Vessel
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.study.study import Study
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices

VESSEL = Vessel(width=200, level=300, density=2500, classes=(SizeClass(2.7, 30), SizeClass(3, 40), SizeClass(3.3, 30)))


def scene(stage):
    session, table = stage.window.session, read_table(EXAMPLE)
    modelling = Modelling(table, guess_choices(table), BenchmarkSettings(models=("Gaussian process",)))
    modelling = run_steps(modelling, session.pool.runner(), (compare, evaluate))
    session.load(
        Study.of(modelling=replace(modelling, use=replace(modelling.use, point={"restitution": 0.6}, vessel=VESSEL)))
    )
    workspace = stage.window.show_workspace("surrogate")
    workspace.go_to(len(workspace.steps) - 1)
    page = workspace.current_page
    for name, tab in (("profiler", page.profile), ("contour-map", page.map), ("fill-a-vessel", page.vessel)):
        page.tabs.setCurrentWidget(tab)
        stage.shoot(name)
    dialog = save_report(session, stage.window)
    # The offscreen platform's screen is narrower than any laptop's.
    dialog.resize(QSize(*SIZE).boundedTo(stage.window.size()))
    stage.settle()
    stage.shoot("report-options", dialog)
