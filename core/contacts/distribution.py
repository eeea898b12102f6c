"""How unevenly the load is shared among the contacts."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.contacts.frames import Frame
from core.contacts.roses import is_strong

# In mean normal forces. The tail has few contacts, so its classes are wider.
EDGES = np.concatenate([np.arange(-2, 3, 0.25), np.arange(3, 6, 0.5), np.arange(6, 21.0)])


@dataclass(frozen=True, eq=False)
class Distribution:
    relative_forces: Floats
    """(classes,): the middle of each, in mean normal forces."""
    densities: Floats
    """The probability density of normal force over its mean. NaN in an empty class."""
    strong_contacts: float
    strong_load: float
    """The strong network's shares of the contacts, and of the summed normal force."""


def force_distribution(frame: Frame) -> Distribution | None:
    contacts = frame.contacts.between_particles()
    forces = contacts.normal_forces
    if forces is None or forces.sum() <= 0:
        return None
    counts = np.histogram(forces / forces.mean(), EDGES)[0]
    used = slice(counts.nonzero()[0].min(initial=len(counts)), counts.nonzero()[0].max(initial=0) + 1)
    densities = np.where(counts > 0, counts / len(forces) / np.diff(EDGES), np.nan)
    strong = is_strong(contacts)
    middles = (EDGES[1:] + EDGES[:-1]) / 2
    return Distribution(middles[used], densities[used], float(strong.mean()), float(forces @ strong / forces.sum()))
