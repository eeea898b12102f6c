from app.surrogate.workspace import CLEAN


def scene(stage):
    workspace = stage.window.show_workspace("surrogate")
    workspace.open_example()
    stage.shoot("load")
    workspace.go_to(CLEAN)
    stage.shoot("clean")
