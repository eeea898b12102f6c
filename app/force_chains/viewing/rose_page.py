"""One run's force chains beside their rose, frame by frame."""

from app.force_chains.charts import network_chart, rose_chart, run_scale, settings_for
from app.force_chains.page import ContactsPage, chosen_run
from app.force_chains.player import Player
from app.force_chains.viewing.controls import RoseControls
from app.force_chains.wording import ANISOTROPY, frame_label, load_sharing, rose_finding
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.controls import Choice
from app.widgets.layout import column, flow, panel, row
from app.widgets.text import tooltip
from core.contacts.network import line_quantity
from core.contacts.roses import make_rose, plane_columns


class RosePage(ContactsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.run_choice = Choice(on_change=lambda _: self.refresh())
        self.run_choice.setMaximumWidth(240)
        self.controls = RoseControls(session)
        self.network, self.rose = ChartView(), ChartView()
        self.player = Player()
        self.player.moved.connect(self._draw)
        self.headline.setToolTip(tooltip(ANISOTROPY))
        content = column(flow(self.run_choice, self.controls, None), row(self.network, self.rose), self.player)
        content.setStretch(1, 1)
        self.body.addWidget(panel(content))

    def show_run(self, key: str) -> None:
        self.run_choice.set_value(key)
        self.refresh()

    def refresh(self) -> None:
        if not self.has_runs():
            return
        self._run = run = chosen_run(self.run_choice, self.contacts.runs)
        self._settings = settings_for(run, self.contacts.rose)
        self._scale = run_scale(run, self._settings)
        self.controls.show_settings(self._settings, [run])
        self.player.set_run(run)
        self._draw(self.player.index)

    def _draw(self, index: int) -> None:
        run, settings, frame = self._run, self._settings, self._run.frames[index]
        rose = make_rose(frame, settings, plane_columns(run.axes, settings.plane))
        plain = line_quantity(run.fullest, settings) == "count"
        lines = "This run has no forces." if plain else "The wider a line, the greater its force."
        self.set_headline(rose_finding(frame_label(run, index), rose, settings), f"{load_sharing(frame)} {lines}")
        self.network.show_chart(network_chart(run, frame, settings=settings, scale=self._scale))
        self.rose.show_chart(rose_chart(run, frame, settings, self._scale))
