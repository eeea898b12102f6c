"""The shear example, from its simulated measurement to its parameters."""

from app.calibration.parameters import CORNER
from app.calibration.workspace import PARAMETERS


def scene(stage):
    workspace = stage.window.show_workspace("calibration")
    workspace.open_example()
    stage.shoot("calibration-measurements")
    workspace.go_to(PARAMETERS)
    stage.shoot("calibration-parameters")
    workspace.current_page.tabs.setCurrentIndex(CORNER)
    stage.shoot("calibration-corner")
