"""The Screening workspace against mealpy, pymoo and the simulator, on the built-in example;
and the intervals of its proposals, on invented trials.

The peers must be importable beside Grainfit's own libraries, so that both sides run on the same NumPy:
`pip install pymoo` and `pip install --no-deps mealpy` (it pins an old NumPy, but runs on the new one).
The simulator needs LAMMPS. Times are processor seconds on one core.
"""

import argparse
import importlib
import os
import warnings
from pathlib import Path

from core.workers.worker import SINGLE_THREADED

PARTS = ("tuning", "search", "front", "simulator", "coverage")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.screening", description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--study", type=Path, help="use this study's models of the example, and fit none")
    arguments = parser.parse_args()
    os.environ.update(SINGLE_THREADED)
    warnings.simplefilter("ignore")

    from tests.benchmarks.screening.example import Example

    example = Example(arguments.study)
    for part in arguments.parts:
        module = importlib.import_module(f"tests.benchmarks.screening.{part}")
        print(f"\n{module.__doc__}", flush=True)
        module.measure(example)


if __name__ == "__main__":
    main()
