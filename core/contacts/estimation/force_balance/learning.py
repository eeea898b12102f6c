"""Teaching the network, from the start or on from what it knows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance import gradients as g
from core.contacts.estimation.force_balance.features import Scene
from core.contacts.estimation.force_balance.network import Output, run_network
from core.contacts.estimation.force_balance.skeleton import Skeleton, as_scanned, skeleton_of
from core.contacts.estimation.force_balance.statics import contact_axes
from core.contacts.frames import Frame, solid_volumes
from core.contacts.measures import total_sizes

# Of the loss. The forces' sizes count 1.
BALANCED_SHARE, MOMENT_SHARE = 0.25, 0.3
# How often a lesson is given with its friction, and with its stress ratio.
TOLD = 0.3
# Of the largest principal stress. Under a single column of particles there is no confining stress to scale by.
LEAST_MINOR = 0.05
# In squared mean forces. It keeps a lattice, whose forces are all equal, from weighing without limit.
LEAST_VARIANCE = 0.1
MOMENTUM, MEMORY, TURN_EVERY, WARM_UP = 0.92, 0.99, 25, 30


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesson:
    skeleton: Skeleton
    sizes: Floats
    """(contacts, 1), as in the network's `Output`, and so are `parts` (its `balanced`) and `log_moment`."""
    parts: Floats
    log_moment: float | None
    histories: tuple[Floats | None, ...]
    """The persistence of the contacts, in each of the ways that the run might have been scanned."""
    friction: float | None
    stress_ratio: float | None


def lesson_of(
    frame: Frame,
    down: Floats | None,
    histories: tuple[Floats | None, ...] = (None,),
    friction: float | None = None,
    unspoilt: Frame | None = None,
) -> Lesson | None:
    """From a frame with forces, if it bears a load. The load is measured on the frame as it was `unspoilt`."""
    skeleton, contacts = skeleton_of(as_scanned(frame), down), frame.contacts.between_particles()
    sizes, forces = total_sizes(contacts), contacts.forces
    if skeleton is None or sizes is None or forces is None or not sizes.any():
        return None
    parts = np.einsum("ckj,cj->ck", contact_axes(skeleton.normals[skeleton.inner]), forces)
    moment, ratio = skeleton.branches[skeleton.inner] @ sizes, None
    if down is None:
        minor, major = _principal_moments(unspoilt or frame)
        load, ratio = frame.dimensions * minor / skeleton.unit, (major - minor) / (major + minor or 1)
    else:
        load = _heaviness(unspoilt or frame, down) * skeleton.unit**frame.dimensions * skeleton.moment_of_load
    return Lesson(
        skeleton=skeleton,
        sizes=(sizes / sizes.mean()).astype(np.float32)[:, None],
        parts=(parts / (np.abs(parts[:, 0]).mean() or 1)).astype(np.float32),
        log_moment=float(np.log(moment / load)) if load > 0 else None,
        histories=histories,
        friction=friction,
        stress_ratio=ratio,
    )


def _principal_moments(frame: Frame) -> tuple[float, float]:
    """The least and the largest principal stress, times the volume."""
    contacts, particles = frame.contacts.between_particles(), frame.particles
    assert particles is not None and particles.radii is not None and contacts.forces is not None
    branches = contacts.normals * (particles.radii[contacts.first] + particles.radii[contacts.second])[:, None]
    moments = branches.T.astype(float) @ contacts.forces
    minor, *_, major = np.linalg.eigvalsh(moments + moments.T).tolist()
    return max(minor, LEAST_MINOR * major) / 2, major / 2


def _heaviness(frame: Frame, down: Floats) -> float:
    """Density times gravity, from what the contacts of a typical particle hold up."""
    contacts, particles = frame.contacts.between_particles(), frame.particles
    assert particles is not None and particles.radii is not None and contacts.forces is not None
    assert contacts.first is not None and contacts.second is not None
    downwards, count = contacts.forces @ down, len(particles)
    lifts = np.bincount(contacts.second, downwards, count) - np.bincount(contacts.first, downwards, count)
    each = lifts / solid_volumes(particles.radii, frame.dimensions)
    return float(np.median(each[each > 0])) if (each > 0).any() else 0.0


