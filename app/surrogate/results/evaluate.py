"""Step 5: how good the chosen model is, and what it has learnt."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from app.surrogate.curves.figures import curve_figures
from app.surrogate.curves.results import CurveTabs
from app.surrogate.reloading import Reloader
from app.surrogate.results import captions
from app.surrogate.results.fitter import Fitter
from app.surrogate.results.found_rows import FoundRows
from app.surrogate.results.page import ResultsPage
from app.surrogate.results.panels import (
    AccuracyPanel,
    ChartPanel,
    DetailsPanel,
    EffectsPanel,
    ImportancePanel,
    LearningPanel,
    ResultTab,
)
from app.surrogate.results.scores import key_figures
from app.widgets.controls import button
from app.widgets.layout import Tabs, clear, column, flow, panel, row
from app.widgets.messages import Symbol
from app.widgets.text import Label, tooltip
from app.widgets.turns import in_next_turn
from core.arrays import Ints
from core.benchmark.verdict import GRADES, STOPPED_EARLY, Grade, Verdict
from core.curves.results import CurveResult
from core.curves.verdict import GRADES as CURVE_GRADES
from core.curves.verdict import judge_curve
from core.study.modelling import Evaluation, TargetResult
from core.tables.cleaning.findings import unconfirmed_inputs

FIGURE_GAP, LEAST_TAB_HEIGHT = 20, 190
GRADE_LEVELS = {"good": "good", "fair": "warning", "poor": "error"}


class EvaluatePage(ResultsPage):
    def __init__(self, fitter: Fitter, reloader: Reloader) -> None:
        super().__init__(fitter, to_the_end=True)
        self.figures = row()
        self.figures.setSpacing(FIGURE_GAP)
        self.accuracy, self.importance, self.effects = AccuracyPanel(), ImportancePanel(), EffectsPanel()
        self.learning, self.details = LearningPanel(), DetailsPanel()
        self.details.picked.connect(self.pickers.pick)
        self.leaderboard.setContentsMargins(0, 8, 0, 0)
        self.tabs = Tabs()
        self.tabs.addTab(self.accuracy, "Accuracy")
        self.tabs.addTab(self.importance, "What matters")
        self.tabs.addTab(self.effects, "How each input acts")
        self.tabs.addTab(self.learning, "Would more runs help?")
        self.tabs.addTab(self.leaderboard, "Leaderboard")
        self.tabs.addTab(self.details, "Inside the model")
        self.tabs.setMinimumHeight(LEAST_TAB_HEIGHT)
        self.tabs.currentChanged.connect(self._draw_tab)
        for charts in self.tabs.findChildren(ChartPanel):
            charts.rows_found.connect(self._find_rows)
        self.found = FoundRows()
        self._reloader = reloader
        tip = "Read the file again, and rerun with the same choices (F5)."
        self.reload_button = button(reloader.text(), reloader.reload, "link", tip)
        self.optimise_button = button(
            "Find best settings…", partial(self.session.place_requested.emit, "screening", "Optimise"), "link"
        )
        self.tabs.setCornerWidget(panel(row(self.reload_button, self.optimise_button)))
        self.body.addLayout(flow(panel(self.figures), None, self.pickers))
        self.body.addWidget(self.tabs, 100)
        self.curves = CurveTabs()
        self.curve_reload_button = button(reloader.text(), reloader.reload, "link", tip)
        self.curves.setCornerWidget(self.curve_reload_button)
        self.body.addWidget(self.curves, 100)
        self.body.addStretch(1)
        self._curve_shown: CurveResult | None = None
        self.body.addWidget(self.found)
        self._shown: Evaluation | None = None
        self._tab_wanted: QWidget = self.accuracy
        self._has_drawn = False

    def refresh(self) -> None:
        super().refresh()
        self.tabs.setVisible(not self.pickers.is_curve)
        curve = self.show_curve(self.curves)
        if curve is not self._curve_shown:
            self._curve_shown = curve
            clear(self.figures)
            if curve:
                self._show_tiles(judge_curve(curve).grade, CURVE_GRADES, curve_figures(curve))
        if self.pickers.is_curve:
            self._show_doubts(judge_curve(curve) if curve else None)
            self.curve_reload_button.setEnabled(self._reloader.possible)
            if self._shown:
                self._offer_tabs(None)
                self._find_rows(np.arange(0))
            if not curve:
                clear(self.figures)
            return
        result, evaluation = self.pickers.result, self.session.modelling.evaluation(self.pickers.target)
        verdict = result.verdict(evaluation) if result and evaluation else None
        if verdict and evaluation:
            self.set_headline(verdict.headline, f"{verdict.evidence} {captions.lone_member(evaluation.final)}".strip())
        else:
            self.set_headline(self._waiting_headline())
        self._show_doubts(verdict)
        self.reload_button.setEnabled(self._reloader.possible)
        self.optimise_button.setEnabled(len(self.session.modelling.surrogates) == len(self.session.modelling.targets))
        if (evaluation and evaluation.final) is not (self._shown and self._shown.final):
            self._find_rows(np.arange(0))
            self._show_figures(result, evaluation)
        self._offer_tabs(evaluation)
        if self._has_drawn:
            self._draw_tab()
        else:
            # Building the page and its first charts in one go would be a visible pause.
            in_next_turn(self, self._draw_tab)

    def _waiting_headline(self) -> str:
        chosen = self.session.modelling.chosen(self.pickers.target)
        if self.fitter.comparing:
            return "The models are still being compared…"
        if chosen:
            return f"Tuning and testing {chosen}…" if self.fitter.running else f"{chosen} has not been tested yet."
        return "No model has a score."

    def _show_doubts(self, verdict: Verdict | None) -> None:
        # The fitter's own message says that the run was stopped, and offers to run it again.
        cautions = [text for text in verdict.cautions if text != STOPPED_EARLY] if verdict else []
        question = unconfirmed_inputs(self.session.modelling.choices) if verdict else ""
        answer = ("Check on Load", partial(self.session.place_requested.emit, "surrogate", "Load"))
        text = "\n".join(filter(None, [*cautions, question]))
        self.messages.set("cautions", text, "warning", *([answer] if question else []))
        self.messages.set("advice", " ".join(verdict.advice) if verdict and verdict.grade != "good" else "", "info")

    def _show_figures(self, result: TargetResult | None, evaluation: Evaluation | None) -> None:
        clear(self.figures)
        if result and evaluation:
            figures = [(each.label, each.value, each.tip) for each in key_figures(result.benchmark, evaluation.final)]
            self._show_tiles(result.verdict(evaluation).grade, GRADES, figures)

    def _show_tiles(self, grade: Grade, grades: str, figures: list[tuple[str, str, str]]) -> None:
        badge = row(
            Symbol(GRADE_LEVELS[grade], GRADE_LEVELS[grade], 30), Label(grade.capitalize(), "figure", wrap=False)
        )
        self.figures.addWidget(tile := panel(badge))
        tile.setToolTip(tooltip(grades))
        for label, value, tip in figures:
            lines = column(Label(value, "figure", wrap=False), Label(label, "muted", wrap=False))
            lines.setSpacing(0)
            tile = panel(lines)
            tile.setToolTip(tooltip(tip))
            self.figures.addWidget(tile)

    def _offer_tabs(self, evaluation: Evaluation | None) -> None:
        """Until there is a model only the leaderboard has something to show. Then the user's tab comes back."""
        before, self._shown = self._shown, evaluation
        if evaluation is None:
            if before:
                self._tab_wanted = self.tabs.currentWidget()
            self.tabs.setCurrentWidget(self.leaderboard)
        for index in range(self.tabs.count()):
            self.tabs.setTabEnabled(index, evaluation is not None or self.tabs.widget(index) is self.leaderboard)
        if evaluation and not before:
            self.tabs.setCurrentWidget(self._tab_wanted)
        if evaluation:
            self.tabs.setTabVisible(self.tabs.indexOf(self.importance), len(evaluation.final.surrogate.inputs) > 1)

    def _draw_tab(self) -> None:
        tab, result = self.tabs.currentWidget(), self.pickers.result
        if isinstance(tab, ResultTab) and result and self._shown:
            self._has_drawn = True
            tab.show_evaluation(result, self._shown)

    def _find_rows(self, rows: Ints) -> None:
        for charts in self.tabs.findChildren(ChartPanel):
            charts.highlight(rows)
        table = self.session.modelling.table
        if len(rows) and table and self._shown:
            self.found.show_rows(rows, table, self._shown)
        else:
            self.found.hide()
