"""What the campaign's pages share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QWidget

from app.campaign.campaigns import Campaigns
from app.campaign.live import LiveCampaign
from app.shell.preferences import data_folder
from app.shell.session import Session
from app.widgets.controls import finish_typing
from app.widgets.dialogs import ask
from app.widgets.messages import Action, Level
from app.widgets.overrides import called_by_qt
from app.widgets.page import Page
from core.campaigns.approvals import Approvals, what_runs
from core.campaigns.campaign import Campaign, SlurmOptions, check_campaign
from core.campaigns.dispatcher import Where
from core.errors import InputError
from core.study.solver_runs import with_solving
from core.study.solving import Solving

PLACES = {"local": "this computer", "slurm": "Slurm"}


class CampaignPage(Page):
    """Subclasses draw in `show_campaign`, which is also called as the runs go on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        live = Campaigns.of(session).in_view
        assert live
        self.live: LiveCampaign = live
        Campaigns.of(session).changed.connect(self._follow_study)

    @property
    def solving(self) -> Solving:
        return self.live.solving

    @property
    def campaign(self) -> Campaign:
        return self.solving.campaign

    def show_campaign(self) -> None:
        raise NotImplementedError

    def come_into_view(self) -> None:
        """Before `show_campaign`."""

    def refresh(self) -> None:
        if live := Campaigns.of(self.session).in_view:
            self.live = live
            self.show_campaign()

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous() and (live := Campaigns.of(self.session).in_view):
            self.live = live
            self.come_into_view()
        super().showEvent(event)

    def edit_solving(self, description: str, **fields: Any) -> None:
        if self.session.planning.solving and (solving := replace(self.solving, **fields)) != self.solving:
            study = self.session.study
            work = study.calibration.following(study.in_view, self.campaign, solving.campaign)
            self.session.edit_study(description, with_solving(study, solving).with_parts(calibration=work))

    def edit_campaign(self, description: str, **fields: Any) -> None:
        self.edit_solving(description, campaign=replace(self.campaign, **fields))

    def run_on(self, on: Where) -> None:
        self.edit_solving("Change where to run", on=on, jobs=None)

    def edit_slurm(self, edited: Callable[[SlurmOptions], SlurmOptions]) -> None:
        try:
            campaign = replace(self.campaign, slurm=edited(self.campaign.slurm))
            check_campaign(campaign)
        except InputError as error:
            self.say("typed", str(error))
            return
        self.say("typed", "")
        self.edit_solving("Change Slurm's options", campaign=campaign)

    def say(self, name: str, text: str, level: Level = "error", *actions: Action) -> None:
        """A message that stays put while its text does, so that its links can be clicked as the runs go on."""
        if text != self.messages.text(name):
            self.messages.set(name, text, level, *actions)

    def is_approved(self) -> bool:
        finish_typing()
        return is_approved(self, self.campaign)


def is_approved(parent: QWidget, campaign: Campaign) -> bool:
    """Asks, the first time on this computer."""
    if campaign not in (approvals := Approvals(data_folder())):
        parts = [f"{caption}:\n{text}" for caption, text in what_runs(campaign).items()]
        caution = "A deck is a program. Run it only if you trust where it came from."
        if ask(parent, "Run this command?", "\n\n".join([*parts, caution]), "Run", "Cancel") != "Run":
            return False
        approvals.add(campaign)
    return True


def show_folder(folder: Path) -> None:
    # Given a file, the desktop might run it.
    if folder.is_dir():
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
