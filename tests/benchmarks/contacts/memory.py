"""Peak memory while dumps of several GB are read."""

import contextlib
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.benchmarks.contacts.dumps import write_tiled

MAIN = Path(__file__).parents[3] / "main.py"
FRAME_GIGABYTES = 0.0068


def peak_megabytes(*words):
    process, peak = (
        subprocess.Popen([sys.executable, MAIN, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        0,
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0
    return peak / 1e6


def measure(scratch, gigabytes):
    for share in (0.1, 1):
        folder = write_tiled(scratch / "huge", round(share * gigabytes / FRAME_GIGABYTES))
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1e9
        start = time.perf_counter()
        streaming = peak_megabytes("rose", folder, "--out", scratch / "rows.csv")
        seconds = time.perf_counter() - start
        keeping = peak_megabytes("rose", folder, "--study", scratch / "huge.grainfit")
        print(
            f"{size:.1f} GB of dumps: {seconds:.0f} s and {streaming:.0f} MB for the table, "
            f"{keeping:.0f} MB for a study"
        )
        shutil.rmtree(folder)
