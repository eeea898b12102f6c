"""The fields that edit a drawing, one chart at a time."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtWidgets import QLineEdit, QWidget

from app.plots import editing
from app.plots.chart import Drawing, Grid, charts_of
from app.plots.dialog.axis_fields import AxisFields
from app.widgets.controls import Choice, check_box
from app.widgets.layout import Tabs, column, form, row
from core.errors import InputError
from core.study.chart_edits import AxisEdit, ChartEdits

T = TypeVar("T")
CROPPING = "Some data lie outside this range."


class ChartFields(QWidget):
    def __init__(self, drawing: Drawing, edits: ChartEdits, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.edits, self._drawing, self._on_change = edits, drawing, on_change
        self.problem = self.remark = ""
        """Why the fields cannot be drawn, and what the user should know of them."""
        self._charts, self._axes = charts_of(drawing), editing.axes_of(drawing)
        self.which = Choice(dict(enumerate(map(self._name, range(len(self._charts))))), lambda _: self._show_chart())
        self.which.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.alone = check_box("Only this", lambda _: on_change(), "Save this chart without the others")
        self.title, self.scale = QLineEdit(placeholderText="None"), QLineEdit()
        self.heading = QLineEdit(placeholderText="None")
        for field in (self.heading, self.title, self.scale):
            field.textEdited.connect(lambda _: self._read())
        self.sides = {side: AxisFields(self._read) for side in ("x", "y")}
        self.tabs = Tabs()
        for fields in self.sides.values():
            self.tabs.addTab(fields, "")
        choice = row(self.which, self.alone)
        choice.setStretch(0, 1)
        self._form = form(
            ("Heading", self.heading), ("Chart", choice), ("Title", self.title), ("Colour bar", self.scale)
        )
        self._form.setRowVisible(choice, len(self._charts) > 1)
        self._form.setRowVisible(self.heading, isinstance(drawing, Grid))
        if isinstance(drawing, Grid) and drawing.corner:
            # Its cells have no words or ticks of their own.
            self._form.setRowVisible(self.title, False)
            self.alone.hide()
        self.setLayout(column(self._form, self.tabs))
        self._shown: list[AxisFields] = []
        self._show_chart()

    def reset(self) -> None:
        """Forget the edits of this drawing, and of no other."""
        keys = [key(chart) for chart in self._charts for key in (editing.title_key, editing.scale_key)]
        titles = _updated(self.edits.titles, dict.fromkeys([*keys, editing.title_key(self._drawing)]))
        self.edits = ChartEdits(titles, _updated(self.edits.axes, dict.fromkeys(each.key for each in self._axes)))
        self._show_chart()

    def _show_chart(self) -> None:
        place = self.which.value()
        chart, titles = self._charts[place], self.edits.titles
        self.heading.setText(titles.get(editing.title_key(self._drawing), self._drawing.title))
        self.title.setText(titles.get(editing.title_key(chart), chart.title))
        self.scale.setText(titles.get(editing.scale_key(chart), chart.scale.label) if chart.scale else "")
        self._form.setRowVisible(self.scale, chart.scale is not None)
        self._shown = []
        for tab, (side, fields) in enumerate(self.sides.items()):
            shared = next((each for each in self._axes if (place, side) in each.members), None)
            self.tabs.setTabVisible(tab, shared is not None)
            self.tabs.setTabText(tab, "Radius" if chart.polar else f"{side.upper()} axis")
            if shared:
                fields.show_axis(shared, self.edits.axes.get(shared.key, AxisEdit()), chart.polar)
                self._shown.append(fields)
        self.tabs.setVisible(bool(self._shown))
        self._read()

    def _read(self) -> None:
        """An axis whose fields cannot be drawn keeps its last good edit."""
        chart = self._charts[self.which.value()]
        titles = {editing.title_key(chart): _if_changed(self.title.text(), chart.title)}
        if isinstance(self._drawing, Grid):
            titles[editing.title_key(self._drawing)] = _if_changed(self.heading.text(), self._drawing.title)
        if chart.scale:
            titles[editing.scale_key(chart)] = _if_changed(self.scale.text(), chart.scale.label)
        axes: dict[str, AxisEdit | None] = {}
        self.problem = self.remark = ""
        for fields in self._shown:
            try:
                edit = fields.edit()
                if editing.check(self._drawing, fields.shared, edit):
                    self.remark = CROPPING
                axes[fields.shared.key] = _if_changed(edit, AxisEdit())
            except InputError as error:
                self.problem = str(error)
        self.edits = ChartEdits(_updated(self.edits.titles, titles), _updated(self.edits.axes, axes))
        self._on_change()

    def _name(self, place: int) -> str:
        labels = (each.axis.label for side in "yx" for each in self._axes if (place, side) in each.members)
        return self._charts[place].title or " against ".join(filter(None, labels)) or f"Chart {place + 1}"


def _if_changed(value: T, usual: T) -> T | None:
    return None if value == usual else value


def _updated(kept: dict[str, T], changes: Mapping[str, T | None]) -> dict[str, T]:
    """None removes a key."""
    return {key: value for key, value in {**kept, **changes}.items() if value is not None}
