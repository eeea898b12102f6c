"""The calculators for screening efficiency, screening time and throw."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from app.plan.sieves_dialog import SievesDialog
from app.shell.jobs import Job
from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.surrogate.cell_editor import Loaded
from app.widgets.controls import Choice, button
from app.widgets.dialogs import ask_open, resize_within_screen
from app.widgets.layout import Tabs, column, form, row
from app.widgets.messages import Messages
from app.widgets.table import DataTable, ViewColumn
from app.widgets.text import ElidedLabel, Label
from core.errors import InputError
from core.experiments import calculations
from core.experiments.plan import Calculation
from core.numbers import with_unit
from core.tables.cells import typed_number
from core.tables.reading.files import read_table
from core.tables.table import Table

THROW_FIELDS = {
    "Amplitude (long half-axis) [mm]": "",
    "Frequency [Hz]": "",
    "Direction angle, from the deck [deg]": "45",
    "Inclination [deg]": "0",
    "Axis ratio (0 straight, 1 circle)": "0",
}


class Calculator(QWidget):
    """Answers as the user types. `fields` maps each number's name to its first text."""

    def __init__(self, about: str, fields: Mapping[str, str], calculate: Callable[..., Calculation]) -> None:
        super().__init__()
        self._calculate = calculate
        self.answer: Calculation | None = None
        self.fields = {name: QLineEdit(text) for name, text in fields.items()}
        self.figure, self.basis, self.messages = Label(role="headline"), Label(role="muted"), Messages()
        self.form = form(*self.fields.items())
        layout = column(Label(about, "muted"), self.form, self.messages, self.figure, self.basis, None)
        layout.setContentsMargins(12, 12, 12, 6)
        self.setLayout(layout)
        for field in self.fields.values():
            field.textEdited.connect(self.update_answer)

    def update_answer(self) -> None:
        self.answer = None
        self.messages.clear()
        try:
            if all(field.text().strip() for field in self.fields.values()):
                self.answer = self.work_out([_number(name, field.text()) for name, field in self.fields.items()])
        except InputError as error:
            self.messages.set("problem", str(error))
        answer = self.answer
        self.figure.setText(f"{answer.quantity}: {with_unit(answer.value, answer.unit, 4)}" if answer else "")
        self.basis.setText(answer.basis if answer else "")

    def work_out(self, numbers: list[float]) -> Calculation | None:
        return self._calculate(*numbers)


class TableCalculator(Calculator):
    """Takes some columns of a file as well."""

    def __init__(
        self,
        about: str,
        fields: Mapping[str, str],
        calculate: Callable[..., Calculation],
        meanings: Sequence[str],
        session: Session,
    ) -> None:
        super().__init__(about, fields, calculate)
        self._session = session
        self.table: Table | None = None
        self.file_name = ElidedLabel(role="muted")
        self.open_button = button("Open table…", self._open)
        self.columns = [Choice((), lambda _: self.update_answer()) for _ in meanings]
        self.form.insertRow(0, self.open_button, self.file_name)
        for position, (meaning, choice) in enumerate(zip(meanings, self.columns, strict=True), start=1):
            choice.setAccessibleName(meaning)
            self.form.insertRow(position, Label(meaning, wrap=False), choice)
        order = [self.open_button, *self.columns, *self.fields.values()]
        for first, second in itertools.pairwise(order):
            self.setTabOrder(first, second)

    def work_out(self, numbers: list[float]) -> Calculation | None:
        self.messages.set("notes", " ".join(self.table.notes) if self.table else "", "info")
        chosen = [choice.value() for choice in self.columns]
        return self._calculate(self.table, *numbers, chosen) if self.table else None

    def _open(self) -> None:
        if path := ask_open(self, "Open a table", TABLES_TO_OPEN):
            job = Job(self._take, lambda text: self.messages.set("problem", text))
            self._session.jobs.start("design.calculator", lambda _: read_table(path), job)

    def _take(self, table: Table) -> None:
        self.table = table
        self.file_name.setText(table.name)
        for position, choice in enumerate(self.columns):
            choice.set_options(table.headers)
            choice.set_value(table.headers[min(position, len(table.headers) - 1)])
        self.update_answer()


class CalculatorDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Screening calculators")
        self._session = session
        self.calculators = {
            "Efficiency": Calculator(
                "The share of the fed undersize that passed the screen. Undersize is finer than the aperture.",
                {"Undersize in the feed [%]": "", "Undersize in the oversize product [%]": ""},
                calculations.efficiency_from_shares,
            ),
            "Efficiency from sieves": TableCalculator(
                "A table with a row for each sieve: what it retains, singly or cumulatively, or the per cent passing.",
                {"Aperture, in the sieves' unit": ""},
                calculations.efficiency_from_sieves,
                calculations.SIEVE_COLUMNS,
                session,
            ),
            "Screening time": TableCalculator(
                "A table of the mass on the screen over time. Give the numbers below in its units.",
                {"Mass fed": "", "Feeding starts at": "0", "Feeding ends at": ""},
                calculations.time_from_history,
                calculations.HISTORY_COLUMNS,
                session,
            ),
            "Throw": Calculator(
                "The deck's acceleration over gravity's. Above 1, the bed leaves the deck.",
                THROW_FIELDS,
                calculations.throw_of_setting,
            ),
        }
        self.tabs = Tabs()
        for title, calculator in self.calculators.items():
            self.tabs.addTab(calculator, title)
        self.kept = DataTable()
        self.kept.setAccessibleName("Answers kept for the report")
        self.keep_button = button("Keep for the report", self._keep, "primary")
        self.remove_button = button("Remove", self._remove, tip="Remove the selected answers")
        self.sieves = SievesDialog(session, self, self._runs)
        tip = "d50, Ep and bypass, from the feed, the oversize and the undersize"
        self.sieves_button = button("Partition curves…", self.sieves.show, tip=tip)
        buttons = row(self.keep_button, self.remove_button, None, self.sieves_button, button("Close", self.close))
        layout = column(self.tabs, self.kept, buttons)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self.keep_button.setDefault(True)
        resize_within_screen(self, 640, 500)
        session.changed.connect(self._show_kept)
        self._show_kept()

    def _runs(self) -> Loaded | None:
        modelling = self._session.modelling
        return (modelling.table, modelling.choices) if modelling.table else None

    def _keep(self) -> None:
        calculator = list(self.calculators.values())[self.tabs.currentIndex()]
        kept = self._session.planning.calculations
        if calculator.answer is None:
            if not calculator.messages.shown:
                calculator.messages.set("problem", "There is no answer yet. Fill in everything above.", "info")
        elif calculator.answer not in kept:
            self._store("Keep calculation", (*kept, calculator.answer))

    def _remove(self) -> None:
        if rows := self.kept.selected_rows():
            kept = self._session.planning.calculations
            self._store("Remove calculation", tuple(each for row, each in enumerate(kept) if row not in rows))

    def _store(self, description: str, kept: tuple[Calculation, ...]) -> None:
        self._session.edit_planning(description, calculations=kept)

    def _show_kept(self) -> None:
        kept = self._session.planning.calculations
        self.kept.set_columns(
            [
                ViewColumn("Kept", [each.quantity for each in kept]),
                ViewColumn("Value", [c.value for c in kept], text=lambda k: with_unit(kept[k].value, kept[k].unit, 4)),
                ViewColumn("From", [each.basis for each in kept]),
            ]
        )
        self.kept.fit_height(3)
        self.kept.setVisible(bool(kept))
        self.remove_button.setVisible(bool(kept))


def _number(name: str, text: str) -> float:
    if math.isnan(value := typed_number(text)):
        raise InputError(f"{name}: '{text}' is not a number.")
    return value
