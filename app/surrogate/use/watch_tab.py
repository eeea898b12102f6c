"""Runs that were measured after the fit, on a control chart."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QGuiApplication

from app.plots.view import ChartView
from app.shell.routing import TABLES_TO_OPEN
from app.surrogate.use.control_charts import HOW_TO_READ, control_charts
from app.surrogate.use.tab import PastingTab
from app.widgets import dialogs
from app.widgets.controls import Choice, button
from app.widgets.layout import Tabs, column, row
from app.widgets.messages import Messages
from app.widgets.page import Page
from app.widgets.text import Label
from core.models.surrogate import Surrogate
from core.prediction.watch import Watch
from core.study.watching import Checks, check_models, with_new_runs
from core.tables.reading.files import file_sources, pasted_source, read_sources
from core.tables.table import ReadOptions, Source, Table
from core.wording import quoted
from core.workers.tasks import Runner

CHECK, OPEN, NOTICE = "use.watch", "use.new runs", "drift"
HOW = "Open or paste runs with their settings and measured results. They are scored against the model as it stands."


class WatchTab(PastingTab):
    def __init__(self, page: Page, tabs: Tabs) -> None:
        super().__init__(page)
        self._tabs = tabs
        self.open_button = button("Open new runs…", self._choose_files, tip="They follow those that are shown")
        self.paste_button = button("Paste rows", self.paste, tip="Copy them from Excel with their headers")
        self.forget_button = button("Clear", self._forget, tip="Take the opened and pasted runs off the chart")
        self.choice = Choice((), lambda _: self.refresh())
        self.choice.setAccessibleName("Result")
        self.messages, self.chart, self.legend = Messages(), ChartView(), Label(role="muted")
        bar = row(self.open_button, self.paste_button, self.forget_button, None, self.choice)
        layout = column(bar, self.messages, self.chart, self.legend, None)
        layout.setStretch(2, 1000)
        self.setLayout(layout)
        self.checks = Checks()
        self._checked: tuple[object, ...] = ()

    @property
    def relies_on(self) -> Sequence[Surrogate]:
        return ()

    def follow(self) -> None:
        """For the page's `refresh`: a drift concerns every tab."""
        modelling = self.session.modelling
        if (basis := (modelling.surrogates, self.use.new_runs)) != self._checked:
            self._checked, self.checks = basis, check_models(modelling, ())
            self.session.jobs.drop(CHECK)
            if modelling.surrogates and self.use.new_runs:
                check = partial(check_models, modelling, self.use.new_runs)
                self.page.run(CHECK, lambda _: check(), self._take, "Checking the new runs…")
        alarms = [each.headline for each in self.checks.current if each.is_alarming]
        text = "" if self._tabs.currentWidget() is self else " ".join(alarms[:2])
        self.page.messages.set(NOTICE, text, "warning", ("See the chart", partial(self._tabs.setCurrentWidget, self)))

    def offer(self, table: Table) -> None:
        """Rows that were opened to be predicted. If they have new measured results, they join the chart."""
        self._add(lambda: table, asked=False)

    def refresh(self) -> None:
        watches = {f"{each.target.label}, new runs": each for each in self.checks.current}
        watches |= {f"{each.target.label}, before the refit": each for each in self.checks.before_refit}
        self.choice.set_options(watches.keys())
        self.choice.setVisible(len(watches) > 1)
        self.forget_button.setVisible(bool(self.use.new_runs))
        self.messages.set("notes", " ".join(self.checks.notes), "info")
        self.chart.setVisible(bool(watches))
        self.legend.show_text(HOW_TO_READ if watches else "")
        if watches:
            self._show(watches[self.choice.value()])
        else:
            self.page.set_headline("Does the model still hold?", HOW)
            self.messages.clear("advice")

    def _show(self, watch: Watch) -> None:
        is_earlier = watch in self.checks.before_refit
        source = "This is the record of the model before the refit. " if is_earlier else ""
        self.page.set_headline(watch.headline, source + watch.tally)
        others = [each.target.name for each in self.checks.current if each.is_alarming and each is not watch]
        advice = ["" if is_earlier else watch.advice, f"Look at {quoted(others)} too." if others else ""]
        self.messages.set("advice", " ".join(advice).strip(), "warning")
        self.chart.show_chart(control_charts(watch))

    def _take(self, checks: Checks) -> None:
        self.checks = checks
        self.choice.set_options(())
        self.page.refresh()

    def _choose_files(self) -> None:
        if paths := dialogs.ask_open_many(self, "Runs with measured results", TABLES_TO_OPEN):
            self._open(file_sources(paths))

    def paste(self) -> None:
        self._open([pasted_source(QGuiApplication.clipboard().text())])

    def _open(self, sources: Sequence[Source]) -> None:
        self._add(partial(read_sources, sources, ReadOptions()), asked=True)

    def _add(self, read: Callable[[], Table], asked: bool) -> None:
        modelling = self.session.modelling

        def work(_: Runner) -> tuple[Table, Checks]:
            table = read()
            return table, check_models(modelling, [table])

        def done(found: tuple[Table, Checks]) -> None:
            table, checks = found
            if checks.current:
                self.edit(f"Check {table.name}", new_runs=with_new_runs(self.use.new_runs, table))
            elif asked:
                names = quoted(each.target.name for each in modelling.surrogates)
                self.page.messages.set(OPEN, " ".join(checks.notes) or f"{table.name} has no measured {names}.")

        self.page.run(OPEN, work, done, "Reading the new runs…")

    def _forget(self) -> None:
        self.edit("Clear the new runs", new_runs=())
