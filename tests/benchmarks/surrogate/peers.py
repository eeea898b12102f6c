"""Run the peers in their own processes, and keep their scores: together they take hours."""

import json
import subprocess
import time
from pathlib import Path

from tests.benchmarks.surrogate.tables import CACHE, SHARED


def run(peer, python, split, *options):
    """The peer's JSON output, with the wall time of its whole process."""
    script = [SHARED / "reference/paper_script.py"] if peer == "script" else [Path(__file__).with_name("peer.py"), peer]
    start = time.perf_counter()
    done = subprocess.run([python, *script, *split, *map(str, options)], capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1]) | {"wall": time.perf_counter() - start}


def cached(peer, python, split, least_seconds=None):
    """A stored score, unless there is none or it had a smaller time budget than `least_seconds`."""
    path = CACHE / split[0].name.replace("train.csv", f"{peer}.json")
    if not path.exists() or json.loads(path.read_text()).get("budget", 0) < (least_seconds or 0):
        budget = [] if least_seconds is None else [least_seconds]
        path.write_text(json.dumps(run(peer, python, split, *budget) | {"budget": least_seconds or 0}))
    return json.loads(path.read_text())
