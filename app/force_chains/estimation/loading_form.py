"""What the user knows of the run to estimate. All of it is optional."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from app.widgets.controls import Choice
from app.widgets.layout import form
from app.widgets.text import tooltip
from core.contacts.estimation.results import METRES, Estimate, Loading
from core.contacts.run import Run
from core.errors import InputError
from core.tables.cells import typed_number

# For each of Loading's numbers: its label, the SI units in the label's, and a tip.
NUMBERS = {
    "confining_stress": ("Confining stress [kPa]", 1e3, "Such as the cell pressure. Enter it to get newtons."),
    "axial_stress": ("Axial stress [kPa]", 1e3, "With the confining stress, it sharpens the estimate of every frame."),
    "density": ("Density [kg/m³]", 1.0, "Of the particles themselves, not of the bed. Enter it to get newtons."),
    "thickness": ("Disc thickness [mm]", 1e-3, "The discs' length out of the plane. Without it, forces are in N/m."),
    "friction": ("Friction", 1.0, "The coefficient between two particles, such as 0.5."),
}
SAMPLE_TIP = "A flat floor with no wall facing it is taken for the sign of a bed. Correct that here."


class LoadingForm(QWidget):
    def __init__(self, changed: Callable[[Loading], object], complain: Callable[[str], object]) -> None:
        super().__init__()
        self._changed, self._complain = changed, complain
        self.gravity = Choice({}, lambda _: self._read())
        self.gravity.setToolTip(tooltip(SAMPLE_TIP))
        self.unit = Choice({None: "Choose…"} | {unit: unit for unit in METRES}, lambda _: self._read())
        self.fields = {name: QLineEdit(placeholderText="optional") for name in NUMBERS}
        for name, field in self.fields.items():
            field.setToolTip(tooltip(NUMBERS[name][2]))
            field.editingFinished.connect(self._read)
        *loads, friction = ((NUMBERS[name][0], field) for name, field in self.fields.items())
        self._form = form(("Sample", self.gravity), friction, *loads, ("Lengths are in", self.unit))
        self._form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._form)

    def show_loading(self, loading: Loading, run: Run | None, estimate: Estimate | None) -> None:
        ways = [sign + axis for axis in (run.axes if run else "")[::-1] for sign in "-+"]
        beds = {
            way: f"Bed, gravity {way}".replace("-", "\N{MINUS SIGN}") for way in dict.fromkeys([*ways, loading.gravity])
        }
        self.gravity.set_options({"auto": "", "none": ""} | beds | {"auto": "Find out", "none": "Confined"})
        self.gravity.set_value(loading.gravity)
        self.unit.set_value(loading.length_unit)
        for name, field in self.fields.items():
            if not field.isModified():
                value = getattr(loading, name)
                field.setText("" if value == getattr(Loading, name) else f"{value / NUMBERS[name][1]:.12g}")
        is_bed = loading.gravity not in ("auto", "none") or bool(
            estimate and estimate.forces and estimate.forces.down is not None
        )
        shown = {
            "confining_stress": not is_bed,
            "axial_stress": not is_bed and loading.confining_stress is not None,
            "density": is_bed,
            "thickness": run is not None and run.dimensions == 2,
        }
        for name, is_shown in shown.items():
            # A number that counts is never hidden.
            is_given = name != "thickness" and getattr(loading, name) is not None
            self._form.setRowVisible(self.fields[name], is_shown or is_given)
        self._form.setRowVisible(self.unit, run is not None and not run.in_si_units)

    def _read(self) -> None:
        try:
            numbers = {name: _number(name, field.text()) for name, field in self.fields.items()}
        except InputError as error:
            self._complain(str(error))
            return
        self._complain("")
        for field in self.fields.values():
            field.setModified(False)
        self._changed(Loading(**numbers, length_unit=self.unit.value(), gravity=self.gravity.value()))  # type: ignore[arg-type]


def _number(name: str, text: str) -> float | None:
    label, size, _ = NUMBERS[name]
    if not text.strip():
        return getattr(Loading, name)
    number = typed_number(text)
    if not (0 < number < math.inf or (name == "friction" and number == 0)):
        least = "of 0 or more" if name == "friction" else "above 0"
        raise InputError(f"Enter the {label.partition(' [')[0].lower()} as a number {least}.")
    return number * size
