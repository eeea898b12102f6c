"""Where the program keeps its own files: preferences, recovery copies and the log."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

MOST_RECENT = 8


def data_folder() -> Path:
    return Path(os.environ.get("GRAINFIT_DATA") or platformdirs.user_data_dir("Grainfit", appauthor=False))


def preferences() -> QSettings:
    return QSettings(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_studies() -> list[Path]:
    names: list[str] = preferences().value("recent", [], list)  # type: ignore[assignment]
    return [Path(name) for name in names]


def set_recent(path: Path, listed: bool = True) -> None:
    others = [other for other in recent_studies() if other != path]
    preferences().setValue("recent", [str(each) for each in ([path] * listed + others)[:MOST_RECENT]])
