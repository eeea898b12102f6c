"""Planning screening trials, and their effects."""


def scene(stage):
    workspace = stage.window.show_workspace("screening")
    workspace.current_page.template_button.click()
    stage.shoot("screening-design")
    workspace.open_example()
    stage.settle()
    workspace.advance()
    stage.shoot("screening-effects")
