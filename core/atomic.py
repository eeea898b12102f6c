"""Writing a file so that a crash, a full disk or a lock leaves the old one whole."""

import contextlib
import errno
import glob
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from core.errors import InputError

ABANDONED_AFTER_SECONDS = 60
REMEDIES = {
    errno.ENOSPC: "the disk is full. Free some space, or save to another drive",
    errno.ENOENT: "its folder does not exist. Choose another folder",
    errno.EROFS: "the drive is read-only. Save to another drive",
    errno.EACCES: "it is open in another program, or it or its folder is read-only. Close it, or save somewhere else",
}


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended without an error."""
    target = path.resolve()
    stem = f".{target.name[:60]}."
    draft = target.with_name(f"{stem}{secrets.token_hex(4)}.saving")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "Read-only")
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        cause = REMEDIES.get(error.errno or 0, error.strerror)
        raise InputError(f"{path.name} was not saved: {cause}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    _remove_abandoned_drafts(target.parent, stem)


def _remove_abandoned_drafts(folder: Path, stem: str) -> None:
    with contextlib.suppress(OSError):
        for draft in folder.glob(f"{glob.escape(stem)}{'?' * 8}.saving"):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                draft.unlink()
