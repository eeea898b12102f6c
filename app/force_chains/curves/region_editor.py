"""Shows the region in which stress and packing fraction are measured, and lets the user move it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.force_chains.charts import network_chart, settings_for
from app.force_chains.page import ContactsPage, chosen_run
from app.force_chains.player import Player
from app.force_chains.viewing.controls import PLANES
from app.force_chains.wording import stress_unit, with_si
from app.plots.chart import Chart
from app.plots.layers import Layer, Line, Rectangle
from app.plots.view import ChartView
from app.widgets.controls import Choice, WholeNumber, button
from app.widgets.layout import column, form, row
from app.widgets.overrides import called_by_qt
from app.widgets.text import Label
from core.contacts.frames import Frame
from core.contacts.measures import measure
from core.contacts.region import Region, bounds, find_region
from core.contacts.roses import RoseSettings, plane_columns
from core.numbers import rounded
from core.study.contacts import Remeasured
from core.workers.tasks import Runner

JOB = "contacts.region"


class RegionEditor(QWidget):
    def __init__(self, page: ContactsPage) -> None:
        super().__init__()
        self._page = page
        self.run_choice = Choice(on_change=lambda _: self.refresh())
        self.plane = Choice(PLANES, lambda _: self.refresh())
        self.plane.set_value("xz")
        self.plane.setAccessibleName("Plane")
        self.chart, self.player, self.status = ChartView(), Player(), Label(role="muted")
        self.chart.rectangle_moved.connect(self._drag)
        self.player.moved.connect(self.refresh)
        self.reset_button = button("Let Grainfit choose", self._reset)
        self.limits = [[WholeNumber(0, 100, self._type, "%") for _ in range(2)] for _ in range(3)]
        self._names = [Label(wrap=False) for _ in range(3)]
        ranges = [row(name, low, high) for name, (low, high) in zip(self._names, self.limits, strict=True)]
        side = column(form(("Run", self.run_choice)), self.plane, *ranges, self.reset_button, self.status, None)
        layout = row(column(self.chart, self.player), side)
        layout.setStretch(0, 3)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    @called_by_qt
    def showEvent(self, _: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        contacts = self._page.contacts
        if not contacts.runs or not self.isVisible():
            return
        self._run = run = chosen_run(self.run_choice, contacts.runs)
        self.player.set_run(run)
        frame, chosen = run.frames[self.player.index], contacts.region(run)
        self._settings = settings_for(run, RoseSettings(plane=self.plane.value()))
        self._cell = bounds(frame)
        self._region = chosen or (find_region(frame, self._cell) if self._cell else Region.whole(run.dimensions))
        self.plane.setVisible(run.dimensions == 3)
        self.reset_button.setEnabled(chosen is not None)
        for axis, (name, boxes) in enumerate(zip(self._names, self.limits, strict=True)):
            for widget in (name, *boxes):
                widget.setVisible(axis < run.dimensions)
            if axis < run.dimensions:
                name.setText(f"{run.axes[axis]}, share of the cell")
                for box, end, word in zip(boxes, (self._region.low, self._region.high), ("from", "to"), strict=True):
                    box.set_value(round(100 * end[axis]))
                    box.setAccessibleName(f"{run.axes[axis]} {word}")
        inside = measure([frame], self._region)
        stress = with_si("Mean stress", stress_unit(run), run)
        found = {"Packing fraction": inside.packing_fraction[0], stress: inside.mean_stress[0]}
        figures = "".join(f"\n{name}: {rounded(value, 3):,g}" for name, value in found.items() if math.isfinite(value))
        how = (
            "You chose this region."
            if chosen
            else "Grainfit takes the cell or box that the sample fills, else a part of the bed."
        )
        self.status.setText(f"{how}\n{figures}")
        self.chart.show_chart(self._with_region(network_chart(run, frame, settings=self._settings)))

    def _with_region(self, chart: Chart) -> Chart:
        if self._cell is None:
            return chart
        plane = plane_columns(self._run.axes, self._settings.plane)
        whole, part = (one.outline(self._cell, plane) for one in (Region.whole(self._run.dimensions), self._region))
        layers: list[Layer] = [
            Line(whole[:, 0], whole[:, 1], "Cell", "muted", width=1),
            Line(part[:, 0], part[:, 1], "Measuring region", "ink"),
            Rectangle(*self._region.rectangle(self._cell, plane), movable=True),
        ]
        return replace(chart, layers=(*chart.layers, *layers))

    def _drag(self, *sides: float) -> None:
        assert self._cell is not None
        plane = plane_columns(self._run.axes, self._settings.plane)
        self._remeasure(self._region.moved_to(self._cell, plane, sides))

    def _type(self, _: int) -> None:
        low, high = zip(
            *([box.value() / 100 for box in boxes] for boxes in self.limits[: self._run.dimensions]), strict=True
        )
        self._remeasure(Region(low, high))

    def _remeasure(self, region: Region) -> None:
        run, page = self._run, self._page
        if not all(low < high for low, high in zip(region.low, region.high, strict=True)):
            page.messages.set(JOB, "The region must have a size inside the cell along every axis.", "warning")
            self.refresh()
            return
        page.run(
            JOB,
            lambda runner: Remeasured(region, measure(_cancellable(run.frames, runner), region)),
            lambda result: page.edit("Move the region", remeasured=page.contacts.remeasured | {run.key: result}),
            "Measuring in the new region…",
        )

    def _reset(self) -> None:
        self._page.session.jobs.drop(JOB)
        others = {key: one for key, one in self._page.contacts.remeasured.items() if key != self._run.key}
        self._page.edit("Reset the region", remeasured=others)


def _cancellable(frames: Iterable[Frame], runner: Runner) -> Iterator[Frame]:
    for frame in frames:
        runner.check()
        yield frame
