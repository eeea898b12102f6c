"""A lock that the system lets go of when its process ends, however that happens."""

import sys
from pathlib import Path
from typing import BinaryIO


def take_lock(path: Path) -> BinaryIO | None:
    """The open file, which holds the lock until it is closed. None if another has it."""
    file = path.open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        file.close()
        if isinstance(error, BlockingIOError | PermissionError):
            return None
        raise
    return file


def is_locked(path: Path) -> bool:
    if file := take_lock(path):
        file.close()
    return file is None
