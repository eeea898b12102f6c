"""A row of steps, each a page that is built when it is first shown, with Back and Next."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QStackedWidget, QWidget

from app.shell.session import Session
from app.widgets.controls import button
from app.widgets.layout import column, panel, row
from app.widgets.messages import Symbol
from app.widgets.overrides import called_by_qt
from app.widgets.page import Page
from app.widgets.steps import StepButton
from app.widgets.tab_order import focus_first, focus_next, tab_stops
from app.widgets.text import ElidedLabel, tooltip
from app.widgets.theme import THEME


@dataclass(frozen=True)
class Step:
    title: str
    build: Callable[[Session], Page]
    next_text: str = ""
    """For the Next button, where it leads to something else than the next step or the report."""
    numbered: bool = True


def imported(name: str, *arguments: object) -> Callable[[Session], Page]:
    """Builds the page `module:Class`, and imports it only then."""
    return lambda session: pkgutil.resolve_name(name)(session, *arguments)


class Workspace(QWidget):
    """Opening another study makes a new workspace, so neither it nor its pages need to reset themselves."""

    step_changed = Signal(int)

    def __init__(self, session: Session, steps: Sequence[Step]) -> None:
        super().__init__()
        self.session, self.steps = session, steps
        self.index = -1
        self._pages: dict[int, Page] = {}
        self._stack = QStackedWidget()
        self.step_buttons = [StepButton(number, step.title, step.numbered) for number, step in enumerate(steps, 1)]
        self._arrows = [Symbol("right", size=12) for _ in steps[1:]]
        bar = row()
        bar.setSpacing(4)
        for index, step_button in enumerate(self.step_buttons):
            step_button.clicked.connect(lambda _=False, index=index: self.go_to(index))
            step_button.pressed.connect(partial(self.prepare, index))
            if index:
                bar.addWidget(self._arrows[index - 1])
            bar.addWidget(step_button)
        self._step_panel = panel(bar)
        self._top = row(self._step_panel, None)
        self._step_bar = _strip("step_bar", self._top)
        self.hint = ElidedLabel(role="muted")
        self.back_button = button("Back", lambda: self.go_to(self.index - 1))
        self.next_button = button("Next", self.advance, "primary")
        self.next_button.setMinimumWidth(96)
        self.next_button.pressed.connect(lambda: self.prepare(self.index + 1))
        self._progress = row()
        self._footer = row(self._progress, self.hint, self.back_button, self.next_button)
        self._footer.setStretch(0, 1)
        layout = column(self._step_bar, self._stack, _strip("footer", self._footer))
        layout.setSpacing(0)
        self.setLayout(layout)
        self._progress.addStretch()
        session.changed.connect(self.update_steps)
        session.jobs.changed.connect(self.update_steps)
        self._place_steps()
        THEME.changed.connect(self._place_steps)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Take files or folders that the user opened or dropped."""
        raise NotImplementedError

    def open_example(self) -> None:
        raise NotImplementedError

    def paste(self) -> None:
        """Take what is on the clipboard, if this workspace has a use for it."""

    def blocker(self, index: int) -> str:
        """Why this step cannot be opened yet, as a sentence. Empty if it can."""
        return ""

    def is_done(self, index: int) -> bool:
        """Whether this step gets a tick."""
        return False

    def opening_step(self) -> int:
        """Where a reopened study starts: the last step with a tick."""
        return max(
            (step for step in range(len(self.steps)) if self.is_done(step) and not self.blocker(step)), default=0
        )

    @property
    def current_page(self) -> Page:
        return self.page(max(self.index, 0))

    def page(self, index: int) -> Page:
        if index not in self._pages:
            page = self._pages[index] = self.steps[index].build(self.session)
            self._stack.addWidget(page)
            self._progress.insertWidget(0, page.progress_panel, 1)
            page.progress_panel.hide()
        return self._pages[index]

    def prepare(self, index: int) -> None:
        """While a button is held down, so that its release has only to show the page."""
        if index < len(self.steps):
            self.page(index).ensurePolished()

    def go_to(self, index: int) -> None:
        page = self.page(index)
        self.index = index
        if self.isVisible() and not any(each.hasFocus() for each in (self.back_button, self.next_button)):
            self.setFocus()
        self._stack.setCurrentWidget(page)
        self.update_steps()
        self.step_changed.emit(index)

    def advance(self) -> None:
        """What the Next button does."""
        if self.index + 1 < len(self.steps):
            self.go_to(self.index + 1)
        else:
            self.finish()

    def finish(self) -> None:
        """What comes after the last step."""
        self.session.report_requested.emit()

    def cancel(self) -> None:
        """Stop the job whose progress is in view."""
        for page in self._pages.values():
            if page.strips and page.progress_panel.isVisible():
                next(iter(page.strips.values())).cancel_button.click()
                return

    def update_steps(self) -> None:
        if self.index < 0:
            return
        blockers = [self.blocker(index) for index in range(len(self.steps))]
        last = self.index == len(self.steps) - 1
        working = [page for page in (self.current_page, *self._pages.values()) if page.strips]
        for page in self._pages.values():
            page.progress_panel.setVisible(page in working[:1])
        blocker = self.blocker(self.index + 1) if not last or self.steps[-1].next_text else ""
        self.hint.show_text("" if working else blocker)
        crowded = THEME.compact and bool(working or blocker)
        for index, step_button in enumerate(self.step_buttons):
            step_button.done = self.is_done(index)
            step_button.setEnabled(index == self.index or not blockers[index])
            step_button.setToolTip(tooltip(blockers[index] or f"{step_button.text()} (Alt+{index + 1})"))
            step_button.setChecked(index == self.index)
            step_button.show_title(index == self.index or not crowded)
        self.back_button.setEnabled(self.index > 0)
        self.next_button.setEnabled(not blocker)
        self.next_button.setText(self.steps[self.index].next_text or ("PDF report…" if last else "Next"))

    @called_by_qt
    def focusNextPrevChild(self, forwards: bool) -> bool:
        # Qt asks too when the control in focus is hidden, and would move on to the side bar.
        if self.isVisible() and (current := self.focusWidget()) and not current.isVisible():
            self.setFocus()
            return True
        # On a page that has just opened, Tab leads to its first control, and Shift+Tab to Next.
        if self.hasFocus():
            stops = list(tab_stops(self._stack if forwards else self))
            if focus_first(stops if forwards else reversed(stops), forwards):
                return True
        return focus_next(self.window(), forwards) or super().focusNextPrevChild(forwards)

    @called_by_qt
    def showEvent(self, _: QShowEvent) -> None:
        if self.index < 0:
            self.go_to(self.opening_step())

    def _place_steps(self) -> None:
        """A small window has no room for a bar of their own, so there they share the footer."""
        (self._top if THEME.compact else self._footer).removeWidget(self._step_panel)
        (self._footer if THEME.compact else self._top).insertWidget(0, self._step_panel)
        self._step_bar.setHidden(THEME.compact)
        for arrow in self._arrows:
            arrow.setHidden(THEME.compact)
        self.update_steps()


def _strip(name: str, layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame
