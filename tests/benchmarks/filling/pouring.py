"""Pours spheres into a vessel with LIGGGHTS, and measures the level that they reach. Lengths are in mm.

It shares no code with the calculator that it checks.
"""

import math
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DECK = Path(__file__).with_name("in.vessel")
WALL = "all wall/gran model hertz tangential history cohesion sjkr rolling_friction cdt primitive type 1"
GRAVITY, YOUNG, POISSON, DENSITY = 9.81, 5e6, 0.3, 1000
CLOUD_FRACTION, RAYLEIGH_FRACTION, REST_ENERGY = 0.2, 0.15, 1e-3
"""As in the packing example's campaign."""


@dataclass(frozen=True)
class Powder:
    restitution: float
    sliding: float
    rolling: float
    cohesion: float
    bulk: float
    """The packing fraction away from walls, from the packing example."""


@dataclass(frozen=True)
class Pour:
    powder: Powder
    shape: str
    width: float
    length: float | None
    spheres: dict[float, int]
    """How many there are of each diameter."""

    @property
    def diameters(self):
        return np.repeat(list(self.spheres), list(self.spheres.values()))

    @property
    def solid(self):
        return math.pi / 6 * np.sum(self.diameters**3.0)


def settled_level(pour, seed):
    """The level of the even bed that has the same centre of mass. Of a drum, the per cent of it below that level."""
    typical = np.median(pour.diameters) / 1000
    shear_speed = math.sqrt(YOUNG / (2 * (1 + POISSON)) / DENSITY)
    dt = RAYLEIGH_FRACTION * math.pi * min(pour.spheres) / 2000 / shear_speed / (0.1631 * POISSON + 0.8766)
    centres = _cloud(pour, np.random.default_rng(seed))
    block, fall = round(math.sqrt(typical / GRAVITY) / dt), math.sqrt(2 * centres[:, 2].max() / 1000 / GRAVITY)
    rest_energy = REST_ENERGY * DENSITY * pour.solid * 1e-9 * GRAVITY * typical
    variables = vars(pour.powder) | {"dt": dt, "skin": 0.2 * typical, "block": block, "rest_energy": rest_energy}
    command = ["liggghts", "-in", DECK.name, "-log", "none"]
    for name, value in (variables | {"pour": round(fall / dt) + 2 * block}).items():
        command += ["-var", name, f"{value:.9g}"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(DECK, folder)
        (folder / "cloud.data").write_text(_data_file(pour, centres))
        (folder / "walls.in").write_text("".join(f"fix w{n} {WALL} {wall}\n" for n, wall in enumerate(_walls(pour))))
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        count, height, energy = np.loadtxt(folder / "result.txt")
    if count != len(centres) or energy > rest_energy:
        raise RuntimeError(f"{pour} lost spheres or did not settle")
    if pour.shape != "drum":
        return 2000 * height
    levels, shares = _segments(pour.width)
    return 100 * np.interp(1000 * height, np.cumsum(levels * np.diff(shares, prepend=0)) / shares, shares)


def _segments(diameter):
    """Levels in a drum, and the share of it below each, by thin slices."""
    levels = (np.arange(10_000) + 0.5) / 10_000 * diameter
    chords = np.sqrt(levels * (diameter - levels))
    return levels, np.cumsum(chords) / chords.sum()


def _walls(pour):
    x, y = pour.width / 2000, (pour.length or 0) / 2000
    return {
        "cylinder": ["zplane 0", f"zcylinder {x} 0 0"],
        "box": ["zplane 0", f"xplane {-x}", f"xplane {x}", f"yplane {-y}", f"yplane {y}"],
        # A ycylinder's axis is given as z, then x.
        "drum": [f"ycylinder {x} {x} 0", f"yplane {-y}", f"yplane {y}"],
    }[pour.shape]


def _cloud(pour, random):
    """Random centres with no overlap. The cloud is the bed stretched upwards, so that it falls to an even level."""
    radii, half = pour.diameters / 2, np.array([pour.width, pour.length or pour.width]) / 2
    if pour.shape == "drum":
        levels, shares = _segments(pour.width)
        level = np.interp(
            pour.solid / (0.9 * pour.powder.bulk) / (2 * math.pi * half[0] ** 2 * half[1]), shares, levels
        )
        top, stretch = pour.width, min(pour.powder.bulk / CLOUD_FRACTION, pour.width / level)
    else:
        # Of a narrow vessel, less is open to the centres.
        open_floor = (math.pi if pour.shape == "cylinder" else 4) * np.prod(half - radii.mean() / 4)
        top = pour.solid / CLOUD_FRACTION / open_floor + radii.max()

    def inside(x, y, z, radius):
        if pour.shape == "cylinder":
            return math.hypot(x, y) < half[0] - radius
        if pour.shape == "box":
            return True
        floor = half[0] - math.sqrt(half[0] ** 2 - x**2)
        return math.hypot(x, z - half[0]) < half[0] - radius and z - floor < stretch * (level - floor)

    centres = np.full((len(radii), 3), np.inf)
    for placed, at in enumerate(order := np.argsort(-radii, kind="stable")):
        others = order[:placed]
        near, reach = centres[others], (radii[others] + radii[at]) ** 2
        while True:
            centre = random.uniform((*(radii[at] - half), radii[at]), (*(half - radii[at]), top))
            if inside(*centre, radii[at]) and np.all(np.sum((near - centre) ** 2, axis=1) > reach):
                break
        centres[at] = centre
    return centres


def _data_file(pour, centres):
    x, y = 0.00055 * pour.width, 0.00055 * (pour.length or pour.width)
    top = max(centres[:, 2].max() * 1.5, pour.width * 1.1) / 1000
    lines = ["cloud", "", f"{len(centres)} atoms", "1 atom types", ""]
    lines += [f"{-x} {x} xlo xhi", f"{-y} {y} ylo yhi", f"-0.001 {top} zlo zhi", "", "Atoms", ""]
    spheres = np.column_stack([pour.diameters, centres])[np.argsort(centres[:, 2])] / 1000
    lines += [f"{n} 1 {d:.9g} {DENSITY} {x:.9g} {y:.9g} {z:.9g}" for n, (d, x, y, z) in enumerate(spheres, 1)]
    return "\n".join(lines) + "\n"
