"""`python -m tests.benchmarks.next_runs [PART ...] [--seeds N] [--only NAME ...]`. BoTorch's side is in `peer.json`."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from core.experiments.next_runs.outlook import MORE_RUNS
from tests.benchmarks.next_runs.product import advice
from tests.benchmarks.next_runs.responses import BATCH, SEEN, TWO_GOALS, UNSEEN, closed_loop, dome, hypervolume

PEER = json.loads(Path(__file__).with_name("peer.json").read_text())
CLOSE_ENOUGH = 1e-4
"""Any smaller distance counts as this one, so that a response that both sides solve decides nothing."""


def ours(response, seed):
    """The runs, the seconds, and the outlook after each number of runs."""
    outlooks = {}

    def choose(x, y):
        given = advice(x, y, BATCH, seed)
        outlooks[len(x)] = given.outlook
        return given.x

    x, _, seconds = closed_loop(response, seed, choose)
    return x, seconds, outlooks


def shared_seeds(name, seeds):
    return [seed for seed in range(seeds) if f"{name} {seed}" in PEER]


def one_goal(arguments):
    print(
        "Distance from the peak after 40 runs, as a share of its height: Grainfit, BoTorch, ratio; ratio seed by seed"
    )
    ratios, sides, stops = {}, [], []
    for name, response in (SEEN | UNSEEN).items():
        if name not in (arguments.only or [name]):
            continue
        distances = []
        for seed in shared_seeds(name, arguments.seeds):
            x, _, outlooks = ours(response, seed)
            distances.append([response.distance(x), PEER[f"{name} {seed}"][0]])
            best, slack = np.maximum.accumulate(response.truth(x)), CLOSE_ENOUGH * response.height
            for runs, outlook in outlooks.items():
                if runs + MORE_RUNS <= len(x):
                    gain = best[runs + MORE_RUNS - 1] - best[runs - 1]
                    sides.append((gain < outlook.gain[0] - slack, gain > outlook.gain[2] + slack))
            if stopped := [runs for runs, outlook in outlooks.items() if outlook.settled]:
                stops.append(response.distance(x[: stopped[0]]))
        each, (own, peer) = np.maximum(distances, CLOSE_ENOUGH), np.maximum(np.mean(distances, axis=0), CLOSE_ENOUGH)
        ratios[name] = own / peer, gmean(each[:, 0] / each[:, 1])
        print(
            f"{name:12} {len(each)} seeds {own:8.4f} {peer:8.4f} {own / peer:6.2f} {ratios[name][1]:6.2f}", flush=True
        )
    for title, names in (("seen", SEEN), ("unseen", UNSEEN), ("all", ratios)):
        if found := [ratios[name] for name in names if name in ratios]:
            print(f"Geometric mean, {title}:", gmean(found).round(2), "worst:", np.max(found, axis=0).round(2))
    below, above = np.mean(sides, axis=0)
    print(f"Of {len(sides)} ranges for ten more runs, the true gain was below {below:.0%} and above {above:.0%}.")
    print(f"{len(stops)} campaigns were told to stop, at distances of", np.sort(stops).round(3))


def two_goals(arguments):
    print("Hypervolume after 40 runs, and processor seconds: Grainfit, qLogNEHVI")
    for name, response in TWO_GOALS.items():
        if name in (arguments.only or [name]) and (seeds := shared_seeds(name, arguments.seeds)):
            loops = [ours(response, seed) for seed in seeds]
            own = np.mean([(hypervolume(response.truth(x)), seconds) for x, seconds, _ in loops], axis=0)
            peer = np.mean([PEER[f"{name} {seed}"] for seed in seeds], axis=0)
            print(f"{name:14} {len(seeds)} seeds {own[0]:.4f} {peer[0]:.4f} {own[1]:6.1f} {peer[1]:6.1f}", flush=True)


def speed(_):
    for runs in (100, 2000):
        random = np.random.default_rng(0)
        x = random.random((runs, 10))
        y, start = dome(x) + 0.01 * random.standard_normal(runs), time.process_time()
        advice(x, y, BATCH)
        print(f"Four runs and the outlook from {runs} runs of ten factors: {time.process_time() - start:.1f} s")


def screen(arguments):
    from tests.benchmarks.next_runs.screen import run_screen

    run_screen(arguments.folder)


PARTS = {"one-goal": one_goal, "two-goals": two_goals, "speed": speed, "screen": screen}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all but the last, which needs LAMMPS"
    )
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--folder", type=Path, help="keeps the screen's runs")
    given = parser.parse_args()
    for part in given.parts or list(PARTS)[:-1]:
        PARTS[part](given)
