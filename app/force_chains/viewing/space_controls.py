"""The column that slices and thins the 3D view."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from app.widgets.controls import Choice, WholeNumber
from app.widgets.layout import column, panel
from app.widgets.text import Label, tooltip
from core.contacts.viewpoint import Viewpoint

SLICES = {"": "Whole sample"} | {axis: f"Slice across {axis}" for axis in "xyz"}
PLACES, TENTHS, MOST_ABOVE = 100, 10, 8


class SpaceControls(QWidget):
    def __init__(self, change: Callable[..., None], keep: Callable[[], None]) -> None:
        """`change` takes fields of the viewpoint. `keep` is called once a choice is final."""
        super().__init__()
        self._change, self._keep = change, keep
        self.marks = Choice({False: "Lines", True: "Spheres"}, lambda spheres: self._set(spheres=spheres))
        self.marks.setToolTip(tooltip("A sphere has the colour of its greatest force."))
        self.axis = Choice(SLICES, lambda axis: self._set(slice_axis=axis))
        self.place = self._slider(PLACES, self._move_slice)
        self.thickness = WholeNumber(1, 100, lambda _: self._move_slice(), "% thick")
        self.above = self._slider(MOST_ABOVE * TENTHS, lambda: self._set(above=self.above.value() / TENTHS))
        self._above_label = Label(wrap=False)
        names = ("Draw as", "Slice", "Place of the slice", "Thickness of the slice", "Least force shown")
        for control, name in zip((self.marks, self.axis, self.place, self.thickness, self.above), names, strict=True):
            control.setAccessibleName(name)
        self._slice, self._thinning = (
            panel(column(self.place, self.thickness)),
            panel(column(self._above_label, self.above)),
        )
        self.setLayout(column(self.marks, self._thinning, self.axis, self._slice, None))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Forces over 8.88 × mean"))

    def show_view(self, view: Viewpoint, above: float | None, has_spheres: bool) -> None:
        """`above` is the threshold in use, or None for a run without forces."""
        self.marks.set_value(view.spheres)
        self.marks.setVisible(has_spheres)
        self.axis.set_value(view.slice_axis)
        self._slice.setVisible(bool(view.slice_axis))
        self._thinning.setVisible(above is not None)
        self._above_label.setText(f"Forces over {above:g} × mean" if above else "All forces")
        low, high = view.slice_range
        self.thickness.set_value(round(100 * (high - low)))
        spare = 1 - (high - low)
        for slider, value in (
            (self.place, PLACES * (low / spare if spare else 0.5)),
            (self.above, TENTHS * (above or 0)),
        ):
            with QSignalBlocker(slider):
                slider.setValue(round(value))

    def _slider(self, steps: int, moved: Callable[[], None]) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(steps)
        slider.valueChanged.connect(lambda: moved())
        slider.sliderReleased.connect(self._keep)
        return slider

    def _move_slice(self) -> None:
        thickness = self.thickness.value() / 100
        low = (1 - thickness) * self.place.value() / PLACES
        self._set(slice_range=(low, low + thickness))

    def _set(self, **fields: object) -> None:
        self._change(**fields)
        if not (self.place.isSliderDown() or self.above.isSliderDown()):
            self._keep()
