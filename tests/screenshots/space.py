from tests.core.contacts.samples import DUMPS


def scene(stage):
    workspace = stage.window.show_workspace("force-chains")
    workspace.open_paths([DUMPS / "cylinder"])
    stage.settle()
    workspace.advance()
    stage.shoot("force-chains-space")
