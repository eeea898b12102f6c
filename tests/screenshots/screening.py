from app.optimiser.entry import CONFIRM, DESIGN, EFFECTS, MODEL, OPTIMISE


def scene(stage):
    workspace = stage.window.show_workspace("screening")
    workspace.page(DESIGN).template_button.click()
    stage.shoot("screening-design")
    workspace.open_example()
    stage.settle()
    for step, name in ((EFFECTS, "effects"), (MODEL, "model"), (OPTIMISE, "optimise")):
        workspace.go_to(step)
        stage.shoot(f"screening-{name}")
    workspace.go_to(CONFIRM)
    stage.shoot("screening-confirm")
