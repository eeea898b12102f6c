"""Runs and campaigns on their way to and from other places."""

from pathlib import Path

from PySide6.QtWidgets import QMenu

from app.campaign.page import CampaignPage, show_folder
from app.shell.routing import CAMPAIGNS, TABLES_TO_OPEN
from app.widgets.dialogs import ask_folder, ask_open, ask_save
from core.campaigns.collecting import Collection, collect_runs
from core.campaigns.exporting import SUBMIT, export_runs
from core.campaigns.file import SUFFIX, write_campaign
from core.campaigns.session import Session as Runs
from core.campaigns.sheet import sheet_runs
from core.numbers import counted
from core.study.campaign_plan import ask_for_runs
from core.tables.reading.files import read_table

MOST_REASONS = 3


class ExchangeMenu(QMenu):
    def __init__(self, page: CampaignPage) -> None:
        super().__init__(page)
        self._page = page
        self.count = 1
        """How many runs to export, if none is waiting."""
        self.addAction("Add the runs of a sheet…", self.add_sheet)
        self.addSeparator()
        self.addAction("Export for a cluster…", self.export)
        self.addAction("Collect runs…", self.collect)
        self.addSeparator()
        self.addAction("Open the runs' folder", lambda: show_folder(page.live.folder))
        self.addAction("Save the campaign file…", self.save_campaign)

    def add_sheet(self) -> None:
        if path := ask_open(self._page, "Open a table with a row for each run", TABLES_TO_OPEN):
            self._page.live.ask("Adding runs…", lambda runs: runs.add(sheet_runs(runs.campaign, read_table(path))))

    def export(self) -> None:
        page, live, count = self._page, self._page.live, self.count
        if not (home := ask_folder(page, "Choose where to put the folder for the cluster")):
            return
        name, jobs = f"{page.live.folder.stem}-cluster", page.solving.jobs if page.solving.on == "slurm" else None

        planning = page.session.planning

        def work(runs: Runs) -> tuple[int, Path]:
            folder, number = home / name, 1
            while folder.exists():
                folder = home / f"{name}-{(number := number + 1)}"
            if not runs.snapshot().counts["waiting"]:
                ask_for_runs(runs, planning, count)
            return export_runs(runs, folder, jobs), folder

        def done(answer: tuple[int, Path]) -> None:
            text = (
                f"Exported {counted(answer[0], 'run')} to {answer[1]}. Copy that folder to the cluster, and there type "
                f"'bash {SUBMIT}'. Then copy it back, and collect it."
            )
            live.remark = text, "good"

        page.live.ask("Exporting…", work, done)

    def collect(self) -> None:
        live = self._page.live

        def done(found: Collection) -> None:
            text = f"Collected {counted(found.added, 'new run')}."
            text += f" Known already: {found.known:,}." * bool(found.known)
            text += f" Passed over: {len(found.passed_over):,}." * bool(found.passed_over)
            text += "".join(f" {path.name}: {why}." for path, why in list(found.passed_over.items())[:MOST_REASONS])
            live.remark = text, "warning" if found.passed_over else "good"

        if folder := ask_folder(self._page, "Choose the folder that holds the runs"):
            live.ask("Collecting…", lambda runs: collect_runs(runs, [folder], None, live.check_interruption), done)

    def save_campaign(self) -> None:
        page, campaign = self._page, self._page.campaign
        if path := ask_save(page, "Save the campaign", page.live.folder.stem + SUFFIX, CAMPAIGNS):
            page.run_saving("campaign.save", path, lambda _: write_campaign(campaign, path))
