"""python -m tests.benchmarks.forces [accuracy|speed|materials|size] [--test-run N] [--runs FOLDER]"""

import argparse
import os
import shutil
from pathlib import Path

from core.workers.worker import SINGLE_THREADED

os.environ.update(SINGLE_THREADED)
CAMPAIGN = Path(__file__).parents[4] / "shared" / "data" / "biaxial"


def main():
    from core.workers.pool import Pool
    from tests.benchmarks.forces.accuracy import measure_accuracy
    from tests.benchmarks.forces.network_speed import measure_speed

    parser = argparse.ArgumentParser(description="Accuracy of the force estimators, and speed of a bin's network.")
    parser.add_argument(
        "part", nargs="?", choices=("accuracy", "speed", "materials", "size"), help="by default, the first two"
    )
    parser.add_argument("--test-run", type=int, default=5, choices=range(1, 6))
    parser.add_argument("--campaign", type=Path, default=CAMPAIGN, help="the folder with run1 to run5")
    parser.add_argument("--runs", type=Path, help="for materials: the folder of resources.estimators.remake")
    arguments = parser.parse_args()
    if arguments.part in ("materials", "size"):
        from tests.benchmarks.forces.materials import measure_materials, measure_size

        measure_size() if arguments.part == "size" else measure_materials(arguments.runs)
        return
    if arguments.part != "accuracy":
        measure_speed()
    if arguments.part != "speed":
        walls = shutil.which("lmp") is not None
        if not walls:
            print("LAMMPS (lmp) is not installed, so the walled sample is left out.")
        with Pool() as pool:
            measure_accuracy(arguments.campaign, pool.runner(), arguments.test_run, walls)


if __name__ == "__main__":
    main()
