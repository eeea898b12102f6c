from app.surrogate.workspace import CROSS_VALIDATE, EVALUATE, MODELS


def scene(stage):
    stage.window.open_example("surrogate")
    stage.settle()
    workspace = stage.window.show_workspace("surrogate")
    for step, name in ((MODELS, "models"), (CROSS_VALIDATE, "cross-validate"), (EVALUATE, "evaluate")):
        workspace.go_to(step)
        stage.shoot(name)
    page = workspace.current_page
    for tab, name in ((page.importance, "what-matters"), (page.effects, "input-effects")):
        page.tabs.setCurrentWidget(tab)
        stage.shoot(name)
