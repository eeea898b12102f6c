"""Colours, the font and the icons, light and dark."""

import functools
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from resources import RESOURCES

FONT_FAMILY = "Liberation Sans"
FONT_PIXELS = 13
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


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    def apply(self, dark: bool) -> None:
        self.colours = DARK if dark else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        font = QFont(load_font())
        font.setPixelSize(FONT_PIXELS)
        application.setFont(font)
        application.setPalette(_palette(self.colours))
        sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
        application.setStyleSheet(sheet.substitute(asdict(self.colours), icons=(RESOURCES / "icons").as_posix()))
        self.changed.emit()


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
