"""Which workspace takes an opened or dropped file."""

from collections.abc import Sequence
from pathlib import Path

from app.shell.workspaces import WORKSPACES
from core.study.file import SUFFIX
from core.tables.reading.files import TABLE_SUFFIXES

STUDIES = f"Grainfit studies (*{SUFFIX})"
TABLES = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"
TABLES_TO_OPEN = f"{TABLES};;All files (*)"
TABLES_TO_SAVE = "Excel workbook (*.xlsx);;CSV (*.csv)"
# Dump files have no usual suffix.
CAMPAIGNS = "Campaigns (*.toml)"
EVERYTHING = f"All files (*);;{STUDIES};;{TABLES};;{CAMPAIGNS}"
FILES_LOOKED_AT = 20


def solver_files(paths: Sequence[Path]) -> list[Path]:
    """The campaign files and decks among them."""
    from core.campaigns.decks.telling import is_campaign, is_deck

    return [path for path in paths[:FILES_LOOKED_AT] if is_campaign(path) or is_deck(path)]


def workspace_for(paths: Sequence[Path], current: str) -> str:
    """Dumps go to Force chains. Anything else stays in the workspace in view, or goes to Surrogate."""
    from core.contacts.reading.formats.detection import is_dump

    if any(path.is_dir() for path in paths) or any(map(is_dump, paths[:FILES_LOOKED_AT])):
        return "force-chains"
    return current if current in WORKSPACES else "surrogate"
