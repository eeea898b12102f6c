"""Reads the biaxial example, and finds the contacts of its scan."""

from pathlib import Path

from app.force_chains.load.page import EXAMPLE
from core.contacts.reading.loading import read_runs
from core.tables.reading.files import read_table
from core.workers.tasks import Runner


def check(runner: Runner, folder: Path) -> str:
    run, scan = read_runs([EXAMPLE / "run1", EXAMPLE / "scan"], runner)
    assert run.measures is not None
    expected = read_table(EXAMPLE / "run1" / "macro.csv").column("stress_yy").numbers
    miss = abs(run.measures.stress[:, 1, 1] / expected - 1).max()
    if not miss < 1e-3:
        raise ValueError(f"the example's stress is {miss:.2%} from the solver's")
    if not all(len(frame.contacts) for frame in scan.frames):
        raise ValueError("no contacts were found in the scan")
    return f"read {len(run.frames)} frames of dumps, and found the contacts in {len(scan.frames)} more"
