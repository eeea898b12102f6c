"""Whether a dropped file belongs to the force chains, from its first bytes alone."""

import re
from pathlib import Path

from core.contacts.reading.formats.detection import solver_formats
from core.contacts.reading.names import kind_by_name, meanings_by_name
from core.contacts.reading.text import head
from core.errors import InputError

SIGNS_OF_CONTACTS = ({"id1", "id2"}, {"nx", "ny"}, {"fn", "px", "py"})


def is_dump(path: Path) -> bool:
    """True for a solver's file, and for a text table that plainly lists contacts or sized particles."""
    try:
        if solver_formats(path):
            return True
        header = head(path).decode(errors="replace").partition("\n")[0]
    except (OSError, InputError):
        return False
    header = re.sub(r"[\[(].*?[\])]", "", header).lstrip("# ")
    names = re.split(r"[,;\t]", header) if re.search(r"[,;\t]", header) else header.split()
    # Ordinary tables of runs have columns called x1, x2, y1 and y2 too, so those prove nothing.
    if kind_by_name(names) == "particles":
        return {"x", "y", "radius"} <= set(meanings_by_name("particles", names))
    return any(signs <= set(meanings_by_name("contacts", names)) for signs in SIGNS_OF_CONTACTS)
