"""Colours, sizes, the font and the icons: light or dark, roomy or compact."""

import functools
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from resources import RESOURCES

FONT_FAMILY = "Liberation Sans"
ICON_PIXELS = 96


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    """Of cards, tables, fields and plots."""
    subtle: str
    border: str
    outline: str
    text: str
    muted: str
    accent: str
    accent_hover: str
    accent_tint: str
    good: str
    good_tint: str
    warning: str
    warning_tint: str
    error: str
    error_tint: str
    link: str
    side_bar: str


LIGHT = Colours(
    window="#f4f6f9",
    surface="#ffffff",
    subtle="#eef1f5",
    border="#dfe4eb",
    outline="#b9c2ce",
    text="#1a2330",
    muted="#5b6778",
    accent="#1769c4",
    accent_hover="#1258a6",
    accent_tint="#e1edfb",
    good="#17754a",
    good_tint="#e2f4ea",
    warning="#915c00",
    warning_tint="#fdf2d9",
    error="#b8302b",
    error_tint="#fce8e6",
    link="#1769c4",
    side_bar="#17212f",
)
DARK = Colours(
    window="#161b22",
    surface="#1e252e",
    subtle="#28313c",
    border="#313b48",
    outline="#4c596a",
    text="#e5eaf1",
    muted="#9aa7b8",
    accent="#2a74cc",
    accent_hover="#3b86de",
    accent_tint="#1f3651",
    good="#5fcf98",
    good_tint="#19352a",
    warning="#ebb957",
    warning_tint="#3a3019",
    error="#f58a84",
    error_tint="#412325",
    link="#79b4f7",
    side_bar="#0e1319",
)


@dataclass(frozen=True)
class Sizes:
    """In logical pixels. A pair is a padding: above and below, then at the sides."""

    font: int
    headline_font: int
    figure_font: int
    table_row: int
    page: str
    bar: str
    card: str
    message: str
    button: str
    field: str
    tab: str
    table_header: str


ROOMY = Sizes(
    font=13,
    headline_font=17,
    figure_font=21,
    table_row=26,
    page="13px 20px",
    bar="7px 20px",
    card="12px 14px",
    message="6px 10px",
    button="6px 14px",
    field="4px 7px",
    tab="7px 12px",
    table_header="5px 6px",
)
COMPACT = Sizes(
    font=12,
    headline_font=14,
    figure_font=16,
    table_row=21,
    page="6px 10px",
    bar="2px 10px",
    card="6px 8px",
    message="2px 8px",
    button="4px 9px",
    field="2px 5px",
    tab="5px 8px",
    table_header="3px 6px",
)


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours, self.sizes = LIGHT, ROOMY

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    @property
    def compact(self) -> bool:
        return self.sizes is COMPACT

    def set_compact(self, compact: bool) -> None:
        if compact != self.compact:
            self.sizes = COMPACT if compact else ROOMY
            self.apply(self.dark)

    def apply(self, dark: bool) -> None:
        self.colours = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        windows = [window for window in application.topLevelWidgets() if window.isVisible()]
        for window in windows:
            window.setUpdatesEnabled(False)
        # Replacing one style sheet by another takes Qt five times as long as starting from none.
        application.setStyleSheet("")
        font = QFont(load_font())
        font.setPixelSize(self.sizes.font)
        application.setFont(font)
        application.setPalette(_palette(self.colours))
        sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
        names = asdict(self.colours) | asdict(self.sizes) | {"icons": (RESOURCES / "icons").as_posix()}
        application.setStyleSheet(sheet.substitute(names))
        self.changed.emit()
        for window in windows:
            window.setUpdatesEnabled(True)


THEME = Theme()


@functools.cache
def load_font() -> str:
    """Register the bundled font, and return its family. Needs a `QGuiApplication`."""
    for file in (RESOURCES / "fonts").glob("*.ttf"):
        QFontDatabase.addApplicationFontFromData(file.read_bytes())
    return FONT_FAMILY


def icon(name: str, colour: str) -> QIcon:
    """A line icon from resources/icons."""
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter)
    return QIcon(pixmap)


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)
    for roles, colour in (
        (texts, colours.text),
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.subtle),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight,), colours.accent_tint),
        ((role.Accent,), colours.accent),
        ((role.Link, role.LinkVisited), colours.link),
        ((role.Mid,), colours.border),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.outline))
    return palette
