"""The profiler: a curve for each input and target. Drag one input, and all move."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from app.plots.chart import Grid
from app.plots.view import ChartView
from app.surrogate.curves.charts import predicted_chart, reach_of
from app.surrogate.use.charts import curves_reach, profile_columns, profile_grid, profile_order
from app.surrogate.use.input_slider import InputSlider
from app.widgets.controls import Choice, button
from app.widgets.latest import Latest
from app.widgets.layout import Folded, Scrolled, clear, column, row
from app.widgets.messages import Messages
from app.widgets.overrides import called_by_qt
from app.widgets.text import ElidedLabel, Label, tooltip
from app.widgets.typed import NumberField, number_or_none
from core.curves.predicting import PredictedCurve, predict_curve, with_curves
from core.curves.results import CurveResult
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.numbers import rounded
from core.prediction.columns import inputs_of
from core.prediction.point import Point, data_range, point_of, pointed_at, rebalanced, stepped, why_outside
from core.prediction.profile import Limits, Profile, profile, reach, sweep_limits
from core.tables.dataset import Variable

SIDE_WIDTH, FIELD_WIDTH, NARROWEST_CHART = 310, 108, 155
KEY_STEPS, MOST_CURVES_ABREAST = 8, 3
MOST_IN_TABLE_ORDER = 8
"""Of more inputs, the strongest come first."""
MOST_CHARTED = 3
"""Of more targets, the user picks one for the charts, and the others' predictions are listed."""