@dataclass
class _Soap:
    """Adam along the principal directions of a matrix's gradients (Vyas and others, 2024), for far fewer steps."""

    momentum: float
    mean: Any = 0.0
    squares: Any = 0.0
    spreads: list[Any] = field(default_factory=lambda: [0.0, 0.0])
    turns: list[Any] = field(default_factory=list)
    count: int = 0

    def step(self, gradient: Floats) -> Floats:
        self.spreads = [
            MEMORY * old + one @ one.T for old, one in zip(self.spreads, (gradient, gradient.T), strict=True)
        ]
        if self.count % TURN_EVERY == 0 or self.count < TURN_EVERY:
            self.turns = [np.linalg.eigh(spread.astype(float))[1].astype(np.float32) for spread in self.spreads]
        self.count += 1
        left, right = self.turns
        self.mean = self.momentum * self.mean + (1 - self.momentum) * gradient
        self.squares = MEMORY * self.squares + (1 - MEMORY) * (left.T @ gradient @ right) ** 2
        sizes = np.sqrt(self.squares / (1 - MEMORY**self.count))
        return left @ (left.T @ self.mean @ right / (sizes + 1e-3 * sizes.mean() + 1e-12)).clip(-1, 1) @ right.T


class Learner:
    """Takes `steps` in all, in as many calls of `learn` as suit the caller."""

    def __init__(self, weights: dict[str, Floats], steps: int, rate: float, momentum: float = MOMENTUM) -> None:
        self.weights, self.steps, self.rate, self.taken = dict(weights), steps, rate, 0
        self._optimisers = {name: _Soap(momentum) for name in weights}
        self._random = np.random.default_rng(0)
        self._usual_size = np.inf
        self._waiting: list[int] = []

    def choose(self, lessons: int, steps: int) -> list[int]:
        """The lessons for the next steps. None comes again before all have come."""
        while len(self._waiting) < steps:
            self._waiting += self._random.permutation(lessons).tolist()
        chosen, self._waiting = self._waiting[:steps], self._waiting[steps:]
        return chosen

    def learn(self, lessons: Sequence[Lesson], scene_of: Callable[[Skeleton], Scene] = Scene) -> float:
        """A step for each. Returns the mean share of the forces' variance that was missed."""
        missed = []
        for lesson in lessons:
            tells_friction, tells_stress = self._random.random(2) < TOLD
            scene = scene_of(lesson.skeleton)
            hints = scene.hints(
                lesson.histories[self._random.integers(len(lesson.histories))],
                lesson.friction if tells_friction else None,
                lesson.stress_ratio if tells_stress else None,
            )
            traced = {name: g.Traced(each) for name, each in self.weights.items()}
            loss, share = loss_of(run_network(traced, scene, hints), lesson)
            missed.append(share)
            self._step(g.gradients(loss, traced))
        return float(np.mean(missed))

    def _step(self, gradients: dict[str, Floats]) -> None:
        self.taken += 1
        size = float(np.sqrt(sum(np.vdot(each, each) for each in gradients.values())))
        if not 0 < size < np.inf:
            return
        # One odd frame must not undo the rest.
        kept = min(size, 2 * self._usual_size)
        self._usual_size = min(kept, self._usual_size) if self.taken == 1 else 0.95 * self._usual_size + 0.05 * kept
        rate = self.rate * min(self.taken / min(WARM_UP, self.steps / 4), 1, 1.3 * (1 - self.taken / (self.steps + 1)))
        for name, gradient in gradients.items():
            self.weights[name] = self.weights[name] - rate * self._optimisers[name].step(gradient * (kept / size))


def loss_of(output: Output, lesson: Lesson) -> tuple[Any, float]:
    """And the share of the forces' variance that was missed."""
    weight = 1 / max(float(lesson.sizes.var()), LEAST_VARIANCE)
    errors = (output.sizes - lesson.sizes) ** 2
    missed = loss = g.column_means(errors) * weight
    for k, forces in enumerate(output.balanced[::-1]):
        loss = loss + g.row_sums(g.column_means((forces - lesson.parts) ** 2)) * (weight * BALANCED_SHARE / 2**k)
    loss = loss + g.column_means(g.arcsinh(output.variances * 1e3) + output.variances**-1 * g.plain(errors)) * 0.02
    if lesson.log_moment is not None:
        loss = loss + (output.log_moment - lesson.log_moment) ** 2 * MOMENT_SHARE
    return loss, g.plain(missed).item()
