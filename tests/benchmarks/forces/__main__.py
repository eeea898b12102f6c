"""python -m tests.benchmarks.forces [accuracy|speed] [--test-run N]"""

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
    parser.add_argument("part", nargs="?", choices=("accuracy", "speed"), help="by default, both")
    parser.add_argument("--test-run", type=int, default=5, choices=range(1, 6))
    parser.add_argument("--campaign", type=Path, default=CAMPAIGN, help="the folder with run1 to run5")
    arguments = parser.parse_args()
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
