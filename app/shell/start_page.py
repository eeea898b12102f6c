"""The first page: open, drop or paste; the goals, each with an example; recent studies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from app.shell.preferences import recent_studies
from app.shell.workspaces import GOALS, WORKSPACES
from app.widgets.controls import button
from app.widgets.layout import Card, Scrolled, clear, column, panel, row
from app.widgets.messages import Symbol
from app.widgets.overrides import called_by_qt
from app.widgets.text import ElidedLabel, Label
from app.widgets.theme import THEME

RECENT_WIDTH = 250
NO_STUDIES = "A study keeps your data, choices and results in one file. Those that you save appear here."


class Tile(QFrame):
    """A card that is one large button, with a link at its foot."""

    def __init__(self, symbol: str, title: str, text: str, on_click: Callable[[], object], link: QWidget) -> None:
        super().__init__()
        self._on_click, self.summary = on_click, Label(text, "muted")
        layout = column(row(Symbol(symbol, size=28), Label(title, "heading")), self.summary, None, row(link, None))
        layout.setSpacing(6)
        self.setLayout(layout)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @called_by_qt
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._on_click()

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._on_click()
        else:
            super().keyPressEvent(event)


class DropZone(QFrame):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        title = Label("Drop a table, a study, a solver's deck or DEM dumps here", "headline")
        kinds = Label("Excel, CSV or text with a row for each run. Dump files or a scan, or their folder.", "muted")
        for label in (title, kinds):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(None, row(None, Symbol("open", size=36), None), title, kinds, row(None, *buttons, None), None)
        layout.setContentsMargins(12, 8, 12, 12)
        self.setLayout(layout)


class StartPage(QWidget):
    goal_chosen = Signal(str)
    example_chosen = Signal(str)
    study_chosen = Signal(Path)

    def __init__(self, open_file: Callable[[], object], open_folder: Callable[[], object], paste: Callable[[], object]):
        super().__init__()
        self.open_button = button("Open a file…", open_file, "primary")
        self.folder_button = button("Open a folder of dumps…", open_folder)
        self.paste_button = button("Paste from Excel", paste, tip="Copy the cells with their headers first.")
        self.examples = {
            name: button(f"Example: {place.example}", partial(self.example_chosen.emit, name), "link")
            for name, place in WORKSPACES.items()
            if place.example
        }
        self.goals = {
            goal.starts_in: Tile(
                goal.starts_in,
                goal.title,
                goal.summary,
                partial(self.goal_chosen.emit, goal.starts_in),
                self.examples[goal.example_in],
            )
            for goal in GOALS
        }
        self._recent = column()
        self._recent.setSpacing(0)
        recent = Card("Recent studies", Scrolled(column(self._recent, None)))
        recent.setFixedWidth(RECENT_WIDTH)
        tiles = QGridLayout()
        for place, tile in enumerate(self.goals.values()):
            tiles.addWidget(tile, *divmod(place, 2))
            tiles.setColumnStretch(place % 2, 1)
        zone = DropZone(self.open_button, self.folder_button, self.paste_button)
        main = column(zone)
        main.setStretch(0, 1)
        main.addSpacing(6)
        main.addLayout(column(Label("Or choose what you want to do", "heading"), tiles))
        both = row(main, recent)
        both.setSpacing(16)
        tagline = (
            "Models you can trust, the best machine settings and force chains, from your runs on powders and grains."
        )
        content = column(Label("Grainfit", "title"), Label(tagline, "muted"))
        content.setSpacing(4)
        content.addSpacing(12)
        content.addLayout(both, 1)
        middle = panel(content)
        middle.setMaximumSize(1100, 620)
        centred = row(None, middle, None)
        centred.setStretch(1, 100)
        page = column(None, centred, None)
        page.setStretch(1, 100)
        page.setStretch(2, 2)
        page.setContentsMargins(20, 12, 20, 16)
        self.setLayout(column(Scrolled(page)))
        self._make_room()
        THEME.changed.connect(self._make_room)

    def _make_room(self) -> None:
        for tile in self.goals.values():
            tile.summary.setHidden(THEME.compact)

    @called_by_qt
    def showEvent(self, _: QShowEvent) -> None:
        self.list_recent()

    def list_recent(self) -> None:
        clear(self._recent)
        studies = recent_studies()
        for path in studies:
            name = self.fontMetrics().elidedText(path.stem, Qt.TextElideMode.ElideMiddle, RECENT_WIDTH - 60)
            link = button(name, lambda path=path: self.study_chosen.emit(path), "link", str(path))  # type: ignore[misc]
            folder = ElidedLabel(str(path.parent), "muted")
            folder.setContentsMargins(5, 0, 0, 7)
            self._recent.addLayout(row(link))
            self._recent.addWidget(folder)
        if not studies:
            self._recent.addWidget(Label(NO_STUDIES, "muted"))
