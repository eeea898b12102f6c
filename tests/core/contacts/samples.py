"""One frame of the example, read without Grainfit, and the means to write it out in other layouts."""

import functools
import gzip
import io
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from core.contacts.reading.loading import read_run, read_runs
from core.contacts.reading.survey import survey_runs
from core.workers.tasks import Runner
from resources import RESOURCES

EXAMPLE = RESOURCES / "examples" / "biaxial"
DUMPS = Path(__file__).parents[2] / "data" / "dumps"
FRAME = 20


def rows_text(rows, delimiter=" ", end="\n"):
    text = io.StringIO()
    np.savetxt(text, rows, "%.7g", delimiter, end)
    return text.getvalue()


def lammps_frame(step, box, rows, names=None, flags="pp pp pp"):
    """With no names, a local dump."""
    kind = "ATOMS" if names else "ENTRIES"
    names = names or " ".join(f"c_q[{column + 1}]" for column in range(np.shape(rows)[1]))
    bounds = "\n".join(" ".join(repr(float(value)) for value in line) for line in box)
    header = f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF {kind}\n{len(rows)}\nITEM: BOX BOUNDS {flags}\n{bounds}\n"
    return f"{header}ITEM: {kind} {names}\n" + rows_text(rows, end="\n" if kind == "ATOMS" else " \n")


def write_csv(path, names, *columns):
    path.write_text(f"{names}\n{rows_text(np.column_stack(columns), ',')}", encoding="utf-8")
    return path


def only_run(*paths):
    (run,) = read_runs(paths)
    return run


@functools.cache
def biaxial():
    """With `stress` as LAMMPS computed it."""
    tables = []
    for name in ("contacts", "particles"):
        text = gzip.decompress((EXAMPLE / "run1" / f"{name}.dump.gz").read_bytes()).decode()
        lines = text.split("ITEM: TIMESTEP\n")[1 + FRAME].splitlines()
        tables.append(np.loadtxt(lines[8:]))
    contacts, particles = tables
    box = np.loadtxt(lines[4:7])
    size, centres = np.diff(box)[:2, 0], particles[:, 3:5]
    first, second = contacts[:, :2].T.astype(int) - 1
    branches = centres[first] - centres[second]
    branches -= size * np.round(branches / size)
    lengths = np.linalg.norm(branches, axis=1)
    normals = branches / lengths[:, None]
    macro = np.genfromtxt(EXAMPLE / "run1" / "macro.csv", delimiter=",", names=True)[FRAME]
    return SimpleNamespace(
        box=box, size=size, centres=centres, radii=particles[:, 2], numbers=particles[:, 0], ids=contacts[:, :2],
        first=first, second=second, branches=branches, lengths=lengths, normals=normals, normal=contacts[:, 2],
        pushes=normals * contacts[:, 2:3], tangential=contacts[:, 3:5],
        forces=normals * contacts[:, 2:3] + contacts[:, 3:5],
        overlaps=particles[first, 2] + particles[second, 2] - lengths,
        stress=np.array([[macro["stress_xx"], macro["stress_xy"]], [macro["stress_xy"], macro["stress_yy"]]]),
    )  # fmt: skip


@functools.cache
def particle_frame(step=0):
    sample = biaxial()
    return lammps_frame(
        step, sample.box, np.column_stack([sample.numbers, sample.radii, sample.centres]), "id radius x y"
    )


def write_run(folder, *columns, particles=True):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "contacts.dump").write_text(lammps_frame(0, biaxial().box, np.column_stack(columns)))
    if particles:
        (folder / "particles.dump").write_text(particle_frame())
    return folder


def in_3d(vectors):
    return np.column_stack([vectors, np.zeros(len(vectors))])


def assert_is_biaxial(run, frame=0):
    sample, measures = biaxial(), run.measures
    assert measures.contacts[frame] == len(sample.normal)
    np.testing.assert_allclose(measures.mean_normal_force[frame], sample.normal.mean(), rtol=1e-4)
    np.testing.assert_allclose(measures.stress[frame, 0], sample.stress[0], atol=1e-3 * sample.stress.trace() / 2)
    np.testing.assert_allclose(measures.stress[frame, 1, 1], sample.stress[1, 1], rtol=1e-3)


def unpacked(name, folder, decks=True):
    """A copy of one folder of `DUMPS`, as plain text."""
    for path in (DUMPS / name).iterdir():
        if path.suffix == ".gz":
            (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        elif decks:
            (folder / path.name).write_bytes(path.read_bytes())
    return folder


def run_with(geometry, *paths):
    (survey,) = survey_runs(paths)
    return read_run(replace(survey, geometry=geometry).settled(), Runner())
