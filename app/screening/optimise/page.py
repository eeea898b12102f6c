"""Say what is wanted, and get the settings for it."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent

from app.plots.view import ChartView
from app.screening.modelled_page import ModelledPage
from app.screening.optimise.axes import shown_axes
from app.screening.optimise.bounds import Bounds
from app.screening.optimise.chance_view import ChanceView
from app.screening.optimise.charts import contest_grid, optimum_chart, plotted_variables
from app.shell.session import Session
from app.surrogate.use.profiler import Profiler
from app.widgets.controls import Choice, button, check_box
from app.widgets.goals import Goals, request_editor
from app.widgets.layout import Tabs, column, padded, panel, row
from app.widgets.overrides import called_by_qt
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.optimisation.request import Request
from core.optimisation.results import Optimum
from core.optimisation.tabulation import contests_table, optimum_table, results_table, settings_table
from core.optimisation.wording import contest_finding, detail, headline
from core.study.optimising import Optimising

METHODS = {"automatic": "Automatic (recommended)", "grey wolf": "Grey wolf", "particle swarm": "Particle swarm"}
CAUTION_TIP = (
    "A search finds a model's errors as readily as its peaks. With this ticked, settings lose by being uncertain, "
    "and are kept inside the data."
)
ROBUST_TIP = "Sets the goals aside, and finds the most robust settings and their safe ranges."
WIDEST_AXIS_CHOICE = 160
SETTINGS, LIMITS, PROFILER, PROPOSALS, SEARCH = range(5)


class OptimisePage(ModelledPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Optimum | None = None
        self._profiled: tuple[Optimum, int] | None = None
        self._change = request_editor(session, lambda: session.optimising.request, partial(self.messages.set, "typed"))
        self.bounds = Bounds(self._change)
        self.bounds.table.refused.connect(partial(self.messages.set, "typed"))
        self.chart, self.contest_chart, self.profiler = ChartView(), ChartView(), Profiler()
        self.chart.selected.connect(self._click_chart)
        self.across, self.up = (Choice((), lambda _: self._keep_axes()) for _ in range(2))
        for choice in (self.across, self.up):
            choice.setMaximumWidth(WIDEST_AXIS_CHOICE)
        self._axes = panel(row("Across", self.across, "Up", self.up, None))
        self.settings, self.results, self.proposals = (ResultTable() for _ in range(3))
        self.proposals.table.rows_selected.connect(lambda lines: self._choose(min(lines, default=0)))
        self.method = Choice(METHODS, lambda method: self._change(lambda request: replace(request, method=method)))
        self.cautious = check_box(
            "Prefer settings that the data supports",
            lambda cautious: self._change(lambda request: replace(request, cautious=cautious)),
            CAUTION_TIP,
        )
        for name, choice in (("Across", self.across), ("Up", self.up), ("Search method", self.method)):
            choice.setAccessibleName(name)
        self.contest_finding = Label()
        self.back = button("Back to the recommended settings", lambda: self._choose(0), "link")
        self.save = button("Save proposals…", self._save)
        self.tabs = Tabs()
        settings = column(self.settings, self.results)
        settings.setStretch(0, 1)
        search = column(row("Search by", self.method, self.cautious, None), self.contest_finding, self.contest_chart)
        search.setStretch(2, 1)
        for title, content in (
            ("Settings", settings),
            ("Factor limits", column(self.bounds)),
            ("Profiler", column(self.profiler)),
            ("All proposals", column(self.proposals, row(None, self.save))),
            ("Search method", search),
        ):
            self.tabs.addTab(padded(content), title)
        show_models = partial(session.place_requested.emit, "surrogate", "Evaluate")
        self.tabs.setCornerWidget(
            button("See the models", show_models, "link", "How they were fitted, and how good they are")
        )
        self.tabs.currentChanged.connect(lambda _: self.refresh())
        self.chance = ChanceView(self)
        self._charts = panel(column(self.chance, self.chart, self._axes, self.back))
        halves = row(self._charts, self.tabs)
        halves.setStretch(0, 4)
        halves.setStretch(1, 7)
        self.goals = Goals(self._change)
        self.wander = button("Say how much the settings wander", lambda: self.tabs.setCurrentIndex(LIMITS), "link")
        self.drop_goals = button("Only keep the limits", lambda: self._change(Request.without_aims), "link", ROBUST_TIP)
        self._asked = panel(row(self.goals, column(None, self.drop_goals, self.wander)))
        self.content.addWidget(self._asked)
        self.content.addLayout(halves, 1)
        THEME.changed.connect(self._follow_study)

    def show_models(self, optimising: Optimising) -> None:
        request = optimising.request
        self._show_goals(optimising)
        self.bounds.show_bounds(optimising.surrogates, request)
        self.method.set_value(request.method)
        self.method.setEnabled(request.has_aim)
        self.cautious.setChecked(request.cautious)
        self.messages.set("doubts", " ".join(optimising.doubts), "warning")
        waiting = self.keep_current(optimising, "optimum", wanted=request.has_answer)
        optimum = optimising.optimum
        for widget in (self._charts, self.settings, self.results, self.proposals, self.save, self.profiler):
            widget.setEnabled(optimum is not None)
        chosen = optimising.screening.chosen
        self.messages.set("notes", " ".join(optimum.warnings(chosen)) if optimum else "", "warning")
        if optimum:
            self._show_optimum(optimising, optimum, chosen)
        elif waiting:
            self.set_headline("Searching for the best settings…", self.detail.text())
        else:
            self._show_nothing(request)
        self._charts.setVisible(self._shown is not None and not self._needs_the_width(self.tabs.currentIndex()))
        self._show_contests(optimising)

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.goals.lines and not event.spontaneous() and not self.session.optimising.request.has_aim:
            QTimer.singleShot(0, self, lambda: self.goals.lines[0].aim.setFocus())

    def _show_goals(self, optimising: Optimising) -> None:
        request = optimising.request
        self.goals.show_goals(optimising.modelling.responses, request)
        self._asked.setVisible(self.tabs.currentIndex() != PROFILER)
        limited = any(goal.low is not None or goal.high is not None for goal in request.goals)
        self.wander.setVisible(limited and not request.wander and not THEME.compact)
        self.drop_goals.setVisible(limited and any(goal.sign for goal in request.goals) and not THEME.compact)

    def _needs_the_width(self, tab: int) -> bool:
        return tab in (SEARCH, PROFILER) or (THEME.compact and tab == PROPOSALS)

    def _show_nothing(self, request: Request) -> None:
        self._shown = None
        for widget in (self.settings, self.results, self.proposals):
            widget.hide()
        if request.has_answer:
            self.set_headline("There are no settings to propose.")
        else:
            self.set_headline(
                "What do you want of each response?",
                "Choose Maximise or Minimise, or type its limits or a value to match and press Enter.",
            )

    def _show_optimum(self, optimising: Optimising, optimum: Optimum, chosen: int) -> None:
        self.set_headline(headline(optimum, chosen), detail(optimum, chosen))
        if optimum is not self._shown:
            if not optimum.is_most_robust:
                self._offer_axes(optimum)
            self.proposals.show_result(optimum_table(optimum, range(len(optimum.proposals))))
        self._shown = optimum
        choosing = self.tabs.currentIndex() == PROPOSALS and not optimum.is_most_robust
        mapped = optimum.design_space is not None and not choosing
        if mapped:
            self.chance.show_map(optimising, optimum)
        else:
            self.chart.show_chart(optimum_chart(optimum, chosen, (self.across.value(), self.up.value())))
            self.chart.highlight(np.arange(0))
        self.chance.setVisible(mapped)
        self.chart.setVisible(not mapped)
        self._axes.setVisible(not mapped and len(optimum.traded) > 1)
        self.back.setVisible(chosen > 0)
        self.settings.show_result(settings_table(optimum, chosen))
        self.results.show_result(results_table(optimum, chosen))
        self.results.table.fit_height(3)
        self.proposals.table.select_rows([chosen])
        for table in (self.settings, self.results, self.proposals):
            table.show()
        if self.tabs.currentIndex() == PROFILER and self._profiled != (optimum, chosen):
            self._profiled = optimum, chosen
            self.profiler.set_models(optimising.searched)
            self.profiler.set_point(optimum.proposals.point(chosen))

    def _offer_axes(self, optimum: Optimum) -> None:
        names = dict(enumerate(variable.name for variable in plotted_variables(optimum)))
        for choice, place in zip(
            (self.across, self.up), shown_axes(optimum, self.session.study.report.shown.axes), strict=True
        ):
            choice.set_options(names)
            choice.set_value(place)

    def _keep_axes(self) -> None:
        if self._shown:
            variables = plotted_variables(self._shown)
            self.session.store_shown(axes=tuple(variables[each.value()].header for each in (self.across, self.up)))

    def _show_contests(self, optimising: Optimising) -> None:
        raced = bool(optimising.optimum) and not optimising.request.seeks_design_space
        self.keep_current(optimising, "contests", wanted=raced and self.tabs.currentIndex() == SEARCH)
        contests = optimising.contests
        self.contest_chart.show_chart(contest_grid(contests) if contests else None)
        legend = [contests_table(contests).legend] if contests else []
        self.contest_finding.setText(" ".join([*map(contest_finding, contests), *legend]))

    def _click_chart(self, lines: np.ndarray) -> None:
        if len(lines) and self._shown:
            self._choose(int(lines.min()))

    def _choose(self, line: int) -> None:
        # Not undoable: after an undo, the line could belong to another optimum.
        self.session.store_screening(chosen=line)

    def _save(self) -> None:
        optimising = self.session.optimising
        if optimum := optimising.optimum:
            self.save_table("Save the proposals", "proposals.xlsx", optimising.with_predictions(optimum.proposals))
