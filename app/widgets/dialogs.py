"""Every question that the program asks in a dialog."""

from pathlib import Path

from PySide6.QtCore import QSize, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from app.shell.preferences import preferences
from app.widgets.controls import button

SCREEN_SHARE = 0.9


def ask_open(parent: QWidget, title: str, filters: str) -> Path | None:
    """`filters` is in Qt's form: "Tables (*.csv *.xlsx);;All files (*)"."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), filters)
    return _remembered(name)


def ask_open_many(parent: QWidget, title: str, filters: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder()), filters)
    _remembered(names[0] if names else "")
    return [Path(name) for name in names]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_folder())))


def ask_save(parent: QWidget, title: str, name: str, filters: str) -> Path | None:
    """The path ends in one of the filters' suffixes."""
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(_folder() / name), filters)
    path = _remembered(name)
    if path is None:
        return None
    as_typed = path.suffix.lower() in _suffixes(filters)
    path = path if as_typed else path.with_name(path.name + _suffixes(chosen or filters)[0])
    if _may_hold_results(path):
        text = "It is not a file just as Grainfit wrote it. Whatever was typed into it would be lost."
        answer = ask(parent, f"{path.name} may have results in it.", text, "Choose another name…", "Replace", "Cancel")
        if answer == "Choose another name…":
            return ask_save(parent, title, path.name, filters)
        return path if answer == "Replace" else None
    if as_typed:
        return path
    # The file dialog asked about the name as it was typed.
    if path.exists() and ask(parent, f"{path.name} already exists.", "Replace it?", "Replace", "Cancel") != "Replace":
        return None
    return path


def ask(parent: QWidget | None, headline: str, text: str, *answers: str) -> str:
    """The answer that was clicked. Enter gives the first, and Escape the last."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Grainfit", headline, parent=parent)
    box.setInformativeText(text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [button(answer, bool, "primary" if answer == answers[0] else "plain") for answer in answers]
    for each in buttons:
        box.addButton(each, QMessageBox.ButtonRole.ActionRole)
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return dict(zip(buttons, answers, strict=True)).get(box.clickedButton(), answers[-1])  # type: ignore[call-overload]


def tell(parent: QWidget | None, headline: str, text: str) -> None:
    ask(parent, headline, text, "OK")


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() * SCREEN_SHARE))


def _may_hold_results(path: Path) -> bool:
    from app.shell.receipts import holds_work

    try:
        return path.suffix.lower() in (".csv", ".tsv", ".xlsx") and holds_work(path)
    except OSError:
        return True


def _suffixes(filters: str) -> list[str]:
    return [word.strip("()*") for word in filters.replace(";;", " ").split() if "*." in word]


def _folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(str(preferences().value("folder", documents)))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    preferences().setValue("folder", str(Path(name).parent))
    return Path(name)
