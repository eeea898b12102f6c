"""What can befall the folder of a run: its disk fills, or someone deletes it."""

import shutil
from pathlib import Path

from core.atomic import why_unreachable

FULL_BELOW_BYTES = 200_000
"""A file system may refuse to write while it still reports a few blocks."""


def is_full(folder: Path) -> bool:
    """False for a drive that does not tell its size."""
    try:
        usage = shutil.disk_usage(folder)
    except OSError:
        return False
    return usage.total > 0 and usage.free < FULL_BELOW_BYTES


def is_deleted(path: Path) -> bool:
    """Or moved. False while its drive cannot be reached, which may pass."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError) and not why_unreachable(error, path)
    return False


def disk_is_full(folder: Path) -> str:
    return f"The disk is full at {folder}. Free some space, and resume: finished runs are kept."
