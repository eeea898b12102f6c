"""Frames or runs side by side."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from app.force_chains.charts import settings_for
from app.force_chains.page import ContactsPage, chosen_run
from app.force_chains.player import Player
from app.force_chains.viewing.comparison import (
    ROOMY_PANELS,
    View,
    comparison_charts,
    comparison_finding,
    shared_settings,
    with_estimate,
)
from app.force_chains.viewing.controls import RoseControls
from app.force_chains.wording import ANISOTROPY
from app.plots.chart import Grid
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.controls import Choice, button, check_box
from app.widgets.layout import column, flow, panel, row
from app.widgets.theme import THEME
from core.study.contacts import ComparedFrame

MOST_PANELS = 6
LAYOUTS = {"both": "Chains and roses", "chains": "Chains only", "roses": "Roses only"}


class Picker(QWidget):
    """Chooses the run and the frame of one panel."""

    def __init__(self, page: "ComparePage", place: int) -> None:
        super().__init__()
        self.run_choice = Choice(on_change=partial(page.choose_run, place))
        self.run_choice.setMaximumWidth(130)
        self.player = Player(compact=True)
        self.player.moved.connect(partial(page.move_panel, place))
        self.player.slider.sliderReleased.connect(page.keep)
        self.remove_button = button("×", partial(page.remove_panel, place), "link", "Remove this panel")
        self.remove_button.setAccessibleName("Remove this panel")
        self._layout = row(row(self.run_choice, self.remove_button), self.player)
        self._layout.setStretch(1, 1)
        self._layout.setSpacing(4)
        self.setLayout(self._layout)

    def set_stacked(self, stacked: bool) -> None:
        """In a narrow panel the run's name would leave no room for the slider."""
        self._layout.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)


class ComparePage(ContactsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.views: list[View] = []
        self.controls = RoseControls(session)
        self.shown = Choice(LAYOUTS, lambda _: self._draw())
        self.shown.setAccessibleName("Show")
        self.together = check_box("Move runs together", lambda _: None, "Keeps different runs at the same strain.")
        self.together.setChecked(True)
        self.add_button = button("Add a panel", self._add_panel)
        self.pickers = [Picker(self, place) for place in range(MOST_PANELS)]
        self.chart = ChartView()
        pickers = row(*self.pickers)
        pickers.setSpacing(12)
        content = column(flow(self.shown, self.controls, None, self.together, self.add_button), self.chart, pickers)
        content.setStretch(1, 1)
        self.body.addWidget(panel(content))

    def refresh(self) -> None:
        if not self.has_runs():
            return
        self.views = self.contacts.compared
        runs = [run for run, _ in self.views]
        drawn = with_estimate(self.views, self.contacts)
        deepest = max((run for run, _ in drawn), key=lambda run: run.dimensions)
        settings = settings_for(deepest, shared_settings(drawn, self.contacts.rose))
        self.controls.show_settings(settings, [run for run, _ in drawn])
        two_rows_fit = not THEME.compact or len(self.views) <= ROOMY_PANELS
        self.shown.set_options({key: name for key, name in LAYOUTS.items() if key != "both" or two_rows_fit})
        self.add_button.setEnabled(len(self.views) < MOST_PANELS)
        self.together.setVisible(len({run.key for run in runs}) > 1)
        for place, picker in enumerate(self.pickers):
            picker.setVisible(place < len(self.views))
            if place < len(self.views):
                chosen_run(picker.run_choice, self.contacts.runs)
                picker.run_choice.set_value(runs[place].key)
                picker.run_choice.setVisible(len(self.contacts.runs) > 1)
                picker.set_stacked(not two_rows_fit and len(self.contacts.runs) > 1)
                picker.remove_button.setVisible(len(self.views) > 1)
        self._draw()

    def choose_run(self, place: int, key: str) -> None:
        run = next(run for run in self.contacts.runs if run.key == key)
        self.views[place] = run, run.frame_like(*self.views[place])
        self.keep()

    def move_panel(self, place: int, index: int) -> None:
        moved, before = self.views[place]
        for other, (run, at) in enumerate(self.views):
            # Only the panels that were level with this one follow it, so that pairs of strains can be set up.
            if (
                other != place
                and run is not moved
                and self.together.isChecked()
                and at == run.frame_like(moved, before)
            ):
                self.views[other] = run, run.frame_like(moved, index)
        self.views[place] = moved, index
        if self.pickers[place].player.slider.isSliderDown():
            self._draw()
        else:
            self.keep()

    def remove_panel(self, place: int) -> None:
        del self.views[place]
        self.keep()

    def keep(self) -> None:
        self.edit("Change the comparison", panels=tuple(ComparedFrame(run.key, index) for run, index in self.views))

    def _add_panel(self) -> None:
        last, index = self.views[-1]
        unseen = [run for run in self.contacts.runs if all(run is not shown for shown, _ in self.views)]
        self.views.append((unseen[0], unseen[0].frame_like(last, index)) if unseen else (last, index // 2))
        self.keep()

    def _draw(self) -> None:
        for picker, (run, index) in zip(self.pickers, self.views, strict=False):
            picker.player.set_run(run, index)
        settings, drawn = self.contacts.rose, with_estimate(self.views, self.contacts)
        self.set_headline(comparison_finding(drawn, settings), f"All panels share one scale. {ANISOTROPY}")
        networks, roses = comparison_charts(drawn, settings)
        shown = self.shown.value()
        if shown != "both":
            charts, columns = networks if shown == "chains" else roses, len(roses)
        elif len(self.views) <= ROOMY_PANELS:
            charts, columns = [one for pair in zip(networks, roses, strict=True) for one in pair], 2 * len(roses)
        else:
            charts, columns = networks + [replace(rose, title="") for rose in roses], len(roses)
        self.show_charts(self.chart, Grid(tuple(charts), columns, cell_height=130))
