"""The Roses step: the choice of run and rose, above the viewer."""

from app.force_chains.page import ContactsPage, chosen_run
from app.force_chains.viewing.controls import RoseControls
from app.force_chains.viewing.viewer import Viewer
from app.force_chains.wording import ANISOTROPY, frame_label, load_sharing, rose_finding, spherical_finding
from app.shell.session import Session
from app.widgets.controls import Choice
from app.widgets.layout import column, flow, panel
from app.widgets.text import tooltip
from core.contacts.roses import make_rose, plane_columns
from core.study.forces import Forces


class RosePage(ContactsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.run_choice = Choice(on_change=lambda _: self.refresh())
        self.run_choice.setMaximumWidth(240)
        self.controls, self.viewer = RoseControls(session), Viewer(self)
        self.network, self.rose, self.player = self.viewer.network, self.viewer.rose, self.viewer.player
        self.viewer.drawn.connect(self._describe)
        self.headline.setToolTip(tooltip(ANISOTROPY))
        content = column(flow(self.run_choice, self.controls, None), self.viewer)
        content.setStretch(1, 1)
        self.body.addWidget(panel(content))

    def show_run(self, key: str) -> None:
        self.run_choice.set_value(key)
        self.refresh()

    def refresh(self) -> None:
        if not self.has_runs():
            return
        estimated = Forces(self.contacts).estimated_run
        run = chosen_run(self.run_choice, (*self.contacts.runs, estimated) if estimated else self.contacts.runs)
        self.viewer.show_run(run, self.contacts.rose)
        figures = self.viewer.figures
        self.controls.show_settings(figures.settings, [run], figures.is_spatial)

    def _describe(self) -> None:
        figures, index = self.viewer.figures, self.player.index
        run, settings, frame = figures.run, figures.settings, figures.run.frames[index]
        hint = "The wider a line, the greater its force." if figures.has_forces else "This run has no forces."
        if sphere := self.viewer.spherical_rose:
            finding = spherical_finding(frame_label(run, index), sphere, settings, run)
            hint = "Drag to turn." if figures.has_forces else f"{hint} Drag to turn."
        else:
            rose = make_rose(frame, settings, plane_columns(run.axes, settings.plane))
            finding = rose_finding(frame_label(run, index), rose, settings, run)
        self.set_headline(finding, f"{load_sharing(frame)} {hint}")
