"""What the tabs of the Use page have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from app.widgets.overrides import called_by_qt
from app.widgets.page import Page
from core.curves.predicting import with_curves
from core.curves.results import CurveResult
from core.models.surrogate import Surrogate
from core.prediction.point import Point, point_of
from core.prediction.use import Use

PROFILER_SETTINGS = "the profiler's settings"


class Tab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page, self.session = page, page.session

    def refresh(self) -> None:
        """Called while the tab is in view. It sets the page's headline too."""

    @property
    def use(self) -> Use:
        return self.session.modelling.use

    @property
    def surrogates(self) -> tuple[Surrogate, ...]:
        return self.session.modelling.surrogates

    @property
    def curves(self) -> tuple[CurveResult, ...]:
        return self.session.modelling.curves

    @property
    def models(self) -> tuple[Surrogate, ...]:
        """With a stand-in for each curve, which knows only its inputs."""
        return with_curves(self.surrogates, self.curves)

    @property
    def relies_on(self) -> Sequence[Surrogate]:
        """The models behind what the tab shows."""
        return self.surrogates

    @property
    def point(self) -> Point:
        return point_of(self.models, self.use.point)

    def edit(self, description: str, **fields: Any) -> None:
        self.session.edit_modelling(description, use=replace(self.use, **fields))


class PastingTab(Tab):
    """Takes a paste for itself. Anywhere else in the window, that would replace the study's table."""

    def paste(self) -> None:
        raise NotImplementedError

    @called_by_qt
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste):
            if event.type() == QEvent.Type.KeyPress:
                self.paste()
            event.accept()
            return True
        return super().event(event)
