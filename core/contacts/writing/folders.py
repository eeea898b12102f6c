"""The folder that a run's numbered files go into."""

from pathlib import Path

from core.atomic import why_unwritable
from core.errors import InputError


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(
            f"The folder {folder.name} cannot be made: {why_unwritable(error, folder.absolute())}."
        ) from error
