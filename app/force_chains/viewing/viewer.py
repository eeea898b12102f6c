"""A run's chains beside their rose, frame by frame. A 3D run can be turned, sliced and thinned."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from app.force_chains.figures import Figures, seen_from
from app.force_chains.player import Player
from app.force_chains.viewing.saving import SaveButton
from app.force_chains.viewing.space_controls import SpaceControls
from app.plots.chart import Chart
from app.plots.view import ChartView
from app.widgets.layout import column, row
from app.widgets.page import Page
from core.contacts.roses import RoseSettings
from core.contacts.run import Run
from core.contacts.spherical_rose import SphericalRose
from core.contacts.viewpoint import Viewpoint

DEGREES_A_PIXEL = 0.5
RESTING = 600
"""In milliseconds. A frame is kept in the study once it has been shown for longer than Play ever shows one."""


class Viewer(QWidget):
    drawn = Signal()
    """Another frame is on show."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._session = page.session
        self.figures: Figures
        self.view: Viewpoint | None = None
        """None while the picture is flat."""
        self.spherical_rose: SphericalRose | None = None
        self._made_from: tuple[Run, RoseSettings] | None = None
        self.network, self.rose, self.player = ChartView(), ChartView(), Player()
        self.space = SpaceControls(self._change_view, self._keep_view)
        self.save_button = SaveButton(
            page, lambda: (self.figures, self.player.index, self.view), self.network.menu.edit
        )
        self._resting = QTimer(self, singleShot=True, interval=RESTING)
        self._resting.timeout.connect(self.keep_frame)
        self.player.moved.connect(self._draw)
        self.player.moved.connect(lambda _: self._resting.start())
        for chart in (self.network, self.rose):
            chart.turned.connect(self._turn)
        self._charts = row(self.space, self.network, self.rose)
        foot = row(self.player, self.save_button)
        foot.setStretch(0, 1)
        layout = column(self._charts, foot)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_run(self, run: Run, settings: RoseSettings) -> None:
        """A 3D run is shown in space, unless the settings name a plane."""
        is_new, shown = self._made_from != (run, settings), self._session.study.report.shown
        was_left = shown.run == run.key and not (self._resting.isActive() or self.player.slider.isSliderDown())
        index = shown.frame_of(run) if was_left else None
        if self._made_from and (self._made_from[0].key, self._made_from[1].plane) != (run.key, settings.plane):
            self.network.forget_zoom()
        if is_new:
            self.figures, self._made_from = Figures(run, settings), (run, settings)
        view = self._session.study.contacts.viewpoint if self.figures.is_spatial and not settings.plane else None
        if is_new or view != self.view or index not in (None, self.player.index):
            self.view = view
            self.space.setVisible(view is not None)
            for place, share in enumerate((3, 2) if view else (1, 1), 1):
                self._charts.setStretch(place, share)
            self.player.set_run(run, index)
            self._draw()
        else:
            self.drawn.emit()

    def keep_frame(self) -> None:
        """The report prints it."""
        self._resting.stop()
        self._session.store_shown(run=self.figures.run.key, frame=self.player.index)

    def _draw(self) -> None:
        figures, index = self.figures, self.player.index
        self.spherical_rose = figures.spherical_rose(index) if self.view else None
        self.drawn.emit()
        if self.view and self.spherical_rose:
            self._draw_in_space(self.view)
            self.rose.show_chart(figures.rose_in_space(self.spherical_rose, self.view))
        else:
            self.network.show_chart(figures.chains(index))
            self.rose.show_chart(figures.rose(index))

    def _draw_in_space(self, view: Viewpoint) -> None:
        chart, above = self.figures.in_space(self.player.index, view)
        self.space.show_view(view, above if self.figures.has_forces else None, self.figures.has_spheres)
        self.network.show_chart(chart)

    def _turn(self, right: float, down: float, ended: bool) -> None:
        assert self.view
        self.view = view = replace(
            self.view,
            azimuth=(self.view.azimuth - DEGREES_A_PIXEL * right) % 360,
            elevation=min(max(self.view.elevation + DEGREES_A_PIXEL * down, -90), 90),
        )
        for chart in (self.network, self.rose):
            assert isinstance(chart.drawing, Chart)
            chart.show_chart(seen_from(chart.drawing, view))
        if ended:
            self._keep_view()

    def _change_view(self, **fields: Any) -> None:
        assert self.view
        self.view = replace(self.view, **fields)
        self._draw_in_space(self.view)

    def _keep_view(self) -> None:
        """The report prints the view as it is left."""
        contacts = self._session.study.contacts
        if self.view and self.view != contacts.viewpoint:
            self._session.edit("Change the view", contacts=replace(contacts, viewpoint=self.view))
