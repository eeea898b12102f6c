"""The published method: for each one-degree bin, a network from five summed inputs to the summed force."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.binning import DEGREE_BINS
from core.contacts.estimation.results import BinInput, BinNetworks, PerBinModel
from core.contacts.estimation.scores import bins_of, r_per_bin, scaled_rose, true_roses
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame
from core.contacts.run import Run
from core.errors import InputError
from core.models.forms import Network
from core.numbers import counted
from core.wording import joined
from core.workers.tasks import Task

ALL_INPUTS: tuple[BinInput, ...] = ("size", "count", "x-velocity", "y-velocity", "spin")
STILL_INPUTS: tuple[BinInput, ...] = ("size", "count")
INPUT_NAMES: dict[BinInput, str] = {
    "size": "particle size",
    "count": "coordination number",
    "x-velocity": "x-velocity",
    "y-velocity": "y-velocity",
    "spin": "spin",
}
FEWEST_TRAINING_FRAMES = 10
BINS_A_TASK = 15
# Neighbouring frames are nearly copies, so validation takes whole stretches: one in five of these, in each run.
STRETCHES = 10


@dataclass(frozen=True, eq=False)
class BinRecords:
    """A record is a loaded frame. The arrays are (records, bins)."""

    inputs: dict[BinInput, Floats]
    forces: Floats
    validating: Bools

    def thinned(self, step: int) -> "BinRecords":
        kept = np.concatenate([np.flatnonzero(self.validating == side)[::step] for side in (False, True)])
        kept.sort()
        inputs = {name: values[kept] for name, values in self.inputs.items()}
        return BinRecords(inputs, self.forces[kept], self.validating[kept])


def bin_inputs(frames: Sequence[Frame]) -> dict[BinInput, Floats]:
    """Those inputs that every frame with contacts has, as (frames, bins)."""
    rows = [_frame_inputs(frame) for frame in frames]
    return {name: np.array([row[name] for row in rows]) for name in ALL_INPUTS if all(name in row for row in rows)}


def training_records(runs: Sequence[Run]) -> BinRecords:
    frames, forces, validating = [], [], []
    for number, run in enumerate(runs):
        roses = true_roses(run.frames)
        loaded = np.flatnonzero(roses.any(axis=1))
        frames += [run.frames[index] for index in loaded]
        forces.append(roses[loaded])
        validating.append(
            (np.arange(len(loaded)) * min(STRETCHES, len(loaded)) // max(len(loaded), 1) + number) % 5 == 3
        )
    if len(frames) < FEWEST_TRAINING_FRAMES:
        raise InputError(
            f"The per-bin networks learn from how each bin changes from frame to frame, and the training runs have "
            f"{counted(len(frames), 'frame')} with forces. Give at least {FEWEST_TRAINING_FRAMES}, or use "
            "force balance."
        )
    held_out = np.concatenate(validating)
    held_out[-1] |= not held_out.any()
    return BinRecords(bin_inputs(frames), np.concatenate(forces), held_out)


def train(runs: Sequence[Run], stage: Stage) -> tuple[PerBinModel, Floats]:
    """Networks on every input that the runs have and, for scans, on those that need no motion. Also the training R."""
    records = training_records(runs)
    sets = list(dict.fromkeys([tuple(records.inputs), tuple(name for name in STILL_INPUTS if name in records.inputs)]))
    choices = [fit(records, names, stage.part(k / len(sets), (k + 1) / len(sets))) for k, names in enumerate(sets)]
    return PerBinModel(tuple(choices)), r_per_bin(records.forces, predict(choices[0], records.inputs))


def fit(records: BinRecords, names: tuple[BinInput, ...], stage: Stage) -> BinNetworks:
    x = _stacked(records.inputs, names)
    pieces = [slice(start, start + BINS_A_TASK) for start in range(0, DEGREE_BINS, BINS_A_TASK)]
    tasks = [Task(_train_bins, (x[bins], records.forces.T[bins], records.validating)) for bins in pieces]
    return BinNetworks(names, tuple(network for piece in stage.map(tasks) for network in piece))


def predict(networks: BinNetworks, inputs: dict[BinInput, Floats]) -> Floats:
    """The roses, (frames, bins), from `bin_inputs`."""
    x = _stacked(inputs, networks.inputs)
    outputs = np.column_stack([network(rows) for network, rows in zip(networks.networks, x, strict=True)])
    return np.where(inputs["count"] > 0, outputs.clip(0, 1), 0)


def estimate(model: PerBinModel, run: Run) -> tuple[Floats, tuple[str, ...]]:
    """The roses, (frames, bins), and a note if some of the paper's inputs could not be used."""
    inputs = bin_inputs(run.frames)
    usable = [choice for choice in model.choices if set(choice.inputs) <= set(inputs)]
    if not usable:
        raise InputError(f"{run.name} has no particle radii, which this estimator needs. Add its particle file.")
    used = usable[0].inputs
    note = f"The runs lack some of the paper's five inputs, so the networks use {listed(used)} only."
    return predict(usable[0], inputs), () if used == ALL_INPUTS else (note,)


def listed(names: Sequence[BinInput]) -> str:
    return joined(INPUT_NAMES[name] for name in names)


def _stacked(inputs: dict[BinInput, Floats], names: Sequence[BinInput]) -> Floats:
    """(bins, records, inputs)"""
    return np.stack([inputs[name].T for name in names], axis=2)


def _train_bins(x: Floats, y: Floats, validating: Bools) -> list[Network]:
    from core.contacts.estimation.per_bin.network import train_network

    return [train_network(rows, forces, validating) for rows, forces in zip(x, y, strict=True)]


def _frame_inputs(frame: Frame) -> dict[BinInput, Floats]:
    contacts, particles, bins = frame.contacts.between_particles(), frame.particles, bins_of(frame)
    if not len(contacts):
        return dict.fromkeys(ALL_INPUTS, np.zeros(DEGREE_BINS))
    inputs: dict[BinInput, Floats] = {"count": scaled_rose(bins)}
    if particles is None or contacts.first is None:
        return inputs
    across, up = (None, None) if particles.velocities is None else particles.velocities.T
    sources: dict[BinInput, Floats | None]
    sources = {"size": particles.radii, "x-velocity": across, "y-velocity": up, "spin": particles.spins}
    for name, values in sources.items():
        if values is not None:
            inputs[name] = scaled_rose(bins, np.abs(values[contacts.first]) + np.abs(values[contacts.second]))
    return inputs
