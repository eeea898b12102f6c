"""Estimating the forces of frames by force balance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.features import Scene
from core.contacts.estimation.force_balance.network import run_network
from core.contacts.estimation.force_balance.persistence import ContactHistory
from core.contacts.estimation.force_balance.skeleton import as_scanned, skeleton_of
from core.contacts.estimation.results import BalanceNetwork, ContactForces, Known
from core.contacts.estimation.scores import bins_of, scaled_rose
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame
from core.workers.tasks import Task


@dataclass(frozen=True, eq=False)
class FrameEstimate:
    relative: Floats
    mean_over_stress: float = 0.0
    """As in `ContactForces`. It is 0 where nothing bears a load."""
    doubt: float = 0.0
    """The mean squared error that the network expects of `relative`."""


def estimate_frames(
    model: BalanceNetwork, frames: Sequence[Frame], down: Floats | None, known: Known, stage: Stage
) -> tuple[Floats, ContactForces, float]:
    """The roses, (frames, bins), the forces, and the R that the network expects of itself."""
    history = ContactHistory(frames)
    tasks = (
        Task(estimate_frame, (as_scanned(one), down, known, history.persistence(k))) for k, one in enumerate(frames)
    )
    estimates = stage.map(tasks, len(frames), (model,))
    forces = [each.relative for each in estimates]
    roses = np.array([scaled_rose(bins_of(frame), each) for frame, each in zip(frames, forces, strict=True)])
    starts, scales = np.cumsum([0, *map(len, forces)]), np.array([each.mean_over_stress for each in estimates])
    return roses, ContactForces(np.concatenate(forces), starts, scales, down), own_r(estimates)


def estimate_frame(
    model: BalanceNetwork, frame: Frame, down: Floats | None, known: Known, persistence: Floats | None = None
) -> FrameEstimate:
    """Of a frame `as_scanned`."""
    skeleton = skeleton_of(frame, down)
    if skeleton is None:
        return FrameEstimate(np.zeros(len(frame.contacts), np.float32))
    scene = Scene(skeleton)
    hints = scene.hints(persistence, known.friction, known.stress_ratio if down is None else None)
    output = run_network(model.weights, scene, hints)
    relative = output.sizes[:, 0]
    moment = np.exp(output.log_moment.item()) * skeleton.moment_of_load
    size = skeleton.unit ** (frame.dimensions - (down is None))
    return FrameEstimate(
        relative, moment * size / (skeleton.branches[skeleton.inner] @ relative), output.variances.mean()
    )


def own_r(estimates: Sequence[FrameEstimate]) -> float:
    """A best estimate and its error are uncorrelated, so their variances add up to that of the true forces."""
    loaded = [each for each in estimates if each.mean_over_stress]
    explained = sum(len(each.relative) * float(each.relative.var()) for each in loaded)
    missed = sum(len(each.relative) * float(each.doubt) for each in loaded)
    return (explained / (explained + missed)) ** 0.5 if loaded else 0.0
