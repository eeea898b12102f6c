"""The icon and the version information of the Windows programs. Runs inside the spec."""

from pathlib import Path
from typing import Any

from system import ROOT


def write_icon(path: Path) -> str:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    drawing = QImageReader(str(ROOT / "resources" / "icons" / "grainfit.svg"))
    drawing.setScaledSize(QSize(256, 256))
    if not drawing.read().save(str(path)):
        raise SystemExit(f"The icon was not made: {drawing.errorString()}")
    return str(path)


def version_information(program: str, version: str) -> Any:
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, version.split(".")), 0)
    texts = {
        "FileDescription": "Grainfit",
        "FileVersion": version,
        "LegalCopyright": "MIT licence",
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Grainfit",
        "ProductVersion": version,
    }
    british_english, unicode = 0x0809, 0x04B0
    table = info.StringTable(
        f"{british_english:04X}{unicode:04X}", [info.StringStruct(*pair) for pair in texts.items()]
    )
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [british_english, unicode])])],
    )
