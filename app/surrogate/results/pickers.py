"""The choice of which target to look at, and of which model to use for it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.surrogate.results.fitter import Fitter
from app.widgets.controls import Choice
from app.widgets.layout import row
from app.widgets.text import Label
from core.study.modelling import TargetResult

NARROWEST_CHOICE = 165


class Pickers(QWidget):
    """Call `refresh` when the study changes. The choice of target shows only where there are several."""

    target_changed = Signal()

    def __init__(self, fitter: Fitter) -> None:
        super().__init__()
        self._fitter, self._session = fitter, fitter.session
        self.targets = Choice(on_change=self._choose_target)
        self.models = Choice(on_change=self.pick)
        self._target_label = Label("Target", wrap=False)
        for choice in (self.targets, self.models):
            choice.setMinimumWidth(NARROWEST_CHOICE)
        self._offered: dict[Choice, list[str]] = {}
        self._model_label = Label("Model to use", wrap=False)
        self.models.setAccessibleName("Model to use")
        self.setLayout(row(self._target_label, self.targets, self._model_label, self.models))

    @property
    def target(self) -> str:
        return self.targets.value() or ""

    @property
    def is_curve(self) -> bool:
        return self.target in self._session.modelling.curve_targets

    @property
    def result(self) -> TargetResult | None:
        return self._session.modelling.result(self.target)

    def refresh(self) -> None:
        modelling = self._session.modelling
        targets = (*modelling.targets, *modelling.curve_targets)
        grades = (
            {target: f" ({verdict.grade})" for target, verdict in modelling.verdicts.items()} if targets[1:] else {}
        )
        self._offer(self.targets, {target: target + grades.get(target, "") for target in targets})
        if (shown := self._session.study.report.shown.response) in targets:
            self.targets.set_value(shown)
        for control in (self._model_label, self.models):
            control.setVisible(not self.is_curve)
        for widget in (self._target_label, self.targets):
            widget.setVisible(len(targets) > 1)
        models = {entry.model: entry.model for entry in self.result.benchmark.entries} if self.result else {}
        if self.result and (recommended := self.result.benchmark.recommended):
            models[recommended] += " (recommended)"
        self._offer(self.models, models)
        self.models.set_value(modelling.chosen(self.target))
        # A list that is sorted afresh under the pointer would pick the wrong model.
        self.models.setEnabled(bool(models) and not self._fitter.comparing)

    def _choose_target(self, target: str) -> None:
        self._session.store_shown(response=target)
        self.target_changed.emit()

    def pick(self, model: str) -> None:
        if self.result and model != self._session.modelling.chosen(self.target):
            picked = {target: name for target, name in self._session.modelling.picked.items() if target != self.target}
            if model != self.result.benchmark.recommended:
                picked[self.target] = model
            self._session.edit_modelling(f"Use {model}", picked=picked)

    def _offer(self, choice: Choice, options: dict[str, str]) -> None:
        """Only what is new, so that results arriving do not disturb a list that is open."""
        if self._offered.get(choice) != list(options.values()):
            self._offered[choice] = list(options.values())
            choice.set_options(options)
