"""Copies of unsaved work. Each running program keeps its own, under a lock that ends with the program."""

import contextlib
import json
import secrets
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from app.shell.preferences import data_folder
from app.shell.session import Origin
from core.atomic import replacing
from core.study.file import SUFFIX, save_study
from core.study.study import Study


class RecoveryCopy:
    def __init__(self, name: str = "") -> None:
        self.file = data_folder() / "recovery" / f"{name or secrets.token_hex(8)}{SUFFIX}"
        self._note = self.file.with_suffix(".json")
        self._lock = QLockFile(str(self.file.with_suffix(".lock")))
        # Age alone must not free the lock: its program may have run for days.
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def write(self, study: Study, origin: Origin | None) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.claim()
        with replacing(self._note) as note:
            note.write(json.dumps([str(origin.path), origin.changed] if origin else None).encode())
        save_study(study, self.file)

    def discard(self) -> None:
        for file in (self.file, self._note, *self.file.parent.glob(f".{self.file.stem}.*")):
            with contextlib.suppress(OSError):
                file.unlink()
        self.release()

    @property
    def origin(self) -> Origin | None:
        try:
            path, changed = json.loads(self._note.read_bytes())
            return Origin(Path(path), changed)
        except (OSError, ValueError, TypeError):
            return None

    @property
    def written(self) -> datetime:
        return datetime.fromtimestamp(Origin.of(self.file).changed / 1e9)


def abandoned_copies() -> list[RecoveryCopy]:
    """Those whose program has ended, newest first."""
    found = []
    for file in (data_folder() / "recovery").glob(f"*{SUFFIX}"):
        copy = RecoveryCopy(file.stem)
        if copy.claim():
            copy.release()
            found.append(copy)
    return sorted(found, key=lambda copy: copy.written, reverse=True)
