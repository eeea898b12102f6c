"""After the five steps: putting the models to use."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from app.shell.session import Session
from app.surrogate.results.fitter import Fitter
from app.surrogate.use.map_tab import MapTab
from app.surrogate.use.packing_tabs import BedTab, VesselTab
from app.surrogate.use.predict_tab import PredictTab
from app.surrogate.use.profile_tab import ProfileTab
from app.surrogate.use.tab import Tab
from app.surrogate.use.watch_tab import WatchTab
from app.widgets import dialogs
from app.widgets.controls import button
from app.widgets.layout import Tabs, panel, row
from app.widgets.page import Page
from core.export.excel.stand_ins import stand_ins, with_formulae
from core.export.formats import FORMATS, export_models
from core.workers.tasks import Runner

EXPORT = "use.export"
NOT_FOR_CURVES = " cannot hold a curve"


class UsePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.profile, self.map, self.predict = ProfileTab(self), MapTab(self), PredictTab(self)
        self.vessel, self.bed = VesselTab(self), BedTab(self)
        self.tabs = Tabs()
        self.tabs.addTab(self.profile, "Profiler")
        self.tabs.addTab(self.map, "Contour map")
        self.tabs.addTab(self.predict, "Predict rows")
        self.watch = WatchTab(self, self.tabs)
        self.predict.opened.connect(self.watch.offer)
        self.tabs.addTab(self.watch, "Check for drift")
        self.tabs.addTab(self.vessel, "Fill a vessel")
        self.tabs.addTab(self.bed, "Packing fraction")
        self.tabs.currentChanged.connect(self._change_tab)
        self.optimise_button = button(
            "Find best settings…", partial(session.place_requested.emit, "screening", "Optimise")
        )
        self.export_button = button("Export", lambda: None)
        self.export_menu = QMenu(self)
        self._number_exports: list[QAction] = []
        for suffix, name in FORMATS.items():
            action = self.export_menu.addAction(f"{name} ({suffix})…", partial(self._export, suffix))
            self._number_exports += [action] * (suffix != ".py")
        self.formulae_action = self.export_menu.addAction("", partial(self._export, ".xlsx", formulae=True))
        self.export_menu.insertAction(self.export_menu.actions()[1], self.formulae_action)
        self.export_menu.aboutToShow.connect(self._offer_formulae)
        self.export_button.setMenu(self.export_menu)
        self.tabs.setCornerWidget(panel(row(self.optimise_button, self.export_button)))
        self.body.addWidget(self.tabs, 1)
        self.body.addStretch()

    def refresh(self) -> None:
        modelling, fitter = self.session.modelling, Fitter.of(self.session)
        self._offer_tabs()
        tab, has_models = (
            self.tabs.currentWidget(),
            bool(modelling.surrogates if modelling.targets else modelling.curves),
        )
        self.tabs.setVisible(has_models)
        assert isinstance(tab, Tab)
        relied_on = tab.relies_on if modelling.surrogates else ()
        curve_doubts = modelling.curve_doubts if tab in (self.profile, self.predict) else []
        self.messages.set("poor", " ".join([*modelling.doubts_about(relied_on), *curve_doubts]), "warning")
        self.watch.follow()
        if not has_models:
            fitter.ensure_models(self)
            return
        if modelling.curves_fitted:
            self.messages.clear(fitter.job)
        else:
            fitter.ensure(self, to_the_end=True)
        tab.refresh()

    def _offer_tabs(self) -> None:
        """The others need a number."""
        has_numbers = bool(self.session.modelling.targets)
        self.optimise_button.setVisible(has_numbers)
        with QSignalBlocker(self.tabs):
            for tab in (self.map, self.watch, self.vessel, self.bed):
                if not has_numbers and self.tabs.currentWidget() is tab:
                    self.tabs.setCurrentWidget(self.profile)
                self.tabs.setTabVisible(self.tabs.indexOf(tab), has_numbers)

    def _change_tab(self) -> None:
        self.messages.clear()
        self.refresh()

    def _offer_formulae(self) -> None:
        has_numbers = bool(self.session.modelling.targets)
        for action in self._number_exports:
            action.setEnabled(has_numbers)
            action.setText(action.text().removesuffix(NOT_FOR_CURVES) + NOT_FOR_CURVES * (not has_numbers))
        models = stand_ins(self.session.modelling).values()
        self.formulae_action.setVisible(bool(models) and all(models))
        names = " and ".join(dict.fromkeys(filter(None, models)))
        self.formulae_action.setText(f"Excel workbook with live formulae, using {names} (.xlsx)…")

    def _export(self, suffix: str, formulae: bool = False) -> None:
        if path := dialogs.ask_save(self, "Export", self.session.name + suffix, f"{FORMATS[suffix]} (*{suffix})"):
            self._export_to(path, formulae)

    def _export_to(self, path: Path, formulae: bool) -> None:
        modelling = self.session.modelling

        def export(runner: Runner) -> tuple[str, ...]:
            return runner.call(export_models, with_formulae(modelling, runner) if formulae else modelling, path)

        def done(notes: tuple[str, ...]) -> None:
            self.session.notified.emit(f"Saved {path.name}")
            offered = notes and not formulae and all(stand_ins(modelling).values())
            again = [("Export with live formulae", partial(self._export_to, path, True))] if offered else []
            self.messages.set(EXPORT, " ".join(notes), "info", *again)

        self.run(EXPORT, export, done, "Exporting…")
