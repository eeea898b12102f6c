from app.force_chains.load.page import EXAMPLE
from app.force_chains.workspace import COMPARE, CURVES


def scene(stage):
    workspace = stage.window.show_workspace("force-chains")
    workspace.open_paths([EXAMPLE / "run1", EXAMPLE / "run2"])
    stage.shoot("force-chains-reading")
    workspace.advance()
    stage.shoot("force-chains-roses")
    workspace.go_to(COMPARE)
    stage.shoot("force-chains-compare")
    workspace.go_to(CURVES)
    stage.shoot("force-chains-curves")
