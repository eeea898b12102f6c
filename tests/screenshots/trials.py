"""Planning screening trials, and their effects."""

from app.screening.entry import EFFECTS


def scene(stage):
    workspace = stage.window.show_workspace("screening")
    workspace.current_page.template_button.click()
    stage.shoot("screening-design")
    workspace.open_example()
    stage.settle()
    workspace.go_to(EFFECTS)
    stage.shoot("screening-effects")
