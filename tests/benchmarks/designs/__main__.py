"""Optimal designs beside pyoptex's, which is no dependency: give the path of a Python that has it.

Both make an I-optimal design for a full quadratic on the cube, and `judge.py` scores both. Times are processor seconds
on one thread, without imports. pyoptex's figures are the best variance and the median time of its seeds.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from core.workers.worker import SINGLE_THREADED

os.environ.update(SINGLE_THREADED)

import numpy as np

from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from tests.benchmarks.designs.judge import mean_variance

# Factors, runs, hard-to-change factors, whole plots.
CASES = [(3, 15, 0, 0), (4, 20, 0, 0), (5, 26, 0, 0), (6, 34, 0, 0), (8, 52, 0, 0), (10, 80, 0, 0)]
CASES += [(3, 20, 1, 5), (4, 24, 1, 6), (5, 30, 1, 6), (5, 32, 2, 8), (6, 40, 2, 10), (7, 48, 2, 12)]


def own(count, runs, hard, plots):
    factors = tuple(FactorRow(f"x{place}", "", "-1", "1", hard=place < hard) for place in range(count))
    start = time.process_time()
    sheet = make_run_sheet(
        DesignSettings(factors, kind="optimal", runs=runs, model="quadratic", whole_plots=plots or None)
    )
    seconds = time.process_time() - start
    return mean_variance(sheet.x, sheet.whole_plots), seconds


def peers(python, seeds, count, runs, hard, plots):
    words = [python, Path(__file__).with_name("peer.py"), count, runs, hard, plots, seeds]
    results = json.loads(subprocess.run(list(map(str, words)), capture_output=True, check=True).stdout)
    labels = np.arange(runs) // (runs // plots) if plots else None
    return min(mean_variance(each["x"], labels) for each in results), statistics.median(e["seconds"] for e in results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.designs", description=__doc__)
    parser.add_argument("python", nargs="?")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    own(2, 9, 0, 0)
    print("factors, runs, hard, whole plots: variance and seconds of Grainfit | of pyoptex")
    for case in CASES:
        results = [own(*case), *([peers(arguments.python, arguments.seeds, *case)] if arguments.python else [])]
        print(case, " | ".join(f"{variance:.4f} {seconds:6.2f}" for variance, seconds in results), flush=True)
