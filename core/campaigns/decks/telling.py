"""Whether a dropped file is meant for a solver."""

import re
from pathlib import Path

from core.campaigns.decks.script import PLACEHOLDER
from core.campaigns.file import SUFFIX

BYTES_LOOKED_AT = 100_000
COMMAND = re.compile(
    r"^[ \t]*(units|atom_style|boundary|region|create_box|read_data|read_restart|pair_style|pair_coeff|include"
    r"|variable|fix|timestep|thermo|run)[ \t]+\S",
    re.MULTILINE,
)
FEWEST_COMMANDS = 3
"""A table's header may begin with one such word, and a line of notes with another."""
LOG = re.compile(r"^(?:LAMMPS \(|LIGGGHTS \(|Loop time of )", re.MULTILINE)
"""A log echoes its deck."""


def is_campaign(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def is_deck(path: Path) -> bool:
    """A LAMMPS or LIGGGHTS script, or any text with a `${name}` to fill."""
    text = _start(path)
    is_table = path.suffix.lower() in (".csv", ".tsv")
    return not is_table and not LOG.search(text) and (is_script(path) or bool(PLACEHOLDER.search(text)))


def is_script(path: Path) -> bool:
    """For LAMMPS or LIGGGHTS."""
    commands = set(COMMAND.findall(_start(path)))
    named_so = path.name.startswith("in.") or path.suffix.lower() in (".lmp", ".in", ".liggghts")
    return len(commands) >= (1 if named_so else FEWEST_COMMANDS)


def _start(path: Path) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(BYTES_LOOKED_AT)
    except OSError:
        return ""
    return "" if b"\0" in start else start.decode(errors="replace")
