"""Shows how a run's columns will be read, with their first values, for the user to confirm or correct."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from app.shell.routing import TABLES_TO_OPEN
from app.widgets import dialogs
from app.widgets.controls import Choice, button, check_box
from app.widgets.layout import Card, column, flow, panel, row
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import ElidedLabel, Label, tooltip
from core.contacts.reading.assembly.frame import WIDEST_GAP, parse_period
from core.contacts.reading.assembly.pixels import parse_pixel_size
from core.contacts.reading.meanings import FORCE_VECTORS, IGNORED, MEANINGS, Kind
from core.contacts.reading.survey import Part, Survey
from core.errors import InputError

PREVIEW_ROWS = 2
Change = Callable[[Survey], Survey]
# A gap differs by no more after it has been turned into per cent and back.
SAME_GAP = 1e-9


def ask_history(parent: QWidget) -> Path | None:
    return dialogs.ask_open(parent, "Table of strains", TABLES_TO_OPEN)


class ColumnCard(Card):
    def __init__(self, kind: Kind, change: Callable[[Change], None]) -> None:
        self.source, self.table = ElidedLabel(role="muted"), DataTable()
        super().__init__(kind.capitalize(), self.source, self.table)
        self._kind, self._change = kind, change
        self.table.setAccessibleName(f"Columns of the {kind}")
        self.table.edited.connect(self._edit)

    def show_part(self, part: Part) -> None:
        reading, labels = part.reading, MEANINGS[self._kind]
        self.source.setText(f"{part.series.label} ({part.series.format.solver}), read from {reading.basis}")
        converted = ", in SI units" if part.sample.in_si_units else ""
        first = part.sample.columns[:, :PREVIEW_ROWS].tolist()
        self.table.set_columns(
            [
                ViewColumn("Column", reading.names),
                ViewColumn("Meaning", [labels[meaning] for meaning in reading.meanings], choices=list(labels.values())),
                ViewColumn(
                    f"First values{converted}", ["   ".join(f"{value:.4g}" for value in values) for values in first]
                ),
            ],
            lambda at, _: CellStyle(colour="muted") if reading.meanings[at] == IGNORED else None,
        )

    def _edit(self, position: int, _: int, label: str) -> None:
        meaning = next(key for key, text in MEANINGS[self._kind].items() if text == label)
        self._change(lambda survey: survey.with_meaning(self._kind, position, meaning))


class Confirmation(QWidget):
    def __init__(self, change: Callable[[Change], None], complain: Callable[[str], object]) -> None:
        super().__init__()
        self._change, self._complain = change, complain
        self.cards: dict[Kind, ColumnCard] = {kind: ColumnCard(kind, change) for kind in ("contacts", "particles")}
        self.history = ElidedLabel()
        self.history_button = button("Choose…", self._choose_history, "link", "A table with step and strain columns")
        self.side = Choice({False: "particle 1", True: "particle 2"}, self._choose_side)
        self.gap = QDoubleSpinBox(suffix="% of a diameter", maximum=100 * WIDEST_GAP, decimals=1, singleStep=0.5)
        self.gap.setKeyboardTracking(False)
        self.gap.setToolTip(tooltip("In a scan, particles that touch can seem slightly apart."))
        self.gap.valueChanged.connect(self._choose_gap)
        self.period = QLineEdit(placeholderText="not given")
        self.period.setToolTip(
            tooltip("The cell's length along each axis, in the unit of the first values, with 0 for an open one.")
        )
        self.period.editingFinished.connect(self.take_typing)
        self.pixel_size = QLineEdit(placeholderText="such as 0.05 mm")
        self.pixel_size.setToolTip(tooltip("The length of a pixel or voxel, with its unit. It gives results in SI."))
        self.pixel_size.editingFinished.connect(self.take_typing)
        self.flip = check_box("Flip y", self._choose_flip, "In a photograph, y runs downwards.")
        self.swap_button = button("Swap particles and contacts", partial(change, Survey.swapped), "link")
        self._options = {}
        names = ("Forces act on", "Contact gap", "Periodic cell", "Pixel size")
        for name, control in zip(names, (self.side, self.gap, self.period, self.pixel_size), strict=True):
            control.setAccessibleName(name)
            self._options[control] = panel(row(Label(name, wrap=False), control))
        options = flow(*self._options.values(), self.flip, None)
        layout = column(
            row(*self.cards.values()), options, row(self.history, self.history_button, None, self.swap_button)
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_survey(self, survey: Survey) -> None:
        self._survey = survey
        for kind, card in self.cards.items():
            card.setVisible(kind in survey.parts)
            if kind in survey.parts:
                card.show_part(survey.parts[kind])
        self.history.setText(f"Strains from {survey.history.name}" if survey.history else "No table of strains")
        contacts = survey.parts.get("contacts")
        self._options[self.side].setVisible(bool(contacts and any(map(contacts.reading.axes_of, FORCE_VECTORS))))
        self._options[self.gap].setVisible(contacts is None)
        self._options[self.period].setVisible(survey.takes_period)
        self._options[self.pixel_size].setVisible(survey.takes_pixel_size)
        if not self.pixel_size.isModified():
            self.pixel_size.setText(f"{1e3 * survey.pixel_size:.10g} mm" if survey.pixel_size else "")
        self.flip.setVisible(survey.may_be_measured)
        self.flip.setChecked(survey.flips_y)
        self.side.set_value(bool(contacts and contacts.reading.on_second))
        self.gap.setValue(100 * survey.gap)
        if not self.period.isModified():
            self.period.setText(", ".join(f"{length:.10g}" for length in survey.geometry.period))
        self.swap_button.setVisible(survey.can_swap)

    def take_typing(self) -> bool:
        """Hands over what has been typed. False if some of it cannot be understood."""
        self.gap.interpretText()
        try:
            pixel_size, period = parse_pixel_size(self.pixel_size.text()), parse_period(self.period.text())
        except InputError as error:
            self._complain(str(error))
            return False
        self._complain("")
        if self.pixel_size.isModified():
            self._change(lambda one: replace(one, geometry=replace(one.geometry, pixel_size=pixel_size)))
        if self.period.isModified():
            self._change(lambda one: replace(one, geometry=replace(one.geometry, period=period)).settled())
        self.forget_typing()
        return True

    def forget_typing(self) -> None:
        self.pixel_size.setModified(False)
        self.period.setModified(False)

    def _choose_history(self) -> None:
        if path := ask_history(self):
            # Runs that are confirmed together may each have a table of their own.
            shown = self._survey.history
            self._change(lambda survey: replace(survey, history=path) if survey.history == shown else survey)

    def _choose_side(self, on_second: bool) -> None:
        self._change(lambda survey: survey.settled(on_second))

    def _choose_gap(self, per_cent: float) -> None:
        if abs(per_cent / 100 - self._survey.gap) > SAME_GAP:
            self._change(lambda survey: replace(survey, geometry=replace(survey.fitted, gap=per_cent / 100)))

    def _choose_flip(self, flips: bool) -> None:
        self._change(lambda one: replace(one, geometry=replace(one.geometry, flip_y=flips)))
