"""How much solid a space holds, once its walls, floor and free surface have loosened the packing. All is in mm.

The method, and its checks, are in docs/filling.md.
"""

import math
from dataclasses import dataclass
from typing import Literal

CLOSE_PACKING = math.pi / math.sqrt(18)
CLOSE_LAYER_SPACING = math.sqrt(2 / 3)
"""In diameters."""
TIGHTEST_PITCH = 0.5
"""Of a single file, in diameters: at this, each sphere rests on the next but one."""


@dataclass(frozen=True)
class Space:
    """A vessel up to its level. A cylinder stands, and its length is its width. A drum lies."""

    shape: Literal["cylinder", "box", "drum"]
    width: float
    length: float
    level: float

    @property
    def volume(self) -> float:
        match self.shape:
            case "cylinder":
                return math.pi / 4 * self.width**2 * self.level
            case "box":
                return self.width * self.length * self.level
            case "drum":
                return math.pi / 4 * self.width**2 * self.length * drum_share(self.level / self.width)


def drum_share(depth: float) -> float:
    """The share of a drum's volume below a depth, which is a share of its diameter."""
    angle = 4 * math.asin(math.sqrt(min(depth, 1)))
    return (angle - math.sin(angle)) / math.tau


def empty_layer(bulk: float) -> float:
    """The thickness, in diameters, of the empty layer that would cost a bed as much solid as a wall does.

    It is exact at both ends. Scattered spheres lose the half diameter that their centres cannot enter, and a stack of
    close-packed layers loses what its outer layer sticks out. A bed denser than that is taken to lose the same.
    """
    return (1 - CLOSE_LAYER_SPACING * min(bulk / CLOSE_PACKING, 1)) / 2


def is_single_file(space: Space, diameter: float) -> bool:
    """Whether no two spheres fit abreast."""
    return _file(space, diameter)[1] < 1


def solid_held(space: Space, diameter: float, bulk: float, loosening: float = 0) -> float:
    """The volume of spheres that fit, if they pack to the fraction `bulk` away from walls.

    `loosening` is the share by which the walls cost more than the law says, or less if it is negative.
    """
    run, play = _file(space, diameter)
    # A file is at its tightest as a zigzag from wall to wall, and at its loosest as a straight stack.
    pitch = 1 if loosening > 0 else math.sqrt(max(1 - play**2, TIGHTEST_PITCH**2))
    in_file = (1 + math.floor(round((run - 1) / pitch, 9))) * math.pi / 6 * diameter**3
    if is_single_file(space, diameter):
        return in_file
    doubted = empty_layer(bulk) * loosening * diameter
    lost = min(2 * (empty_layer(bulk) * diameter + doubted), diameter)
    # However near two walls are, one layer fits between them: a close-packed one, opened out to the bulk's fraction.
    layer = min(CLOSE_LAYER_SPACING * (CLOSE_PACKING / bulk) ** (1 / 3), 1) * diameter - doubted
    width, length, level = (max(side - lost, min(layer, side)) for side in (space.width, space.length, space.level))
    return max(bulk * Space(space.shape, width, length, level).volume, in_file)


def _file(space: Space, diameter: float) -> tuple[float, float]:
    """How long a single file of spheres can be, and how far their centres can move across it. Both in diameters."""
    match space.shape:
        case "cylinder":
            run, play = space.level, space.width - diameter
        case "box":
            narrow, wide, run = sorted((space.width, space.length, space.level))
            play = math.hypot(narrow - diameter, wide - diameter)
        case "drum":
            run, play = space.length, space.level - diameter if space.width < 2 * diameter else math.inf
    return run / diameter, play / diameter
