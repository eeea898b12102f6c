"""The map of the chance that all limits hold, with the choice of its factors."""

from PySide6.QtWidgets import QWidget

from app.plots.view import ChartView
from app.screening.optimise.chance_chart import chance_chart
from app.surrogate.use.map_axes import MapAxes
from app.widgets.layout import column, panel, row
from app.widgets.page import Page
from core.optimisation.design_space.chance_map import ChanceMap, chance_map
from core.optimisation.results import Optimum
from core.study.optimising import Optimising

WIDEST_CHOICE = 160


class ChanceView(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._wanted: tuple[object, ...] = ()
        self.chart = ChartView()
        self.axes = MapAxes(lambda headers: page.session.edit_screening("Map other factors", map_inputs=headers))
        for choice in self.axes.choices:
            choice.setMaximumWidth(WIDEST_CHOICE)
        pairs = zip(self.axes.names, self.axes.choices, strict=True)
        self._choices = panel(row(*(widget for pair in pairs for widget in pair), None))
        self.setLayout(column(self.chart, self._choices))

    def show_map(self, optimising: Optimising, optimum: Optimum) -> None:
        line, headers, surrogates = optimising.screening.chosen, optimising.screening.map_inputs, optimising.surrogates
        if (wanted := (optimum, line, headers)) == self._wanted:
            return

        def done(mapped: ChanceMap) -> None:
            self.chart.show_chart(chance_chart(mapped, optimum.name(line)))
            self.axes.show_axes(surrogates[0], mapped.surface)

        def cancelled(_: object) -> None:
            self._wanted = ()
            self.chart.show_chart(None)

        self._wanted = wanted
        self._choices.setVisible(len(surrogates[0].inputs) > 2)
        self._page.run(
            "screening.map",
            lambda runner: runner.call(chance_map, surrogates, optimising.request, optimum, line, headers),
            done,
            "Drawing the map…",
            cancelled=cancelled,
        )
