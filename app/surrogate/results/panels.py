"""The tabs of the Evaluate page. Each draws one side of an evaluated model."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from app.plots.chart import Chart
from app.plots.view import ChartView
from app.surrogate.results import captions, charts
from app.surrogate.results.scores import PART_HEADERS, formula_of, part_rows
from app.widgets.controls import Choice, button
from app.widgets.layout import Card, Scrolled, column, panel, row
from app.widgets.overrides import called_by_qt
from app.widgets.table import ViewColumn
from app.widgets.text import Label
from app.widgets.text_table import TextTable
from core.arrays import Ints
from core.models.catalogue import CATALOGUE
from core.study.modelling import Evaluation, TargetResult

NOT_YET = "This has not been worked out yet."
FEWEST_LINES, MOST_LINES, LINE_HEIGHT, ROOM_ROUND_LINES = 3, 20, 15, 135
WIDEST_INPUT_CHOICE = 200


class ResultTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.body = column()
        self.body.setContentsMargins(0, 8, 0, 0)
        self.setLayout(self.body)
        self._shown: tuple[TargetResult, Evaluation] | None = None

    def show_evaluation(self, result: TargetResult, evaluation: Evaluation) -> None:
        if self._shown is None or self._shown[1] is not evaluation:
            self._shown = result, evaluation
            self.draw(result, evaluation)

    def draw(self, result: TargetResult, evaluation: Evaluation) -> None:
        raise NotImplementedError


class ChartPanel(ResultTab):
    """Charts side by side over a caption. Points picked in one are ringed in all."""

    rows_found = Signal(object)

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.views = [ChartView() for _ in widths]
        self.caption = Label(role="muted")
        self.side_by_side = row()
        for view, width in zip(self.views, widths, strict=True):
            self.side_by_side.addWidget(view, width)
            view.selected.connect(self.rows_found)
        self.footer = row(self.caption)
        self.footer.setStretch(0, 1)
        self.body.addLayout(self.side_by_side, 1)
        self.body.addLayout(self.footer)

    def show_charts(self, caption: str, *drawings: Chart) -> None:
        self.caption.setText(caption)
        for index, view in enumerate(self.views):
            view.show_chart(drawings[index] if drawings else None)

    def highlight(self, rows: Ints) -> None:
        for view in self.views:
            view.highlight(rows)


class ByInputPanel(ChartPanel):
    """Its charts have a line for each input, and show as many as there is room to name."""

    def __init__(self) -> None:
        super().__init__(1, 1)
        self.lines = FEWEST_LINES

    @called_by_qt
    def resizeEvent(self, _: QResizeEvent) -> None:
        fitting = (self.height() - ROOM_ROUND_LINES) // LINE_HEIGHT
        before, self.lines = self.lines, min(max(fitting, FEWEST_LINES), MOST_LINES)
        if self._shown and self.lines != before:
            self.draw(*self._shown)


class AccuracyPanel(ChartPanel):
    def __init__(self) -> None:
        super().__init__(4, 4, 3)

    def draw(self, result: TargetResult, evaluation: Evaluation) -> None:
        builders = (charts.parity_chart, charts.residual_chart, charts.residual_histogram)
        self.show_charts(
            f"{captions.ACCURACY} Click a point to find its row.", *(each(evaluation) for each in builders)
        )


class ImportancePanel(ByInputPanel):
    def draw(self, result: TargetResult, evaluation: Evaluation) -> None:
        shapley, sobol, surrogate = evaluation.shapley, evaluation.sobol, evaluation.final.surrogate
        if shapley and sobol:
            sizes = charts.importance_chart(shapley, surrogate, self.lines)
            self.show_charts(captions.importance(sobol), sizes, charts.sobol_chart(sobol, surrogate, self.lines))
        else:
            self.show_charts(NOT_YET)


class EffectsPanel(ByInputPanel):
    def __init__(self) -> None:
        super().__init__()
        self.inputs = Choice(on_change=lambda _: self._draw_dependence())
        self.inputs.setMaximumWidth(WIDEST_INPUT_CHOICE)
        self._chooser = panel(row("Input", self.inputs))
        self.footer.addWidget(self._chooser)
        self.views[0].clicked.connect(self._follow_click)

    def draw(self, result: TargetResult, evaluation: Evaluation) -> None:
        shapley, surrogate = evaluation.shapley, evaluation.final.surrogate
        for widget in (self.views[0], self._chooser):
            widget.setVisible(len(surrogate.inputs) > 1)
        if shapley:
            self.inputs.set_options({int(index): surrogate.inputs[index].name for index in shapley.order})
            self.caption.setText(captions.effects(shapley))
            self.views[0].show_chart(charts.beeswarm_chart(shapley, surrogate, self.lines))
            self._draw_dependence()
        else:
            self.inputs.set_options(())
            self.show_charts(NOT_YET)

    def _draw_dependence(self) -> None:
        if self._shown and (shapley := self._shown[1].shapley):
            surrogate = self._shown[1].final.surrogate
            self.views[1].show_chart(charts.dependence_chart(shapley, surrogate, self.inputs.value()))

    def _follow_click(self, _: int, __: float, y: float) -> None:
        self.inputs.setCurrentIndex(int(np.clip(round(y), 0, self.inputs.count() - 1)))


class LearningPanel(ChartPanel):
    def __init__(self) -> None:
        super().__init__(2)
        self.answer = Label()
        self.side_by_side.addWidget(Card("What would help", Scrolled(column(self.answer, None))), 1)

    def draw(self, result: TargetResult, evaluation: Evaluation) -> None:
        if curve := evaluation.learning:
            self.answer.setText("\n\n".join(result.verdict(evaluation).advice))
            self.show_charts(
                captions.learning(curve), charts.learning_chart(curve, result.target, result.benchmark.noise_floor)
            )
        else:
            self.answer.clear()
            self.show_charts(NOT_YET)


class DetailsPanel(ResultTab):
    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.formula, self.story = Label(role="headline"), Label()
        for label in (self.formula, self.story):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._other_formula = ""
        self.other_formula = button("", lambda: self.picked.emit(self._other_formula), "link")
        self.parts = TextTable()
        made_of = Card("What it is made of", self.formula, row(self.other_formula, None), self.parts, None)
        cards = row(made_of, Card("How it was chosen", Scrolled(column(self.story, None))))
        cards.setStretch(0, 3)
        cards.setStretch(1, 2)
        self.body.addLayout(cards)

    def draw(self, result: TargetResult, evaluation: Evaluation) -> None:
        final, benchmark = evaluation.final, result.benchmark
        formula, model = formula_of(final), final.surrogate.model
        self.formula.show_text(formula and f"{result.target.name} = {formula}")
        rivals = [entry.model for entry in benchmark.entries if formula and entry.model != model]
        self._other_formula = next((name for name in rivals if CATALOGUE[name].family == CATALOGUE[model].family), "")
        self.other_formula.setText(f"Use {self._other_formula} instead")
        self.other_formula.setVisible(bool(self._other_formula))
        cells = zip(*part_rows(final), strict=True)
        self.parts.set_columns([ViewColumn(header, values) for header, values in zip(PART_HEADERS, cells, strict=True)])
        self.parts.fit_height()
        self.parts.setVisible(not formula)
        self.story.setText("\n\n".join([captions.making(benchmark, final), *benchmark.notes]))