class Profiler(QWidget):
    moved = Signal(object)
    """The point, when the user has finished changing it."""
    picked = Signal(str)
    """The header of the target that the user chose for the charts."""

    def __init__(self) -> None:
        super().__init__()
        self.surrogates: tuple[Surrogate, ...] = ()
        self.curves: tuple[CurveResult, ...] = ()
        self.predicted: list[PredictedCurve] = []
        self.curve_view = ChartView()
        self.curve_view.hide()
        self.sliders: dict[str, InputSlider] = {}
        self._models: tuple[Surrogate, ...] = ()
        self._curve_reaches: list[Limits] = []
        self.point: Point = {}
        self.profile: Profile | None = None
        self.view = ChartView(drags_x=True)
        self.view.dragged.connect(self._drag)
        self.fields: dict[str, NumberField | Choice] = {}
        self.readouts: list[tuple[Label, Label]] = []
        self.target = Choice(on_change=self._pick)
        self.target.setAccessibleName("Target")
        self.listed: list[Label] = []
        self._list = QGridLayout()
        self._list.setColumnStretch(0, 1)
        self.all_targets = Folded("All targets", self._list)
        self._latest: _Frame | None = None
        self.messages = Messages()
        self.reset_button = button("Typical settings", self._reset, "link")
        self._limits: dict[str, Limits] = {}
        self._reaches: list[Limits] = []
        self._names: list[Label] = []
        self._order: list[int] = []
        self.work = Latest(self._show, self)
        self._results, self._settings = column(), QGridLayout()
        self._results.setSpacing(1)
        self._settings.setVerticalSpacing(4)
        self._settings.setColumnStretch(0, 1)
        reset = row(self.reset_button, None)
        side = Scrolled(
            column(self.target, self._results, self.all_targets, self.messages, self._settings, reset, None)
        )
        side.setFixedWidth(SIDE_WIDTH)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(row(side, column(self.curve_view, self.view)))

    def set_models(self, surrogates: Sequence[Surrogate], curves: Sequence[CurveResult] = ()) -> None:
        """The point goes back to typical settings, unless the models are those that it has already."""
        if (tuple(surrogates), tuple(curves)) == (self.surrogates, self.curves):
            return
        self.surrogates, self.point, self.profile, self._latest = tuple(surrogates), {}, None, None
        self.work.drop()
        self.curves, self.predicted, self._models = tuple(curves), [], with_curves(surrogates, curves)
        for view, shown in ((self.view, surrogates), (self.curve_view, curves)):
            view.show_chart(None)
            view.setVisible(bool(shown))
        self._make_readouts()
        clear(self._settings)
        inputs = inputs_of(self._models)
        self.fields = {each.header: self._field(each) for each in inputs}
        self._names = [ElidedLabel(each.label) for each in inputs]
        self.sliders = {
            each.header: InputSlider(each, data_range(self._models, each), partial(self._move, each.header))
            for each in inputs
            if curves and not each.categories
        }
        self._arrange(list(range(len(self.fields))))
        self.set_point({})

    def set_point(self, point: Mapping[str, float]) -> None:
        """Without `moved`. Inputs that are not named get their typical values."""
        typical = point_of(self._models, {})
        wanted = {header: float(point.get(header, value)) for header, value in typical.items()}
        if wanted != self.point:
            self.point, self._limits, self._reaches = wanted, sweep_limits(self._models, wanted), []
            self._curve_reaches = [reach_of(curve) for curve in self.curves]
            self._predict()

    @called_by_qt
    def resizeEvent(self, _: QEvent) -> None:
        self._draw()

    def show_target(self, header: str) -> None:
        """Without `picked`. Only one of many targets can be chosen."""
        if self._has_many and header in (each.target.header for each in self.surrogates):
            self.target.set_value(header)
            if self._latest and self.profile and self.profile.targets[0].prediction.target.header != header:
                self.profile = None
                self._show(self._latest)

    def _pick(self, header: str) -> None:
        self.show_target(header)
        self.picked.emit(header)

    @property
    def _has_many(self) -> bool:
        return len(self.surrogates) > MOST_CHARTED

    @property
    def _charted(self) -> list[int]:
        """The places of the targets that have charts."""
        return [self.target.currentIndex()] if self._has_many else list(range(len(self.surrogates)))

    def _make_readouts(self) -> None:
        clear(self._results)
        clear(self._list)
        targets = [each.target for each in self.surrogates]
        self.target.set_options({each.header: each.name for each in targets})
        for widget in (self.target, self.all_targets):
            widget.setVisible(self._has_many)
        self.readouts = [(Label(role="figure"), Label(role="muted")) for _ in self._charted]
        for target, (value, interval) in zip(targets, self.readouts, strict=False):
            for label in (
                (value, interval) if self._has_many else (ElidedLabel(target.name, "heading"), value, interval)
            ):
                self._results.addWidget(label)
            self._results.addSpacing(6)
        self.listed = [Label(wrap=False) for _ in targets if self._has_many]
        for line, value in enumerate(self.listed):
            self._list.addWidget(ElidedLabel(targets[line].name), line, 0)
            self._list.addWidget(value, line, 1)

    def _arrange(self, order: list[int]) -> None:
        self._order, fields = order, list(self.fields.values())
        for line, place in enumerate(order):
            for side, widget in enumerate((self._names[place], fields[place])):
                self._settings.removeWidget(widget)
                self._settings.addWidget(widget, 2 * line if self.sliders else line, side)
            if slider := self.sliders.get(list(self.fields)[place]):
                self._settings.removeWidget(slider)
                self._settings.addWidget(slider, 2 * line + 1, 0, 1, 2)

    def _field(self, variable: Variable) -> NumberField | Choice:
        field: NumberField | Choice
        if variable.categories:
            field = Choice(dict(enumerate(variable.categories)), partial(self._set, variable.header))
        else:
            field = _SteppedField(variable.label, partial(self._type, variable), partial(self._step, variable))
        field.setFixedWidth(FIELD_WIDTH)
        field.setAccessibleName(variable.label)
        return field

    def _set(self, header: str, value: float) -> None:
        self.set_point(rebalanced(self._models, self.point | {header: value}, [header]))
        self.moved.emit(dict(self.point))

    def _type(self, variable: Variable, text: str) -> None:
        try:
            value = number_or_none(text, variable.name)
        except InputError as error:
            self.messages.set("typed", str(error))
            value = None
        if value is not None and variable.log and value <= 0:
            self.messages.set("typed", f"{variable.name} has a log scale, so it must be above 0.")
        elif value is not None:
            self._set(variable.header, value)
        self.fields[variable.header].set_value(self.point[variable.header])

    def _step(self, variable: Variable, direction: int) -> None:
        limits = data_range(self._models, variable)
        self._set(variable.header, stepped(self.point[variable.header], limits, KEY_STEPS, direction, variable.log))

    def _reset(self) -> None:
        self.set_point({})
        self.moved.emit(dict(self.point))

    def _drag(self, chart: int, x: float, ended: bool) -> None:
        assert self.profile
        _, place = profile_order(self.profile, profile_columns(self.profile, self._most_columns))[chart]
        variable = self.profile.targets[0].curves[place].input
        self._move(variable.header, pointed_at(variable, x, self._limits[variable.header]), ended)

    def _move(self, header: str, value: float, ended: bool) -> None:
        self.point = rebalanced(self._models, self.point | {header: value}, [header])
        self._predict()
        if ended:
            self.moved.emit(dict(self.point))

    def _predict(self) -> None:
        self.messages.clear("typed")
        for header, field in self.fields.items():
            field.set_value(self.point[header])
        for header, slider in self.sliders.items():
            slider.show_setting(self.point[header])
        self.work.request(partial(_frame, self.surrogates, self.curves, self.point, self._limits, self._reaches))

    def _show(self, frame: "_Frame") -> None:
        self._latest = frame
        if frame.profile:
            self._show_numbers(frame.profile, frame.reaches)
        self.predicted = frame.curves
        for place, curve in enumerate(frame.curves):
            # Outside the data the band can be wide enough to flatten all else.
            values = np.hstack(curve.legs)[1 : 2 if curve.outside else 4]
            low, high = self._curve_reaches[place]
            self._curve_reaches[place] = min(low, float(values.min())), max(high, float(values.max()))
        is_outside = (frame.profile and frame.profile.outside) or any(curve.outside for curve in frame.curves)
        warning = why_outside(self._models, frame.point) if is_outside else ""
        if warning != self.messages.text("outside"):
            self.messages.set("outside", warning, "warning")
        self._draw()

    def _show_numbers(self, found: Profile, reaches: list[Limits]) -> None:
        charted = replace(found, targets=tuple(found.targets[place] for place in self._charted))
        if self.profile is None and len(self.fields) > MOST_IN_TABLE_ORDER:
            self._arrange(charted.by_strength)
        self.profile = charted.only(self._order)
        # The scales only grow, so that it is the curves that are seen to move.
        self._reaches = [
            (min(low, now[0]), max(high, now[1]))
            for (low, high), now in zip(reaches, map(curves_reach, found.targets), strict=True)
        ]
        for target, (value, interval) in zip(self.profile.targets, self.readouts, strict=True):
            value.setText(target.prediction.value_text)
            interval.setText(f"90% interval: {target.prediction.interval_text}")
        for target, value in zip(found.targets, self.listed, strict=False):
            value.setText(target.prediction.value_text)
            value.setToolTip(tooltip(f"90% interval: {target.prediction.interval_text}"))

    @property
    def _most_columns(self) -> int:
        return (self.width() - SIDE_WIDTH - 80) // NARROWEST_CHART

    def _draw(self) -> None:
        if self.profile:
            reaches = [self._reaches[place] for place in self._charted] if self._reaches else []
            self.view.show_chart(profile_grid(self.profile, self._most_columns, reaches))
        if self.predicted:
            charts = tuple(map(predicted_chart, self.predicted, self._curve_reaches))
            self.curve_view.show_chart(Grid(charts, min(len(charts), MOST_CURVES_ABREAST)))


class _Frame(NamedTuple):
    point: Point
    profile: Profile | None
    reaches: list[Limits]
    curves: list[PredictedCurve]


def _frame(
    surrogates: Sequence[Surrogate],
    curves: Sequence[CurveResult],
    point: Point,
    limits: dict[str, Limits],
    reaches: list[Limits],
) -> _Frame:
    numbers = profile(surrogates, point, limits) if surrogates else None
    reaches = reaches or [reach(surrogate) for surrogate in surrogates]
    return _Frame(point, numbers, reaches, [predict_curve(curve, point) for curve in curves])


class _SteppedField(NumberField):
    def __init__(self, name: str, on_edit: Callable[[str], None], on_step: Callable[[int], None]) -> None:
        super().__init__(name, "", on_edit, "Type a value, or step it with the up and down keys")
        self._on_step = on_step

    def set_value(self, value: float | None) -> None:
        super().set_value(None if value is None else rounded(value, 7))

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.editingFinished.emit()
            self._on_step(1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            super().keyPressEvent(event)
