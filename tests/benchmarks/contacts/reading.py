"""Reading a run and making its roses, against one `numpy.loadtxt` a frame."""

import gzip
import itertools
import time
from pathlib import Path

import numpy as np

from core.contacts.reading.loading import RunReader
from core.contacts.reading.survey import survey_runs
from core.contacts.roses import RoseSettings, make_rose
from core.workers.tasks import Runner
from tests.benchmarks.contacts.dumps import write_tiled

RUN = Path(__file__).parents[4] / "shared" / "data" / "biaxial" / "run5"
BINS, REPEATS = 180, 3
SETTINGS = RoseSettings(bins=BINS)


def loadtxt_frames(path):
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        while header := list(itertools.islice(file, 9)):
            size = np.array([np.diff(np.array(line.split(), float))[0] for line in header[5:7]])
            yield size, header[8].split()[2:], np.loadtxt(file, max_rows=int(header[3]))


def with_loadtxt(folder):
    roses = []
    streams = (loadtxt_frames(next(folder.glob(f"{kind}.dump*"))) for kind in ("contacts", "particles"))
    for (size, _, contacts), (_, names, particles) in zip(*streams, strict=True):
        centres = np.empty((int(particles[:, 0].max()) + 1, 2))
        centres[particles[:, 0].astype(int)] = particles[:, [names.index("x"), names.index("y")]]
        branches = centres[contacts[:, 0].astype(int)] - centres[contacts[:, 1].astype(int)]
        branches -= size * np.round(branches / size)
        degrees = np.degrees(np.arctan2(branches[:, 1], branches[:, 0])) % 180
        roses.append(np.histogram(degrees, BINS, (0, 180), weights=contacts[:, 2])[0])
    return np.array(roses)


def with_grainfit(folder):
    """Also works out the columns, and checks and tidies the rows."""
    (survey,) = survey_runs([folder])
    return np.array([make_rose(frame, SETTINGS, (0, 1)).values for frame in RunReader(survey, Runner()).frames()])


def with_all_measures(folder):
    """Stress, fabric, packing and the strains too, which the script does not give."""
    roses, (survey,) = [], survey_runs([folder])
    RunReader(survey, Runner()).measure(lambda frame: roses.append(make_rose(frame, SETTINGS, (0, 1)).values))
    return np.array(roses)


def measure(scratch):
    plain = scratch / "plain"
    plain.mkdir()
    for path in RUN.glob("*.gz"):
        (plain / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    cases = {
        "biaxial run, gzip": RUN,
        "biaxial run, plain": plain,
        "40 frames of 100,000 contacts": write_tiled(scratch / "large", 40),
    }
    for name, folder in cases.items():
        seconds, results = {with_loadtxt: [], with_grainfit: [], with_all_measures: []}, {}
        for _, read in itertools.product(range(REPEATS), seconds):
            start = time.perf_counter(), time.process_time()
            results[read] = read(folder)
            seconds[read].append((time.perf_counter() - start[0], time.process_time() - start[1]))
        assert np.abs(results[with_grainfit] - results[with_loadtxt]).sum() < 1e-3 * results[with_loadtxt].sum()
        peer, own, whole = (np.min(times, axis=0) for times in seconds.values())
        print(
            f"{name}: loadtxt {peer[0]:.2f} s, Grainfit {own[0]:.2f} s, {peer[0] / own[0]:.1f}x "
            f"({peer[1] / own[1]:.1f}x in processor time; target 2x). "
            f"With all measures {peer[0] / whole[0]:.1f}x ({peer[1] / whole[1]:.1f}x)"
        )
