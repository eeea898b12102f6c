"""Planning screening trials."""

from app.plan.workspace import DESIGN


def scene(stage):
    workspace = stage.window.show_workspace("plan")
    workspace.current_page.template_button.click()
    stage.shoot("plan-factors")
    workspace.go_to(DESIGN)
    stage.shoot("plan-design")
