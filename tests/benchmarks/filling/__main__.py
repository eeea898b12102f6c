"""python -m tests.benchmarks.filling [--simulate]"""

import argparse
import csv
import math
import shutil

from tests.benchmarks.filling.cases import LEVELS, POURS, calculated, recorded_levels
from tests.benchmarks.filling.pouring import settled_level

SEEDS = (11, 12)


def simulate():
    rows = [(name, seed, round(settled_level(pour, seed), 2)) for name, pour in POURS.items() for seed in SEEDS]
    with LEVELS.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("vessel", "seed", "level"), *rows])


def without_walls(pour, level):
    area = pour.width * pour.length if pour.shape == "box" else math.pi / 4 * pour.width**2
    volume = area * (pour.length * level / 100 if pour.shape == "drum" else level)
    return pour.powder.bulk * volume / pour.solid


def main():
    parser = argparse.ArgumentParser(description="The fill calculator against spheres poured in LIGGGHTS.")
    parser.add_argument("--simulate", action="store_true", help="pour them again, and rewrite levels.csv")
    if parser.parse_args().simulate:
        if not shutil.which("liggghts"):
            parser.error("liggghts is not on the PATH")
        simulate()
    print(f"{'Vessel':28} Level  Poured  Calculated (interval)     Error  Without walls")
    for name, level in recorded_levels():
        pour = POURS[name]
        poured, (expected, low, high) = len(pour.diameters), calculated(pour, level)
        print(
            f"{name:28} {level:5.1f} {poured:7} {expected:7.0f} ({low:5.0f} to {high:5.0f})"
            f" {expected / poured - 1:+9.1%}"
            f" {without_walls(pour, level) - 1:+9.1%}{'' if low <= poured <= high else '  outside the interval'}"
        )


if __name__ == "__main__":
    main()
