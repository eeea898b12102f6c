"""Writing a file so that a crash, a full disk or a lock leaves the old one whole, and saying why a file failed."""

import contextlib
import errno
import glob
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path, PurePath, PureWindowsPath
from typing import BinaryIO

from core.errors import InputError

ABANDONED_AFTER_SECONDS = 60
# A virus scanner or the search indexer holds a new file for a moment. Excel holds it for good, so the wait must end.
PAUSES_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)
LONGEST_WINDOWS_PATH, LONGEST_NAME = 259, 255
# Windows' own codes, which Python folds into ENOENT, EACCES and EINVAL (PC/errmap.h).
FILENAME_EXCED_RANGE, USER_MAPPED_FILE = 206, 1224
WINDOWS_DRIVE_LOST = {
    15: "INVALID_DRIVE",
    21: "NOT_READY",
    53: "BAD_NETPATH",
    55: "DEV_NOT_EXIST",
    59: "UNEXP_NET_ERR",
    64: "NETNAME_DELETED",
    67: "BAD_NET_NAME",
    121: "SEM_TIMEOUT",
    1222: "NO_NETWORK",
    1231: "NETWORK_UNREACHABLE",
}
DRIVE_LOST = (errno.ESTALE, errno.ENOTCONN, errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
WRITING_REMEDIES = {
    errno.ENOSPC: "the disk is full. Free some space, or save to another drive",
    errno.ENOENT: "its folder does not exist. Choose another folder",
    errno.EROFS: "the drive is read-only. Save to another drive",
    errno.EACCES: "it is open in another program, or it or its folder is read-only. Close it, or save somewhere else",
}
READING_REMEDIES = {
    errno.ENOENT: "there is no such file. It may have been moved or renamed",
    errno.EACCES: "it is open in another program, or you may not read it. Close it, or ask for access",
}


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended without an error."""
    # Resolving every path would turn a mapped drive's letter into the share's longer name.
    target = Path(os.path.realpath(path)) if os.path.islink(path) else path.absolute()  # noqa: PTH114
    stem = f".{target.name[:60]}."
    draft = _draft_for(target, stem)
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "Read-only")
        file = draft.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with contextlib.suppress(OSError):
                shutil.copymode(target, draft)
            _move_patiently(draft, target)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise InputError(f"{path.name} was not saved: {why_unwritable(error, target)}.") from error
    _remove_abandoned_drafts(target.parent, stem)


def why_unwritable(error: OSError, path: PurePath) -> str:
    """The cause and the remedy, to follow a colon. `path` is absolute."""
    return why_unreachable(error, path) or WRITING_REMEDIES.get(error.errno or 0, error.strerror or str(error))


def why_unreadable(error: OSError, path: PurePath) -> str:
    """The cause and the remedy, to follow a colon. `path` is absolute."""
    return why_unreachable(error, path) or READING_REMEDIES.get(error.errno or 0, error.strerror or str(error))


def why_unreachable(error: OSError, path: PurePath) -> str | None:
    """A lost drive or too long a path, both of which Windows passes off as a missing file. None for other causes.

    `open` goes through the C library and drops Windows' own code, so the path has to be looked at too.
    """
    code = getattr(error, "winerror", None)
    vague = isinstance(path, PureWindowsPath) and error.errno in (errno.ENOENT, errno.EINVAL, errno.EACCES)
    if code in WINDOWS_DRIVE_LOST or error.errno in DRIVE_LOST or (vague and not os.path.exists(path.anchor)):  # noqa: PTH110
        drive = f"the drive {path.drive}" if path.drive else "its drive"
        return f"{drive} cannot be reached. Connect to the network or plug the drive in, and try again"
    long = len(str(path)) > LONGEST_WINDOWS_PATH or len(path.name) > LONGEST_NAME
    if code == FILENAME_EXCED_RANGE or error.errno == errno.ENAMETOOLONG or (vague and long and not _is_held(error)):
        return f"its path is too long ({len(str(path))} characters). Use a shorter name, or a folder nearer the top"
    return None


def check_reachable(path: Path) -> None:
    """To come before `exists`, which is False too on a lost drive and for too long a path."""
    try:
        path.stat()
    except OSError as error:
        if cause := why_unreachable(error, path.absolute()):
            raise InputError(f"{path} cannot be read: {cause}.") from error


def _draft_for(target: Path, stem: str) -> Path:
    draft = target.with_name(f"{stem}{secrets.token_hex(4)}.saving")
    if len(str(target)) <= LONGEST_WINDOWS_PATH < len(str(draft)):
        return target.with_name(f"~{secrets.token_hex(8)}"[: max(len(target.name), 2)])
    return draft


def _move_patiently(draft: Path, target: Path) -> None:
    for pause in PAUSES_SECONDS:
        try:
            draft.replace(target)
            return
        except OSError as error:
            if not _is_held(error):
                raise
        time.sleep(pause)
    draft.replace(target)


def _is_held(error: OSError) -> bool:
    return error.errno == errno.EACCES or getattr(error, "winerror", None) == USER_MAPPED_FILE


def _remove_abandoned_drafts(folder: Path, stem: str) -> None:
    with contextlib.suppress(OSError):
        for draft in folder.glob(f"{glob.escape(stem)}{'?' * 8}.saving"):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                draft.unlink()
