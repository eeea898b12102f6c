"""Campaigns against its targets: python -m tests.benchmarks.campaigns [--only PART...] [--shear N] [--instant N]

A command's time is the whole of it, from its start to its exit. Use a quiet machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from core.campaigns.campaign import Campaign, Parameter, Result, value_text
from core.campaigns.file import read_campaign, write_campaign
from core.campaigns.plan import planned_runs
from core.campaigns.session import Session
from core.campaigns.store import runs_folder
from tests.benchmarks.campaigns.window import window_pauses
from tests.core.campaigns.cluster import can_start, cluster

ROOT = Path(__file__).parents[3]
JOBS = len(os.sched_getaffinity(0))
SHEAR = Campaign(
    folder=str(ROOT / "tests" / "data" / "decks"),
    command="lmp -in in.shear",
    parameters=(Parameter(name="stiffness", low=1e7, high=6e7, log=True), Parameter(name="sliding", low=0.1, high=0.8)),
    results=(
        Result(name="solid fraction", after="solid fraction ="),
        Result(name="deviator", file="curves.csv", x="axial strain", y="deviator"),
    ),
)
INSTANT = Campaign(
    folder="",
    command="echo y = ${a} ${b}",
    parameters=(Parameter(name="a", low=0.0, high=1.0), Parameter(name="b", low=0.0, high=1.0)),
    results=(Result(name="y", after="y ="),),
)


def timed(words, **options):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True, **options)
    return time.perf_counter() - start, done.stdout


def grainfit(campaign, folder, count, *more):
    write_campaign(replace(campaign, folder=campaign.folder or str(folder)), folder / "c.toml")
    words = ["run", "c.toml", "--out", "s.grainfit", "--results", "r.csv", "--runs", count, "--json", *more]
    seconds, printed = timed([sys.executable, ROOT / "main.py", *words], cwd=folder)
    assert json.loads(printed)["finished"] == count, printed
    return seconds


def xargs(folder, count):
    """The same runs, with their folders made beforehand and no result read."""
    lines = []
    for number, run in enumerate(planned_runs(SHEAR, count)):
        (folder / str(number)).mkdir()
        shutil.copy(Path(SHEAR.folder, "in.shear"), folder / str(number))
        lines.append(f"{number} {value_text(run['stiffness'])} {value_text(run['sliding'])}")
    script = 'cd "$0" && exec lmp -in in.shear -var stiffness "$1" -var sliding "$2" >printed.txt </dev/null'
    return timed(["xargs", "-P", JOBS, "-L", 1, "sh", "-c", script], input="\n".join(lines), cwd=folder)[0]


def shear(home, arguments):
    theirs, ours = [], []
    for _ in range(arguments.repeats):
        theirs.append(xargs(Path(tempfile.mkdtemp(dir=home)), arguments.shear))
        ours.append(grainfit(SHEAR, Path(tempfile.mkdtemp(dir=home)), arguments.shear, "--jobs", JOBS))
    print(f"{arguments.shear} runs of shear, {JOBS} at once: {min(ours):.1f} s, and {min(theirs):.1f} s by xargs")
    print(f"  ratio {min(ours) / min(theirs):.3f} (target: at most 1.05)")


def local(home, arguments):
    print(f"{arguments.instant:,} instant runs here: {grainfit(INSTANT, home, arguments.instant):.1f} s")
    seconds = min(grainfit(INSTANT, home, arguments.instant) for _ in range(3))
    print(f"  resuming them: {seconds:.2f} s (target: under 2)")
    with Session(read_campaign(home / "c.toml"), runs_folder(home / "s.grainfit")) as session:
        start = time.perf_counter()
        assert session.snapshot().seconds_left == 0
        print(f"  a snapshot with the time left: {1000 * (time.perf_counter() - start):.1f} ms")


def slurm(home, arguments):
    if not can_start():
        print("Slurm needs root, and Debian's slurmctld, slurmd, slurm-client and munge.")
        return
    with cluster():
        seconds = grainfit(INSTANT, home, arguments.instant, "--on", "slurm")
        print(f"{arguments.instant:,} instant runs on a one-node Slurm: {seconds:.1f} s")
        print(f"  in {len(list(home.rglob('job.sbatch')))} arrays, of which {len(list(home.rglob('*.out')))} tasks ran")
        print(f"  resuming them: {grainfit(INSTANT, home, arguments.instant, '--on', 'slurm'):.2f} s (target: under 2)")


def window(home, arguments):
    window_pauses(replace(INSTANT, folder=str(home)), home, arguments.instant)


def slurm_window(home, arguments):
    if can_start():
        with cluster():
            window_pauses(replace(INSTANT, folder=str(home)), home, arguments.instant, "slurm")


PARTS = {"shear": shear, "local": local, "slurm": slurm, "window": window, "slurm-window": slurm_window}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--shear", type=int, default=100, metavar="N")
    parser.add_argument("--instant", type=int, default=5000, metavar="N")
    parser.add_argument("--repeats", type=int, default=2, metavar="N", help="of shear, taking turns; the best counts")
    chosen = parser.parse_args()
    for part in chosen.only:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch), chosen)
