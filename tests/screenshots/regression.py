"""The regression of the example's trials."""


def scene(stage):
    workspace = stage.window.show_workspace("screening")
    workspace.open_example()
    stage.settle()
    page = workspace.current_page
    page.tabs.setCurrentWidget(page.regression)
    stage.shoot("screening-regression")
