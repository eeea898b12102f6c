"""What was written where on this computer. A plain table has no room for a mark, so its digest is kept here."""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from app.shell.preferences import data_folder
from core.export.own_files import is_own_file
from core.export.own_tables import Makings

MOST_RECEIPTS = 10_000


def holds_work(path: Path, makings: Makings | None = None) -> bool:
    """Whether there is a file that is anything but Grainfit's untouched output. Raises OSError if it cannot be read."""
    if not path.is_file() or not path.stat().st_size:
        return False
    place, digest = _place(path), _digest(path)
    with _receipts() as receipts:
        if receipts.execute("SELECT 1 FROM written WHERE digest = ?", (digest,)).fetchone():
            return False
        if receipts.execute("SELECT 1 FROM written WHERE place = ?", (place,)).fetchone():
            return True
    return not is_own_file(path, makings or Makings())


def keep_receipt(path: Path) -> None:
    """For a file that has just been written."""
    with _receipts() as receipts:
        row = receipts.execute("REPLACE INTO written VALUES (?, ?)", (_digest(path), _place(path))).lastrowid
        receipts.execute("DELETE FROM written WHERE rowid <= ? - ?", (row, MOST_RECEIPTS))


@contextlib.contextmanager
def _receipts() -> Iterator[sqlite3.Connection]:
    """Where they cannot be kept, as with a read-only home, there are none, and files are judged by their content."""
    try:
        data_folder().mkdir(parents=True, exist_ok=True)
        connection = _opened(str(data_folder() / "receipts.sqlite"))
    except (OSError, sqlite3.Error):
        connection = _opened(":memory:")
    with contextlib.suppress(OSError, sqlite3.Error), contextlib.closing(connection), connection:
        yield connection


def _opened(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(name)
    connection.execute("CREATE TABLE IF NOT EXISTS written (digest, place, UNIQUE (digest, place))")
    return connection


def _place(path: Path) -> bytes:
    return hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).digest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
