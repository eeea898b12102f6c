"""The Roses step: the choice of run and rose, above the viewer."""

from app.force_chains.page import ContactsPage, chosen_run
from app.force_chains.viewing.controls import RoseControls
from app.force_chains.viewing.viewer import Viewer
from app.force_chains.wording import ANISOTROPY, load_sharing
from app.shell.session import Session
from app.widgets.controls import Choice
from app.widgets.layout import column, flow, panel
from app.widgets.text import tooltip
from core.study.forces import Forces


class RosePage(ContactsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.run_choice = Choice(on_change=self.show_run)
        self.run_choice.setMaximumWidth(240)
        self.controls, self.viewer = RoseControls(session), Viewer(self)
        self.network, self.rose, self.player = self.viewer.network, self.viewer.rose, self.viewer.player
        self.viewer.drawn.connect(self._describe)
        self._restored = self._has_estimate = False
        self.headline.setToolTip(tooltip(ANISOTROPY))
        content = column(flow(self.run_choice, self.controls, None), self.viewer)
        content.setStretch(1, 1)
        self.body.addWidget(panel(content))

    def show_run(self, key: str) -> None:
        self._restored = True
        self.run_choice.set_value(key)
        self.refresh()
        if self.contacts.runs:
            self.viewer.keep_frame()

    def refresh(self) -> None:
        if not self.has_runs():
            return
        forces = Forces(self.contacts)
        estimated = forces.estimated_run
        runs, shown = (
            (*self.contacts.runs, estimated) if estimated else self.contacts.runs,
            self.session.study.report.shown,
        )
        run = chosen_run(self.run_choice, runs)
        left = None if self._restored else next((each for each in runs if each.key == shown.run), None)
        self._restored, run = True, left or run
        if estimated and not (self._has_estimate or left or run.has_forces) and run is forces.target_run:
            run = estimated
        self._has_estimate = estimated is not None
        self.run_choice.set_value(run.key)
        self.viewer.show_run(run, self.contacts.rose)
        figures = self.viewer.figures
        self.controls.show_settings(figures.settings, [run], figures.is_spatial)

    def _describe(self) -> None:
        figures, index = self.viewer.figures, self.player.index
        sphere = self.viewer.spherical_rose
        hint = "The wider a line, the greater its force." if figures.has_forces else "This run has no forces."
        if sphere:
            hint = "Drag to turn." if figures.has_forces else f"{hint} Drag to turn."
        self.set_headline(figures.finding(index, sphere), f"{load_sharing(figures.run.frames[index])} {hint}")
