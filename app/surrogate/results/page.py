"""What the pages that show a `Modelling`'s results have in common."""

from PySide6.QtGui import QShowEvent

from app.surrogate.results.fitter import Fitter
from app.surrogate.results.leaderboard import Leaderboard
from app.surrogate.results.pickers import Pickers
from app.widgets.overrides import called_by_qt
from app.widgets.page import Page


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

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        if self._to_the_end and not event.spontaneous():
            self.fitter.release()
        super().showEvent(event)
