"""The packing example's two frictions, calibrated to a packing fraction."""

from app.calibration.workspace import PARAMETERS
from app.screening.optimise.bounds import ONLY

FIXED = {0: "2", 1: "0.5", 4: "0"}


def scene(stage):
    workspace = stage.window.show_workspace("calibration")
    workspace.open_example()
    stage.shoot("calibration-measurements")
    workspace.session.edit_settings("Choose models", models=("Gaussian process",))
    workspace.go_to(PARAMETERS)
    stage.settle()
    for line, value in FIXED.items():
        workspace.current_page.bounds.table.edited.emit(line, ONLY, value)
    stage.shoot("calibration-parameters")
