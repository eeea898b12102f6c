"""Check a real run against its prediction, learn from it, and choose the next runs."""

from typing import Any

from app.campaign.best_so_far import progress_chart
from app.campaign.campaigns import Campaigns
from app.plots.view import ChartView
from app.screening.confirm.run_form import RunForm
from app.screening.modelled_page import ModelledPage
from app.screening.optimise.charts import confirmation_grid
from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber, button
from app.widgets.dialogs import ask_open
from app.widgets.layout import Tabs, column, flow, padded, panel, row
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.campaigns.sheet import sheet_runs
from core.errors import InputError
from core.experiments.next_runs import MOST_RUNS
from core.experiments.next_runs.outlook import Outlook
from core.experiments.next_runs.wording import outlook_text
from core.optimisation.confirmation import Confirmation, confirmations_in
from core.optimisation.optimum import kept_to
from core.optimisation.tabulation import confirmations_table, next_runs_table
from core.study.optimising import Optimising
from core.tables.making import make_table
from core.tables.reading.files import read_table
from core.tables.runs import with_runs_to_make

PURPOSES = {"optimum": "the optimum", "model": "the model everywhere"}
NONE_YET = (
    "Each run that you check appears here, beside what was predicted for it. "
    "To improve the models first, see Next runs."
)
CHECKED, NEXT_RUNS = range(2)
OUTLOOK_JOB = "screening.outlook"
FORM_WIDTH = 300


