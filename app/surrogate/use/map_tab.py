"""The contour map of two inputs or of a blend, with the runs on it."""

from functools import partial

import numpy as np

from app.plots.chart import Chart
from app.plots.view import ChartView
from app.surrogate.results.found_rows import FoundRows
from app.surrogate.use.map_axes import MapAxes
from app.surrogate.use.map_chart import surface_chart
from app.surrogate.use.tab import PROFILER_SETTINGS, Tab
from app.widgets.controls import Choice
from app.widgets.layout import Scrolled, column, form, panel, row
from app.widgets.page import Page
from app.widgets.text import Label
from core.arrays import Ints
from core.models.surrogate import Surrogate
from core.prediction.columns import inputs_of
from core.prediction.point import Point, point_of, predict_point, range_text, rebalanced, settings_of, why_outside
from core.prediction.surface import Surface, held_text, map_inputs, map_model, surface
from core.study.modelling import Modelling
from core.workers.tasks import Runner

SIDE_WIDTH = 310


class MapTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.target = Choice(on_change=lambda header: self.edit("Map another target", map_target=header))
        self.axes = MapAxes(lambda headers: self.edit("Map other inputs", map_inputs=headers))
        for choice in (self.target, *self.axes.choices):
            choice.setFixedWidth(SIDE_WIDTH - 80)
        self.about, self.view, self.found = Label(role="muted"), ChartView(), FoundRows()
        self.view.selected.connect(self._find_rows)
        self.view.clicked.connect(self._move)
        self._fields = form(("Target", self.target))
        for name, choice in zip(self.axes.names, self.axes.choices, strict=True):
            self._fields.addRow(name, choice)
        side = Scrolled(column(self._fields, self.about, None))
        side.setFixedWidth(SIDE_WIDTH)
        self._content = panel(row(side, self.view))
        self.setLayout(column(self._content, self.found))
        self._drawn: tuple[object, ...] = ()
        self._shown: Surface | None = None

    @property
    def _model(self) -> Surrogate:
        return map_model(self.surrogates, self.use.map_target)

    @property
    def relies_on(self) -> list[Surrogate]:
        return [self._model]

    def refresh(self) -> None:
        model, point = self._model, self.point
        self._fields.setRowVisible(0, len(self.surrogates) > 1)
        self.target.set_options({each.target.header: each.target.label for each in self.surrogates})
        self.target.set_value(model.target.header)
        self._content.setVisible(len(model.inputs) > 1)
        if len(model.inputs) < 2:
            self._show(None, None)
            self.page.set_headline("A map needs two inputs, and this model has one.", "The profiler shows all of it.")
            return
        wanted = (model, point, self.use.map_inputs)
        if wanted == self._drawn and self._shown:
            self._describe(self._shown)
            return
        if not self._drawn or self._drawn[0] is not model:
            self._show(None, None)
            self.page.set_headline("Drawing the map…")

        def done(result: tuple[Surface, Chart]) -> None:
            if model in self.surrogates:
                self._drawn = wanted
                self._show(*result)

        def cancelled(_: None) -> None:
            self._show(None, None)
            self.page.set_headline("The map was not drawn.", "Come back to this tab to draw it.")

        self._drawn = (model,)
        self.page.run(
            "use.map",
            partial(_mapped, self.session.modelling, model, point),
            done,
            "Drawing the map…",
            cancelled=cancelled,
        )

    def _show(self, shown: Surface | None, chart: Chart | None) -> None:
        self._shown = shown
        self.view.show_chart(chart)
        self.axes.show_axes(self._model, shown)
        if shown is None:
            self.about.setText("")
            self.view.highlight([])
            self.found.hide()
        elif self.isVisible():
            self._describe(shown)

    def _describe(self, shown: Surface) -> None:
        model, inside = self._model, shown.predicted[~shown.outside]
        here, held = predict_point(model, shown.point), held_text(model, shown, PROFILER_SETTINGS)
        if len(inside):
            ends = range_text(shown.target, inside.min(), inside.max())
            self.page.set_headline(f"Over this map, {shown.target.name} runs from {ends}.", held)
        else:
            self.page.set_headline("All of this map is outside the data.", held)
        self.about.setText(
            f"At the diamond: {here.value_text} (90% interval {here.interval_text}). "
            f"{why_outside([model], shown.point) if here.outside else ''}\n\n"
            "Click the map to move the diamond, or a run to see its row. Runs are drawn whatever their other inputs."
        )

    def _move(self, _: int, x: float, y: float) -> None:
        if (shown := self._shown) and not len(self.view.highlighted) and (moved := shown.settings_at(x, y)):
            surrogates = self.surrogates
            point = rebalanced(
                surrogates, point_of(surrogates, settings_of(inputs_of(surrogates), self.point) | moved), moved
            )
            self.edit(
                "Change the settings",
                map_inputs=tuple(each.header for each in shown.mapped),
                point=settings_of(inputs_of(surrogates), point),
            )

    def _find_rows(self, rows: Ints) -> None:
        modelling = self.session.modelling
        evaluation = modelling.evaluation(self._model.target.header)
        if len(rows) and modelling.table and evaluation:
            self.found.show_rows(np.asarray(rows), modelling.table, evaluation)
        else:
            self.found.hide()


def _mapped(modelling: Modelling, model: Surrogate, point: Point, _: Runner) -> tuple[Surface, Chart]:
    result = surface(model, point, *map_inputs(model, point, modelling.use.map_inputs))
    return result, surface_chart(result, modelling.dataset(model.target.header))
