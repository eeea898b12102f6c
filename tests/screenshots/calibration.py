"""The packing example's two frictions, calibrated to a packing fraction."""

from app.screening.entry import optimise_surrogate

from app.screening.optimise.bounds import ONLY

FIXED = {0: "2", 1: "0.5", 4: "0"}


def scene(stage):
    wizard = stage.window.show_workspace("surrogate")
    wizard.open_example()
    stage.settle()
    wizard.session.edit_settings("Choose models", models=("Gaussian process",))
    optimise_surrogate(wizard)
    stage.settle()
    page = stage.window.show_workspace("screening").current_page
    for line, value in FIXED.items():
        page.bounds.table.edited.emit(line, ONLY, value)
    measured = page.goals.lines[0].fields["value"]
    measured.insert("0.57")
    measured.editingFinished.emit()
    stage.shoot("screening-match")
