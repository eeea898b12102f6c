"""The files that Grainfit keeps in a run's folder. The job script writes the same ones."""

import contextlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

PRINTED, PRINTED_ERRORS = "printed.txt", "printed-errors.txt"
DESCRIPTION = "grainfit-run.json"
"""The run's values, its command and the deck's version."""
COMMAND = "grainfit-command"
"""For the job script: the command's words, each ended by a zero byte."""
PROCESS = "grainfit-process.json"
ENDING = "grainfit-ended.json"
"""Written last. A run without it has not been made."""
OWN_FILES = (PRINTED, PRINTED_ERRORS, DESCRIPTION, COMMAND, PROCESS, ENDING)
SECONDS_FOR_FILES_TO_SHOW = 60.0
"""NFS may hide a file that another computer wrote for this long."""
MOST_SECONDS = 1e9
"""Thirty years. A record of a longer run is damaged."""


@dataclass(frozen=True, kw_only=True)
class Ending:
    code: int = 0
    seconds: float | None = None
    timed_out_at: float | None = None
    """The campaign's timeout, if the run reached it."""
    problem: str = ""
    """Why the run failed, where its output cannot say."""

    def __post_init__(self) -> None:
        is_timed = all(seconds is None or 0 <= seconds < MOST_SECONDS for seconds in (self.seconds, self.timed_out_at))
        if not (is_timed and isinstance(self.code, int) and abs(self.code) < 2**32 and isinstance(self.problem, str)):
            raise ValueError("not an ending")


def read_ending(folder: Path) -> Ending | None:
    try:
        return Ending(**json.loads((folder / ENDING).read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, RecursionError):
        return None


def write_ending(folder: Path, ending: Ending) -> None:
    """The outputs reach the disk first, so that after a power cut no run seems whole that is not."""
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names if name not in (DESCRIPTION, PROCESS)):
            with contextlib.suppress(PermissionError, FileNotFoundError):
                if path.is_file() and path.stat().st_size:
                    with path.open("r+b") as output:
                        os.fsync(output.fileno())
    with (folder / ENDING).open("w", encoding="ascii") as file:
        json.dump(asdict(ending), file)
        file.flush()
        os.fsync(file.fileno())
