"""From the example's trials to a confirmed optimum."""

from app.screening.workspace import CONFIRM, OPTIMISE

# The first of the simulated runs at the paper's best settings, from the example's replicates.csv.
RUN = (3, 17.1, 45, 12, 0.35, 1.4, 660, 93.31, 4.4)


def scene(stage):
    workspace = stage.window.show_workspace("screening")
    workspace.open_example()
    stage.shoot("screening-effects")
    workspace.go_to(OPTIMISE)
    stage.shoot("screening-optimise")

    workspace.go_to(CONFIRM)
    stage.settle()
    form = workspace.current_page.form
    for line, value in enumerate(RUN[:7]):
        form.settings.edited.emit(line, 1, str(value))
    for field, value in zip(form.measured.values(), RUN[7:], strict=True):
        field.setText(str(value))
    form.check.click()
    stage.shoot("screening-confirm")
