"""The estimators that come with Grainfit, and samples with forces of materials that they did not learn from.

Each is a file of plain arrays, written by `resources.estimators.remake`.
"""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.binning import DEGREE_BINS
from core.contacts.estimation.results import BalanceNetwork, Estimator
from core.contacts.frames import Cell, ContactList, Frame, Particles, norm
from core.contacts.measures import total_sizes
from resources import RESOURCES

FOLDER = RESOURCES / "estimators"
COORDINATION = "coordination range"

Sample = tuple[Frame, dict[str, float]]
"""A frame whose normal forces are the total ones, with its `friction` and `stress_ratio`. A bed stands along y."""


@functools.cache
def built_in_estimator(dimensions: int) -> Estimator:
    return Estimator(built_in_model(dimensions), (), (), np.full(DEGREE_BINS, np.nan))


def built_in_model(dimensions: int) -> BalanceNetwork:
    with np.load(FOLDER / f"network-{dimensions}d.npz") as file:
        weights = dict(file)
    low, high = weights.pop(COORDINATION).tolist()
    return BalanceNetwork(weights, dimensions, (low, high))


def save_model(model: BalanceNetwork) -> None:
    arrays = model.weights | {COORDINATION: np.array(model.coordination_range)}
    np.savez_compressed(FOLDER / f"network-{model.dimensions}d.npz", allow_pickle=False, **arrays)


def samples_path(dimensions: int, is_bed: bool) -> Path:
    return FOLDER / f"{'beds' if is_bed else 'confined'}-{dimensions}d.npz"


def read_samples(path: Path) -> list[Sample]:
    samples = []
    with np.load(path) as file:
        for k, (friction, ratio) in enumerate(file["known"].tolist()):
            bodies, (first, second), box = file[f"bodies {k}"], file[f"pairs {k}"].astype(int), file[f"cell {k}"]
            cell, centres = Cell(box[0], box[2:], box[1] > 0), bodies[:, :-1].astype(float)
            branches = cell.nearest_image(centres[first] - centres[second])
            lengths, forces = norm(branches), file[f"forces {k}"].astype(float)
            contacts = ContactList(branches / lengths[:, None], first, second, lengths, normal_forces=forces)
            frame = Frame(0, contacts, Particles(centres, bodies[:, -1].astype(float)), cell)
            samples.append((frame, {"friction": friction, "stress_ratio": ratio}))
    return samples


def write_samples(path: Path, samples: Sequence[Sample]) -> None:
    arrays: dict[str, Floats] = {
        "known": np.array([[known["friction"], known["stress_ratio"]] for _, known in samples])
    }
    for k, (frame, _) in enumerate(samples):
        particles, contacts, cell, sizes = frame.particles, frame.contacts, frame.cell, total_sizes(frame.contacts)
        assert particles is not None and particles.radii is not None and cell is not None and sizes is not None
        arrays[f"bodies {k}"] = np.column_stack([particles.centres, particles.radii]).astype(np.float32)
        arrays[f"pairs {k}"] = np.array([contacts.first, contacts.second], np.uint16)
        arrays[f"forces {k}"] = (sizes / sizes.mean()).astype(np.float16)
        arrays[f"cell {k}"] = np.vstack([cell.origin, cell.periodic, cell.edges])
    np.savez_compressed(path, allow_pickle=False, **arrays)
