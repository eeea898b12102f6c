"""Reading a logo for the report."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImageReader

from app.plots.export import png_of
from core.errors import InputError

LARGEST = QSize(1200, 600)


def read_logo(path: Path) -> NDArray[np.uint8]:
    """As the bytes of a PNG file, no larger than print needs."""
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    reader.setScaledSize(reader.size().scaled(LARGEST, Qt.AspectRatioMode.KeepAspectRatio).boundedTo(reader.size()))
    if (image := reader.read()).isNull():
        raise InputError(
            f"{path.name} cannot be the logo: {reader.errorString().lower()}. Choose a PNG or JPEG picture."
        )
    return np.frombuffer(png_of(image), np.uint8)
