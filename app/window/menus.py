"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from app.shell.appearance import APPEARANCES, choose_appearance, chosen_appearance
from app.shell.faults import show_log
from app.shell.preferences import recent_studies
from app.shell.workspaces import WORKSPACES
from app.widgets.dialogs import tell
from app.widgets.text import literal
from app.window.solver_work import EXAMPLES
from core.version import VERSION

if TYPE_CHECKING:
    from app.window.main_window import MainWindow

ABOUT = (
    "Surrogate models, screening optimisation and force chains for powders and grains. It works offline.\n\n"
    "Free software under the MIT licence. It uses Qt under the GNU LGPL version 3, and other free libraries: "
    "an installed copy lists them in THIRD-PARTY-NOTICES.txt, beside the program."
)


def add_menus(window: "MainWindow") -> None:
    for title, fill in (("&File", _file), ("&Edit", _edit), ("&View", _view), ("&Help", _help)):
        fill(window.menuBar().addMenu(title), window)


def _add(menu: QMenu, text: str, act: Callable[[], object], *keys: str) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: act())
    return action


def _file(menu: QMenu, window: "MainWindow") -> None:
    _add(menu, "&New study", window.files.new, "Ctrl+N")
    _add(menu, "&Open…", window.choose_files, "Ctrl+O")
    _add(menu, "Open a &folder of dumps…", window.choose_folder, "Ctrl+Shift+O")
    recent = menu.addMenu("&Recent studies")
    examples = menu.addMenu("&Examples")
    for name, place in WORKSPACES.items():
        if place.example:
            _add(examples, place.example, partial(window.open_example, name))
    examples.addSeparator()
    for name, title in EXAMPLES.items():
        _add(examples, title, partial(window.solver.open_example, name))
    menu.addSeparator()
    _add(menu, "&Save", window.files.save, "Ctrl+S")
    _add(menu, "Save &as…", window.files.save_as, "Ctrl+Shift+S")
    _add(menu, "&PDF report…", window.save_report, "Ctrl+P")
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")

    def list_recent() -> None:
        recent.clear()
        for path in recent_studies():
            _add(recent, literal(path.name), partial(window.open_recent, path))
        recent.setEnabled(not recent.isEmpty())

    menu.aboutToShow.connect(list_recent)


def _edit(menu: QMenu, window: "MainWindow") -> None:
    history = window.session.history
    undo, redo = history.createUndoAction(menu, "&Undo"), history.createRedoAction(menu, "&Redo")
    undo.setShortcut("Ctrl+Z")
    redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
    menu.addActions([undo, redo])
    menu.addSeparator()
    _add(menu, "&Add a table", window.tables.add_table)
    _add(menu, "Re&name the table…", window.tables.rename_table)
    _add(menu, "Re&move the table", window.tables.remove_table)
    menu.addSeparator()
    # These keys are only shown here. They go to the widget in focus, and on to the window if it has no use for them.
    _add(menu, "&Copy\tCtrl+C", lambda: getattr(QApplication.focusWidget(), "copy", lambda: None)())
    _add(menu, "&Paste\tCtrl+V", lambda: getattr(QApplication.focusWidget(), "paste", window.paste)())


def _view(menu: QMenu, window: "MainWindow") -> None:
    menu.addActions(list(window.places.switches.values()))
    menu.addSeparator()
    _add(menu, "&Next step", partial(window.step, 1), "Alt+Right", "Ctrl+Return", "Ctrl+Enter")
    _add(menu, "&Previous step", partial(window.step, -1), "Alt+Left")
    menu.addSeparator()
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for name, text in APPEARANCES.items():
        action = group.addAction(_add(themes, text, partial(choose_appearance, name)))
        action.setCheckable(True)
        action.setChecked(name == chosen_appearance())


def _help(menu: QMenu, window: "MainWindow") -> None:
    _add(menu, "&Manual", window.show_manual, "F1")
    _add(menu, "Show &log", partial(show_log, window))
    _add(menu, "&About Grainfit", partial(tell, window, f"Grainfit {VERSION}", ABOUT))
