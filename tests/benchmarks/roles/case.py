"""A made-up table with its true roles, and how a guess is marked."""

from dataclasses import dataclass

import numpy as np

from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices

ALLOWED = {"input": {"input"}, "result": {"target", "ignored"}, "block": {"block"}, "other": {"ignored", "group"}}


@dataclass
class Case:
    kind: str
    columns: dict
    """Header: (true role, cells), in the table's order."""
    target: str
    clean: bool
    """A design with nothing but its factors, its responses and a run number."""

    def mark(self, named):
        """The choices, and the columns with a wrong role."""
        table = make_table(self.kind, {header: cells for header, (_, cells) in self.columns.items()})
        choices = guess_choices(table, [self.target] if named else [])
        wrong = [h for h, (truth, _) in self.columns.items() if choices.roles[h] not in ALLOWED[truth]]
        return choices, wrong if choices.targets else [*wrong, self.target]


def digits(values, count):
    """Rounded as a person would, to so many digits of the largest value."""
    return np.round(values, count - 1 - int(np.floor(np.log10(np.nanmax(np.abs(values)) + 1e-12))))
