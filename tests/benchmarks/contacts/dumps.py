"""Large dumps, made by tiling the periodic example."""

import itertools

import numpy as np

from core.contacts.reading.loading import read_runs
from resources import RESOURCES
from tests.core.contacts.samples import lammps_frame

EXAMPLE = RESOURCES / "examples" / "biaxial" / "run1"


def tiled_texts(frame, across, up):
    """The contacts and the particles of a frame repeated across and up, each as a frame with the step STEP."""
    particles, contacts, size = frame.particles, frame.contacts, frame.cell.edges.diagonal()
    count, centres = len(particles), particles.centres.astype(float)
    apart = centres[contacts.first] - centres[contacts.second]
    crossings = np.rint((apart - contacts.normals * contacts.lengths[:, None]) / size).astype(int)
    particle_rows, contact_rows = [], []
    for tile, place in enumerate(itertools.product(range(across), range(up))):
        other = (place + crossings) % (across, up) @ (up, 1)
        ids = [tile * count + contacts.first + 1, other * count + contacts.second + 1]
        contact_rows.append(np.column_stack([*ids, contacts.normal_forces, contacts.tangential_forces]))
        moved = centres - frame.cell.origin + place * size
        numbers = tile * count + np.arange(1, count + 1)
        particle_rows.append(np.column_stack([numbers, particles.radii, moved, particles.velocities, particles.spins]))
    box = [(0, across * size[0]), (0, up * size[1]), (-0.002, 0.002)]
    return (
        lammps_frame("STEP", box, np.vstack(contact_rows)),
        lammps_frame("STEP", box, np.vstack(particle_rows), "id radius x y vx vy omegaz"),
    )


def write_tiled(folder, frames, distinct=1):
    """Frames of about 100,000 contacts."""
    folder.mkdir()
    (run,) = read_runs([EXAMPLE])
    texts = [tiled_texts(frame, 7, 4) for frame in run.frames[20 : 20 + distinct]]
    for kind, name in enumerate(("contacts.dump", "particles.dump")):
        with (folder / name).open("w") as file:
            for step in range(frames):
                file.write(texts[step % distinct][kind].replace("\nSTEP\n", f"\n{step}\n", 1))
    return folder
