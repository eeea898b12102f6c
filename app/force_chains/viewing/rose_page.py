"""The Roses step: the choice of run and rose, above the viewer."""

from PySide6.QtCore import QTimer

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

RESTING = 600
"""In milliseconds. A frame is kept in the study once it has been shown for longer than Play ever shows one."""


class RosePage(ContactsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.run_choice = Choice(on_change=self.show_run)
        self.run_choice.setMaximumWidth(240)
        self.controls, self.viewer = RoseControls(session), Viewer(self)
        self.network, self.rose, self.player = self.viewer.network, self.viewer.rose, self.viewer.player
        self.viewer.drawn.connect(self._describe)
        self._resting = QTimer(self, singleShot=True, interval=RESTING)
        self._resting.timeout.connect(self._keep_frame)
        self.player.moved.connect(lambda _: self._resting.start())
        self._restored = False
        self.headline.setToolTip(tooltip(ANISOTROPY))
        content = column(flow(self.run_choice, self.controls, None), self.viewer)
        content.setStretch(1, 1)
        self.body.addWidget(panel(content))

    def show_run(self, key: str) -> None:
        self._restored = True
        self.run_choice.set_value(key)
        self.refresh()
        self._keep_frame()

    def _keep_frame(self) -> None:
        self._resting.stop()
        if self.contacts.runs:
            self.session.store_shown(run=self.viewer.figures.run.key, frame=self.player.index)

    def refresh(self) -> None:
        if not self.has_runs():
            return
        estimated = Forces(self.contacts).estimated_run
        runs, shown = (
            (*self.contacts.runs, estimated) if estimated else self.contacts.runs,
            self.session.study.report.shown,
        )
        run = chosen_run(self.run_choice, runs)
        left = None if self._restored else next((each for each in runs if each.key == shown.run), None)
        self._restored, run = True, left or run
        self.run_choice.set_value(run.key)
        self.viewer.show_run(run, self.contacts.rose)
        if left:
            self.player.slider.setValue(shown.frame_of(left))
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
