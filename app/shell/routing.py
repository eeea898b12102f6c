"""Which workspace takes an opened or dropped file."""

from collections.abc import Sequence
from pathlib import Path

from core.study.file import SUFFIX
from core.tables.reading import TABLE_SUFFIXES

STUDIES = f"Grainfit studies (*{SUFFIX})"
TABLES = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"
# Dump files have no usual suffix.
EVERYTHING = f"All files (*);;{STUDIES};;{TABLES}"


def workspace_for(paths: Sequence[Path], current: str) -> str:
    """Dumps go to Force chains. A table stays in Screening if that is in view, and else goes to Surrogate."""
    from core.contacts.reading.recognition import is_dump

    if any(path.is_dir() for path in paths) or any(map(is_dump, paths[:20])):
        return "force-chains"
    if current == "force-chains" and any(path.suffix.lower() not in TABLE_SUFFIXES for path in paths):
        return current
    return current if current == "screening" else "surrogate"
