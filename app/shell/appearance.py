"""The user's choice of light or dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from app.shell.preferences import preferences
from app.widgets.theme import THEME

APPEARANCES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


def chosen_appearance() -> str:
    return str(preferences().value("appearance", "system"))


def wants_dark() -> bool:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return {"light": False, "dark": True}.get(chosen_appearance(), system_is_dark)


def choose_appearance(name: str) -> None:
    preferences().setValue("appearance", name)
    follow_appearance()


def follow_appearance() -> None:
    if wants_dark() != THEME.dark:
        THEME.apply(wants_dark())
