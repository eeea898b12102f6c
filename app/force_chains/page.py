"""What the workspace's pages share."""

from dataclasses import replace
from typing import Any

from app.plots.chart import Drawing
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.controls import Choice
from app.widgets.page import Page
from app.widgets.theme import THEME
from app.widgets.turns import in_next_turn
from core.contacts.run import Run
from core.study.contacts import Contacts


class ContactsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # How much fits side by side depends on whether the window is compact.
        THEME.changed.connect(self._follow_study)

    @property
    def contacts(self) -> Contacts:
        return self.session.study.contacts

    def edit(self, description: str, **fields: Any) -> None:
        self.session.edit(description, contacts=replace(self.contacts, **fields))

    def show_charts(self, view: ChartView, drawing: Drawing) -> None:
        """Building the page and its first charts in one go would be a visible pause, so those wait a turn."""
        if view.drawing:
            view.show_chart(drawing)
        else:
            in_next_turn(self, lambda: view.show_chart(drawing))

    def has_runs(self) -> bool:
        """Undo can take the last run away from under a page."""
        for index in range(self.body.count()):
            if (item := self.body.itemAt(index)) and (widget := item.widget()):
                widget.setVisible(bool(self.contacts.runs))
        if not self.contacts.runs:
            self.set_headline("There is no run yet.", "Go back to Load, and add one.")
        return bool(self.contacts.runs)


def chosen_run(choice: Choice, runs: tuple[Run, ...]) -> Run:
    """Offers these runs, and returns the one that is chosen."""
    choice.set_options({run.key: run.name for run in runs})
    choice.setAccessibleName("Run")
    return next(run for run in runs if run.key == choice.value())
