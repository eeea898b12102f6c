"""The runs' measures against strain, their force distributions, and the region that they are measured in."""

from app.force_chains.curves.charts import curve_charts, distribution_chart, glossary, run_columns
from app.force_chains.curves.region_editor import RegionEditor
from app.force_chains.page import ContactsPage
from app.force_chains.player import Player
from app.force_chains.wording import overview
from app.plots.chart import Grid
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets import dialogs
from app.widgets.controls import button
from app.widgets.layout import Tabs, column, panel, row
from app.widgets.table import DataTable, ViewColumn
from core.contacts.tabulation import measure_rows, merged
from core.tables.writing import write_table

DETAILS = (
    "How often each size of force occurs. Most contacts carry less than the mean, and a few several times as much.",
    "Stress and packing fraction are measured inside the box. Drag it or its corners, or type its limits.",
    "Every figure of every frame. Strain is a fraction here, and directions are in degrees.",
)


class CurvesPage(ContactsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curves, self.distribution, self.player = ChartView(), ChartView(), Player()
        self.player.moved.connect(self._draw_distribution)
        self.region = RegionEditor(self)
        self.table = DataTable()
        self.save_button = button("Save table…", self._save)
        self.tabs = Tabs()
        self.tabs.addTab(self.curves, "Curves")
        self.tabs.addTab(panel(column(self.distribution, self.player)), "Force distribution")
        self.tabs.addTab(self.region, "Measuring region")
        self.tabs.addTab(panel(column(self.table, row(self.save_button, None))), "Table")
        self.tabs.currentChanged.connect(self.refresh)
        self.body.addWidget(self.tabs)

    def refresh(self) -> None:
        if not self.has_runs():
            return
        contacts = self.contacts
        self.set_headline(overview(contacts), (glossary(contacts), *DETAILS)[self.tabs.currentIndex()])
        self.tabs.setTabEnabled(0, sum(len(run.frames) for run in contacts.runs) > 1)
        self.tabs.setTabEnabled(1, any(run.has_forces for run in contacts.runs))
        if self.curves.isVisible():
            self.show_charts(self.curves, Grid(tuple(curve_charts(contacts))))
        elif self.distribution.isVisible():
            self._leader = max(contacts.runs, key=lambda run: (run.has_forces, len(run.frames)))
            self.player.set_run(self._leader)
            self._draw_distribution(self.player.index)
        elif self.table.isVisible():
            headers, rows = self._rows()
            cells = zip(headers, zip(*rows, strict=True), strict=True)
            self.table.set_columns(
                [ViewColumn(header.replace("_", " ").capitalize(), values) for header, values in cells]
            )
        self.region.refresh()

    def _draw_distribution(self, index: int) -> None:
        views = [(run, run.frame_like(self._leader, index)) for run in self.contacts.runs]
        self.distribution.show_chart(distribution_chart(views))

    def _rows(self) -> tuple[list[str], list[list[str | float | None]]]:
        contacts = self.contacts
        return merged([one for run in contacts.runs for one in measure_rows(run.name, run_columns(contacts, run))])

    def _save(self) -> None:
        if path := dialogs.ask_save(self, "Save table", "contacts.csv", "CSV (*.csv);;Excel (*.xlsx)"):
            headers, rows = self._rows()
            self.run_saving("contacts.table", path, lambda _: write_table(path, headers, rows))
