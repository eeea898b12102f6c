import tempfile
from pathlib import Path

from PySide6.QtTest import QTest

from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.experiments.sheet_table import sheet_table
from core.study.experiment import Planning
from core.study.study import Study
from core.tables.reading.files import file_sources
from tests.core.experiments.screen_trial import write_sieves

FACTORS = (("amplitude", "mm", "2", "4"), ("inclination", "deg", "5", "20"), ("feed rate", "t/h", "10", "30"))


def scene(stage):
    design = DesignSettings(tuple(FactorRow(*each) for each in FACTORS), kind="optimal", runs=22)
    sheet = make_run_sheet(design)
    stage.window.session.load(Study.of(planning=Planning(design, sheet)))
    workspace = stage.window.show_workspace("plan")
    workspace.go_to(len(workspace.steps) - 1)
    workspace.current_page.sieves_button.click()
    dialog = workspace.current_page.sieves
    dialog.resize(1240, 620)
    stage.settle()
    with tempfile.TemporaryDirectory() as folder:
        dialog.open_sources(file_sources(write_sieves(sheet_table(sheet)[0], Path(folder))))
        stage.settle()
    QTest.keyClicks(dialog.aperture, "4")
    stage.shoot("sieve-analyses", dialog)
    dialog.keep_button.click()
