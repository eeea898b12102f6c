"""The way from the Surrogate workspace to the optimiser."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

DESIGN, TRIALS, CLEAN, EFFECTS, MODEL, OPTIMISE, CONFIRM = range(7)


def optimise_surrogate(widget: QWidget) -> None:
    """Opens the Optimise step on the wizard's models, in the window that `widget` is in."""
    window: Any = widget.window()
    screening = window.session.study.screening
    if screening.trials.table is not None and not screening.prefer_surrogate:
        window.session.edit("Optimise the surrogate", screening=replace(screening, prefer_surrogate=True))
    window.show_workspace("screening").go_to(OPTIMISE)