class ConfirmPage(ModelledPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._offered: tuple[Any, ...] = ()
        self._outlook_basis = ""
        self._outlook: Outlook | None = None
        self.outlook, self.best_so_far = Label(), ChartView()
        self.form = RunForm(self._record, self._load)
        self.form.setMinimumWidth(FORM_WIDTH)
        self.checked, self.next_runs, self.chart = ResultTable(), ResultTable(), ChartView()
        self.add = button("Add to the data and refit", self._add)
        self.remove = button("Remove the last run", self._remove, tip="For a run that was mistyped")
        self.count = WholeNumber(
            1, MOST_RUNS, lambda count: self.session.edit_screening("Change the next runs", runs_wanted=count)
        )
        self.purpose = Choice(
            PURPOSES, lambda purpose: self.session.edit_screening("Change the next runs", purpose=purpose)
        )
        self.count.setAccessibleName("Number of runs")
        self.purpose.setAccessibleName("What to improve")
        self.save = button("Save run sheet…", self._save)
        self.plan = button(
            "Add to the run sheet",
            self._plan,
            tip="For you to type their results into, or for the table's solver to make",
        )
        self.next_runs.table.rows_selected.connect(self._offer_next_run)
        entered = column(self.checked, self.chart, row(self.remove, None, self.add))
        entered.setStretch(1, 1)
        self._entered, self._none_yet = panel(entered), panel(column(Label(NONE_YET, "muted"), None))
        wanted = flow("Suggest", self.count, "runs to improve", self.purpose, None)
        ahead = column(self.outlook, self.best_so_far, wanted, self.next_runs, row(None, self.save, self.plan))
        ahead.setStretch(1, 4)
        ahead.setStretch(3, 5)
        self.tabs = Tabs()
        self.tabs.addTab(padded(column(self._none_yet, self._entered)), "Confirmation runs")
        self.tabs.addTab(padded(ahead), "Next runs")
        self.tabs.currentChanged.connect(lambda _: self.refresh())
        halves = row(self.form, self.tabs)
        halves.setStretch(0, 5)
        halves.setStretch(1, 11)
        self.content.addLayout(halves)
        THEME.changed.connect(self._draw_outlook)

    def show_models(self, optimising: Optimising) -> None:
        searching = self.keep_current(optimising, "optimum", wanted=optimising.request.has_answer)
        self.form.setEnabled(not searching)
        if not (searching and self._offered):
            self._offer_chosen(optimising)
        runs, added = optimising.confirmations, optimising.added
        if verdict := optimising.verdict:
            self.set_headline(verdict.headline, verdict.advice)
        else:
            self.set_headline(
                "Make a run at these settings, and enter what you measured.",
                "Until a real run confirms them, the results are only predicted. The report has a settings sheet.",
            )
        self._none_yet.setVisible(not runs)
        self._entered.setVisible(bool(runs))
        self.checked.show_result(confirmations_table(runs, added))
        self.checked.table.fit_height(4)
        self.checked.table.scrollToBottom()
        self.chart.show_chart(confirmation_grid(runs, optimising.optimum) if runs else None)
        self.add.setEnabled(not all(added))
        self.remove.setEnabled(bool(runs) and not added[-1])
        self._show_next_runs(optimising, searching)

    def _offer_chosen(self, optimising: Optimising) -> None:
        optimum, chosen, surrogates = optimising.optimum, optimising.screening.chosen, optimising.searched
        if (offered := (optimum, chosen, *optimising.surrogates)) == self._offered:
            return
        self._offered = offered
        if optimum:
            self.form.offer(surrogates, optimum.proposals.x[[chosen]], optimum.name(chosen))
        else:
            self.form.offer(surrogates, surrogates[0].domain.typical[None], "your settings")

    def _show_next_runs(self, optimising: Optimising, searching: bool) -> None:
        self.count.set_value(optimising.screening.runs_wanted)
        self.purpose.set_value(optimising.purpose)
        self.purpose.setEnabled(optimising.request.is_complete)
        # A request that no setting meets has been explained once already.
        possible = bool(optimising.optimum) or (optimising.purpose == "model" and not searching)
        wanted = possible and self.tabs.currentIndex() == NEXT_RUNS
        self.keep_current(optimising, "next_runs", wanted)
        self._keep_outlook(optimising, wanted and optimising.request.is_complete and optimising.optimum is not None)
        runs = optimising.next_runs
        self.save.setEnabled(runs is not None)
        self.plan.setEnabled(runs is not None)
        if runs:
            self.next_runs.show_result(next_runs_table(runs))
        else:
            self.next_runs.table.set_columns([])
        hint = "Click a run to enter its results, or add them all to the run sheet."
        self.next_runs.legend.show_text(" ".join([*kept_to(optimising.surrogates), hint]))

    def _keep_outlook(self, optimising: Optimising, wanted: bool) -> None:
        if (basis := optimising.basis("optimum")) == self._outlook_basis:
            self._word_outlook()
            return
        self._outlook_basis = basis if wanted else ""
        self.session.jobs.drop(OUTLOOK_JOB)
        self._show_outlook(None)
        if wanted:
            self.run(OUTLOOK_JOB, optimising.outlook, self._show_outlook, "Looking ahead…")

    def _show_outlook(self, outlook: Outlook | None) -> None:
        self._outlook = outlook
        self._word_outlook()
        self._draw_outlook()

    def _word_outlook(self) -> None:
        not_added = self.session.optimising.added.count(False)
        self.outlook.show_text(outlook_text(self._outlook, not_added) if self._outlook else "")

    def _draw_outlook(self) -> None:
        """The chart repeats the sentence above it, and a small window has room only for the runs."""
        chart = progress_chart(self._outlook) if self._outlook and not THEME.compact else None
        self.best_so_far.show_chart(chart)
        self.best_so_far.setVisible(chart is not None)

    def _plan(self) -> None:
        runs, live = self.session.optimising.next_runs, Campaigns.of(self.session).in_view
        if runs and live:
            sheet = make_table("the next runs", runs.settings())
            live.ask("Adding the runs…", lambda made: made.add(sheet_runs(made.campaign, sheet)))
            self.session.place_requested.emit("plan", "Runs")
        elif runs and (table := self.session.modelling.table):
            try:
                longer = with_runs_to_make(table, runs.settings())
            except InputError as error:
                self.form.messages.set("typed", str(error))
                return
            # Leave first, or this page would fit the models again before there is anything new to learn.
            self.session.place_requested.emit("plan", "Runs")
            self.session.edit_modelling("Add runs to the run sheet", table=longer)

    def _offer_next_run(self, lines: list[int]) -> None:
        optimising = self.session.optimising
        if lines and (runs := optimising.next_runs):
            self.form.offer(optimising.searched, runs.x[lines[:1]], f"next run {lines[0] + 1}")
        else:
            self._offered = ()
            self.refresh()

    def _record(self, *runs: Confirmation) -> None:
        self.session.edit_screening(
            "Enter a confirmation run", confirmations=(*self.session.screening.confirmations, *runs)
        )
        self.tabs.setCurrentIndex(CHECKED)

    def _remove(self) -> None:
        last = self.session.optimising.confirmations[-1]
        others = tuple(run for run in self.session.screening.confirmations if run is not last)
        self.session.edit_screening("Remove a confirmation run", confirmations=others)

    def _load(self) -> None:
        optimising = self.session.optimising
        if path := ask_open(self, "Load the results of runs", TABLES_TO_OPEN):
            self.run(
                "screening.load",
                lambda _: confirmations_in(read_table(path), optimising.searched, optimising.confirmations),
                lambda runs: self._record(*runs),
                f"Reading {path.name}…",
            )

    def _add(self) -> None:
        try:
            self.session.edit_modelling(
                "Add runs to the data", table=self.session.optimising.with_confirmations_added().table
            )
        except InputError as error:
            self.form.messages.set("typed", str(error))

    def _save(self) -> None:
        if runs := self.session.optimising.next_runs:
            empty = {response.header: [None] * len(runs) for response in runs.responses}
            labels = self.session.optimising.blocks_and_plots(runs)
            self.save_table("Save the run sheet", "next runs.xlsx", labels | runs.settings() | empty)
