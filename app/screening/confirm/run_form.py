"""Where a confirmation run is typed in: the settings that were really used, and what was measured."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtWidgets import QGridLayout

from app.widgets.cell_grid import CellGrid, Changes
from app.widgets.controls import button
from app.widgets.layout import Card, clear, row
from app.widgets.messages import Messages
from app.widgets.table import ViewColumn
from app.widgets.text import ElidedLabel, Label
from app.widgets.typed import NumberField, number_or_none
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.optimisation.confirmation import Confirmation, confirm
from core.optimisation.request import as_spelt
from core.optimisation.results import Proposals, forecast
from core.prediction.point import setting_text
from core.tables.dataset import Variable
from core.wording import quoted

FIELD_WIDTH, SET_TO = 88, 1


class RunForm(Card):
    def __init__(self, record: Callable[[Confirmation], object], load: Callable[[], object]) -> None:
        super().__init__("Confirmation run")
        self._record = record
        self._surrogates: Sequence[Surrogate] = ()
        self._expected: Proposals | None = None
        self.settings = CellGrid()
        self.settings.setAccessibleName("Settings of the confirmation run")
        self.settings.cells_entered.connect(self._enter)
        self.measured: dict[Variable, NumberField] = {}
        self._predictions: list[Label] = []
        self._results = QGridLayout()
        self._results.setColumnStretch(0, 1)
        self.messages = Messages()
        self.settings.refused.connect(lambda problem: self.messages.set("typed", problem))
        self.check = button("Check the run", self._submit, "primary")
        self.load = button("Load results…", load, tip="A table with the settings and results of several runs")
        self.body.addWidget(self.settings, 1)
        self.body.addLayout(self._results)
        self.body.addWidget(self.messages)
        self.body.addLayout(row(self.load, None, self.check))

    def offer(self, surrogates: Sequence[Surrogate], x: np.ndarray, name: str) -> None:
        """Fill in the settings, as (1, factors). Results that were typed already stay."""
        self._surrogates = surrogates
        self._expected = expected = forecast(surrogates, x)
        self.title.setText(f"Confirmation run: {name}")
        if list(self.measured) != list(expected.responses):
            self._build_results(expected.responses)
        texts = [setting_text(factor, value) for factor, value in zip(expected.factors, x[0], strict=True)]
        tip = "If the machine was set differently, type what it was set to."
        names = ViewColumn("Factor", [factor.label for factor in expected.factors])
        self.settings.set_columns([names, ViewColumn("Set to", texts, tip=tip, editable=True)])
        for index, label in enumerate(self._predictions):
            label.setText("expect {1} to {2}".format(*expected.prediction(0, index).texts()))
        self.messages.clear()

    def _build_results(self, responses: Sequence[Variable]) -> None:
        clear(self._results)
        self.measured = {response: NumberField(f"Measured {response.name}", "measured") for response in responses}
        self._predictions = [Label(role="muted", wrap=False) for _ in responses]
        for line, (response, field) in enumerate(self.measured.items()):
            field.setFixedWidth(FIELD_WIDTH)
            field.returnPressed.connect(self._next_field)
            for place, widget in enumerate((ElidedLabel(response.label), self._predictions[line], field)):
                self._results.addWidget(widget, line, place)
        order = [self.settings, *self.measured.values(), self.check, self.load]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)

    def _next_field(self) -> None:
        if self.sender() is list(self.measured.values())[-1]:
            self._submit()
        else:
            self.focusNextChild()

    def _enter(self, changes: Changes) -> None:
        assert self._expected is not None
        x = self._expected.x.copy()
        try:
            for line, text in changes.get(SET_TO, {}).items():
                x[0, line] = _read_setting(self._expected.factors[line], text)
        except InputError as error:
            self.messages.set("typed", str(error))
        else:
            self.offer(self._surrogates, x, "your settings")

    def _submit(self) -> None:
        assert self._expected is not None
        try:
            values = [number_or_none(field.text(), f"'{response.name}'") for response, field in self.measured.items()]
            run = confirm(self._surrogates, self._expected.x[0], np.array(values, dtype=float))
        except InputError as error:
            self.messages.set("typed", str(error))
            return
        self.messages.clear()
        for field in self.measured.values():
            field.clear()
        self._record(run)


def _read_setting(factor: Variable, text: str) -> float:
    if not factor.categories:
        if (number := number_or_none(text, f"'{factor.name}'")) is None:
            raise InputError(f"Type the value that '{factor.name}' was set to.")
        return number
    if (category := as_spelt(factor, [text])[0]) not in factor.categories:
        raise InputError(f"'{factor.name}' must be one of {quoted(factor.categories, 12)}.")
    return factor.categories.index(category)
