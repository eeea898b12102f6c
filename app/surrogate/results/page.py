"""What the pages that show a `Modelling`'s results have in common."""

from PySide6.QtGui import QShowEvent

from app.surrogate.curves.results import CurveChart, CurveTabs
from app.surrogate.results.fitter import Fitter
from app.surrogate.results.leaderboard import Leaderboard
from app.surrogate.results.pickers import Pickers
from app.widgets.overrides import called_by_qt
from app.widgets.page import Page
from core.curves.results import CurveResult
from core.curves.verdict import judge_curve


class ResultsPage(Page):
    """Works out what is missing whenever it is in view. Subclasses place `pickers` and `leaderboard`."""

    def __init__(self, fitter: Fitter, to_the_end: bool) -> None:
        super().__init__(fitter.session)
        self.fitter, self._to_the_end = fitter, to_the_end
        self.pickers, self.leaderboard = Pickers(fitter), Leaderboard()
        self.pickers.target_changed.connect(self.refresh)
        self.leaderboard.picked.connect(self.pickers.pick)

    def refresh(self) -> None:
        self.fitter.ensure(self, self._to_the_end)
        self.pickers.refresh()
        result, chosen = self.pickers.result, self.session.modelling.chosen(self.pickers.target)
        self.leaderboard.show_benchmark(result.benchmark if result else None, chosen)

    def show_curve(self, view: CurveChart | CurveTabs) -> CurveResult | None:
        """If the target in view is a curve: its headline, and its result in `view` once there is one."""
        modelling = self.session.modelling
        result = modelling.curve_result(self.pickers.target)
        if result and modelling.table:
            verdict = judge_curve(result)
            self.set_headline(verdict.accuracy, " ".join([verdict.drivers, verdict.evidence, *result.notes]).strip())
            view.show_result(result, modelling.table.curve(result.target.header))
        elif self.pickers.is_curve:
            self.set_headline(
                "Fitting the curve, and scoring it on runs left out…"
                if self.fitter.running
                else "The curve has no model."
            )
        view.setVisible(bool(result))
        return result

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        if self._to_the_end and not event.spontaneous():
            self.fitter.release()
        super().showEvent(event)
