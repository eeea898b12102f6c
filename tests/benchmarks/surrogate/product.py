"""Grainfit as a contestant: at its default effort, from the command line."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

from tests.benchmarks.surrogate.tables import ROOT


def grainfit(*words):
    """The command's JSON output, with its wall time and the peak memory of all its processes together."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(
            [sys.executable, ROOT / "main.py", *map(str, words), "--json"], stdout=output, stderr=subprocess.DEVNULL
        )
        while True:
            try:
                process.wait(0.25)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, sum(map(_memory, [process, *process.children()])))
        wall = time.perf_counter() - start
        output.seek(0)
        return json.load(output) | {"wall": wall, "memory": peak}


def _memory(process):
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def fit(train, target, *options):
    inputs = [name for name in pd.read_csv(train, nrows=0).columns if name != target]
    return grainfit("fit", train, "--target", target, "--inputs", *inputs, *options)


def scored(train, test, target, *options):
    """Fit on one file, predict another, and score the predictions and their intervals."""
    with tempfile.TemporaryDirectory() as folder:
        study, out = Path(folder, "study.grainfit"), Path(folder, "predicted.csv")
        fitted = fit(train, target, "--out", study, *options)
        grainfit("predict", study, test, "--out", out)
        predicted, low, high = pd.read_csv(out).iloc[:, -4:-1].to_numpy().T
    actual = pd.read_csv(test)[target].to_numpy()
    return {
        "test_rmse": float(((predicted - actual) ** 2).mean() ** 0.5),
        "covered": int(((low <= actual) & (actual <= high)).sum()),
        "rows": len(actual),
        "wall": fitted["wall"],
        "chosen": fitted["targets"][0]["chosen"],
    }
