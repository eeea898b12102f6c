"""The vessels that check the fill calculator, and the levels that LIGGGHTS 3.8 gave for them."""

import csv
from pathlib import Path

from core.granular.packing import SizeClass, Vessel, fill, fill_interval
from tests.benchmarks.filling.pouring import Pour, Powder

LEVELS = Path(__file__).with_name("levels.csv")
MODEL_ERROR = 0.01
"""About the half-width of the 90% interval of a model of the packing example, as a share."""

# The first is a model's prediction. The others are rows of the packing example, or the mean of a row's replicates.
COHESIVE = Powder(restitution=0.9, sliding=0.5, rolling=0.2, cohesion=30_000, bulk=0.582)
DAMPED = Powder(restitution=0.5, sliding=0.5, rolling=0.1, cohesion=30_000, bulk=0.571)
SLIPPERY = Powder(restitution=0.9, sliding=0.2, rolling=0, cohesion=10_000, bulk=0.620)
ROUGH = Powder(restitution=0.9, sliding=0.5, rolling=0.4, cohesion=10_000, bulk=0.582)
STICKY = Powder(restitution=0.1, sliding=0.8, rolling=0.4, cohesion=50_000, bulk=0.471)

POURS = {
    "cylinder 80": Pour(COHESIVE, "cylinder", 80, None, {3: 8000}),
    "cylinder 40": Pour(COHESIVE, "cylinder", 40, None, {3: 1900}),
    "cylinder 15": Pour(COHESIVE, "cylinder", 15, None, {3: 250}),
    "tube 5": Pour(COHESIVE, "cylinder", 5, None, {3: 17}),
    "tube 5.7": Pour(DAMPED, "cylinder", 5.7, None, {3: 40}),
    "tube 7.5": Pour(ROUGH, "cylinder", 7.5, None, {3: 70}),
    "cylinder 24, slippery": Pour(SLIPPERY, "cylinder", 24, None, {3: 750}),
    "cylinder 20, sticky": Pour(STICKY, "cylinder", 20, None, {2: 950}),
    "tube 3.3, sticky": Pour(STICKY, "cylinder", 3.3, None, {2: 30}),
    "cylinder 30, three sizes": Pour(DAMPED, "cylinder", 30, None, {2.5: 400, 3: 400, 3.5: 300}),
    "box 18 by 36": Pour(ROUGH, "box", 18, 36, {3: 900}),
    "slot 7 by 45": Pour(DAMPED, "box", 7, 45, {3: 420}),
    "tray 60 by 60": Pour(SLIPPERY, "box", 60, 60, {3: 1400}),
    "drum 60 by 30, half full": Pour(COHESIVE, "drum", 60, 30, {3: 1550}),
    "drum 90 by 24, a third full": Pour(ROUGH, "drum", 90, 24, {3: 1900}),
    "drum 50 by 50, a fifth full": Pour(DAMPED, "drum", 50, 50, {3: 680}),
}


def recorded_levels():
    with LEVELS.open(newline="") as file:
        return [(row["vessel"], float(row["level"])) for row in csv.DictReader(file)]


def calculated(pour, level):
    """The calculator's number of spheres for this level, and the ends of its interval."""
    classes = tuple(SizeClass(*pair) for pair in pour.spheres.items())
    vessel = Vessel(pour.shape, pour.width, pour.length, level, classes=classes, shares="number", per_cent=level)
    bulk = pour.powder.bulk
    ends = fill_interval(vessel, bulk, bulk * (1 - MODEL_ERROR), bulk * (1 + MODEL_ERROR))
    return [round(each.particles, 6) for each in (fill(vessel, bulk), *ends)]
