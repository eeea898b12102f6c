"""The sieve analyses of an invented screen are read and balanced."""

from pathlib import Path

import numpy as np

from core.experiments.sieves.reading import read_sieve_data
from core.experiments.sieves.responses import sieve_runs
from core.tables.reading.files import file_sources
from core.tables.writing import write_table
from core.workers.tasks import Runner

SIEVES, CUT, SHARPNESS = np.array([8, 5.6, 4, 2.8, 2, 1.4, 1, 0]), 3.0, 5
FEED = np.array([40, 90, 160, 210, 180, 120, 70, 50])


def check(_: Runner, folder: Path) -> str:
    # A class's size is the geometric mean of its sieves, which are about √2 apart.
    sizes = SIEVES * 2**0.25
    over = FEED * sizes**SHARPNESS / (sizes**SHARPNESS + CUT**SHARPNESS)
    file, rows = folder / "Run 1.csv", np.column_stack([SIEVES, FEED, over, FEED - over])
    write_table(file, ["Sieve [mm]", "Feed [g]", "Oversize [g]", "Undersize [g]"], rows.tolist())
    sieving = sieve_runs(read_sieve_data(file_sources([file])))
    if not (sieving.runs and abs(sieving.runs[0].partition.d50 / CUT - 1) < 0.05):
        raise RuntimeError(f"The cut size of {CUT:g} mm was not found. {sieving.headline}")
    return "balanced a screen's sieve analyses, and found its cut size"
