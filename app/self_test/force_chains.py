"""Reads the biaxial example, finds the contacts of its scan, and saves a movie."""

from pathlib import Path

from app.force_chains.figures import Figures
from app.force_chains.load.page import EXAMPLE
from app.force_chains.pictures import frame_painter, write_movie
from app.shell.application import application
from core.contacts.reading.loading import read_runs
from core.contacts.roses import RoseSettings
from core.tables.reading.files import read_table
from core.workers.tasks import Runner


def check(runner: Runner, folder: Path) -> str:
    run, scan = read_runs([EXAMPLE / "run1", EXAMPLE / "scan"], runner)
    assert run.measures is not None
    expected = read_table(EXAMPLE / "run1" / "macro.csv").column("stress_yy").numbers
    miss = abs(run.measures.stress[:, 1, 1] / expected - 1).max()
    if not miss < 1e-3:
        raise RuntimeError(f"The example's stress is {miss:.2%} from the solver's.")
    if not all(len(frame.contacts) for frame in scan.frames):
        raise RuntimeError("No contacts were found in the scan.")
    application()
    write_movie(movie := folder / "chains.gif", frame_painter(Figures(run, RoseSettings()), None), 2, runner)
    if not movie.read_bytes().startswith(b"GIF89a"):
        raise RuntimeError("The movie is not a GIF.")
    return f"read {len(run.frames)} frames of dumps, found the contacts in {len(scan.frames)} more, and saved a movie"
