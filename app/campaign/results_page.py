"""A trial run, and the results that are clicked in its output."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from app.campaign.log_view import LogView
from app.campaign.page import CampaignPage, show_folder
from app.campaign.picking import PrintedNumbers, TableColumns
from app.shell.session import Session
from app.widgets.controls import button
from app.widgets.layout import Card, Tabs, column, padded, row
from app.widgets.progress import duration
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import Label
from core.campaigns.campaign import Result, check_campaign, reading_of
from core.campaigns.drafting import describe_result, with_result_toggled
from core.campaigns.table import RUN
from core.errors import InputError
from core.numbers import counted

PRINTED, TABLES, LOG = range(3)
NAME, UNIT, READ_AS = range(3)


class ResultsPage(CampaignPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._drawn: tuple[object, ...] = ()
        self.printed, self.tables, self.log = PrintedNumbers(), TableColumns(), LogView()
        self.tabs = Tabs()
        for title, widget in (("Printed numbers", self.printed), ("Tables", self.tables), ("Log", self.log)):
            self.tabs.addTab(padded(column(widget)), title)
        self.printed.picked.connect(self._toggle)
        self.tables.picked.connect(self._toggle)
        self.remove_button = button("Remove", self._remove)
        self.chosen = DataTable()
        self.chosen.setAccessibleName("Results")
        self.chosen.edited.connect(self._rename)
        self.chosen.rows_selected.connect(lambda rows: self.remove_button.setEnabled(bool(rows)))
        self.trial_button = button("Make a trial run", self.make_trial, tip="One run, at the middle of the ranges")
        self.cancel_button = button("Cancel the trial", lambda: self.live.cancel())
        hint = Label("Double-click a name or a unit to change it.", "muted")
        buttons = row(self.remove_button, None, self.trial_button, self.cancel_button)
        both = row(self.tabs, Card("Results of each run", self.chosen, hint, buttons))
        both.setSpacing(16)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.body.addLayout(both)

    def come_into_view(self) -> None:
        self.live.look()

    def try_if_needed(self) -> None:
        live = self.live
        has_output = (live.trial and live.trial.run.state == "ok") or (live.view and live.view.snapshot.ended)
        if not (self.campaign.results or has_output or live.is_going):
            self.make_trial()

    def make_trial(self) -> None:
        if self.is_approved():
            self.live.make_trial()
            self.refresh()

    def show_campaign(self) -> None:
        live, results = self.live, self.campaign.results
        live.offer_finished_run()
        trial = live.trial
        self._show_headline()
        self.say("problem", live.problem)
        self.trial_button.setText("Try again" if trial and trial.run.failure else "Make a trial run")
        self.trial_button.setHidden(live.is_trying)
        self.trial_button.setEnabled(not live.is_going)
        self.cancel_button.setVisible(live.is_trying)
        self.log.show_run(live.trial_run or (trial.run if trial else None))
        if (state := (trial, results)) == self._drawn:
            return
        is_new, self._drawn = state[:1] != self._drawn[:1], state
        chosen = set(map(reading_of, results))
        numbers, tables = (trial.offers.numbers, trial.offers.tables) if trial else ((), ())
        self.printed.show_offers(numbers, chosen)
        self.tables.show_offers(tables, chosen)
        self.tabs.setTabEnabled(PRINTED, bool(trial))
        self.tabs.setTabEnabled(TABLES, bool(tables))
        failure = f"The trial run failed: {trial.run.failure}" if trial and trial.run.failure else ""
        self.say(
            "trial", failure, "error", *[("Open its folder", partial(show_folder, trial.run.folder))] if trial else []
        )
        if is_new:
            only_tables = tables and all(offer.routine for offer in numbers)
            self.tabs.setCurrentIndex(LOG if failure or not trial else TABLES if only_tables else PRINTED)
        columns = [
            ViewColumn("Name", [result.name for result in results], editable=True),
            ViewColumn("Unit", [result.unit for result in results], editable=True),
            ViewColumn("Read as", list(map(describe_result, results))),
        ]
        self.chosen.set_columns(columns, lambda _, place: CellStyle("muted") if place == READ_AS else None)
        self.remove_button.setEnabled(bool(self.chosen.selected_rows()))

    def _show_headline(self) -> None:
        live, count = self.live, len(self.campaign.results)
        chosen = f"{counted(count, 'result')} will be read from each run."
        if live.is_trying:
            started = live.trial_run and live.trial_run.started
            so_far = f" It has run for {duration(time.monotonic() - started)}." if started else ""
            so_far = " It waits in Slurm's queue." if live.trial_run and live.trial_run.state == "queued" else so_far
            self.set_headline("Making a trial run…", f"Then you click the results in what came out.{so_far}")
        elif not live.trial:
            detail = "Then you click the results in what came out."
            more = "A trial run checks the deck, and shows what else could be read."
            self.set_headline(*((chosen, more) if count else ("Make one trial run.", detail)))
        elif live.trial.run.failure:
            self.set_headline("The trial run failed.", "Mend the deck, the command or the ranges, and try again.")
        else:
            has_runs = live.view and live.view.snapshot.ended
            detail = "Click a number, or a value in one of the tables. A second click takes it out."
            detail += " A new result is read from the finished runs too." * bool(has_runs)
            self.set_headline(chosen if count else "Click the results in what came out.", detail)

    def _toggle(self, result: Result) -> None:
        self.edit_solving("Change the results", campaign=with_result_toggled(self.campaign, result))

    def _remove(self) -> None:
        rows = self.chosen.selected_rows()
        kept = tuple(result for line, result in enumerate(self.campaign.results) if line not in rows)
        self.edit_campaign("Remove a result", results=kept)

    def _rename(self, line: int, place: int, typed: Any) -> None:
        results, text = list(self.campaign.results), " ".join(typed.split())
        results[line] = replace(results[line], name=text) if place == NAME else replace(results[line], unit=text)
        try:
            check_campaign(replace(self.campaign, results=(*results, Result(name=RUN, after=RUN))))
        except InputError as error:
            self.say("typed", str(error))
            return
        self.say("typed", "")
        self.edit_campaign("Rename a result", results=tuple(results))
