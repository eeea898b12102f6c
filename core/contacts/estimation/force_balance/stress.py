"""The stress that a frame bears, told from its fabric, and the size of force that goes with it."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.skeleton import Skeleton
from core.contacts.estimation.results import StressRule
from core.contacts.frames import Frame

# Stress builds up over the first few hundredths of anisotropy, and changes slowly after that.
EARLY_ANISOTROPY = 0.06
# Beyond this, as under a single column of particles, there is no confining stress to scale by.
HIGHEST_RATIO = 0.9
RIDGE = 1e-4


def fabric_terms(skeleton: Skeleton) -> Floats:
    """The last is the coordination number."""
    return np.array([np.tanh(skeleton.anisotropy / EARLY_ANISOTROPY), skeleton.anisotropy, skeleton.coordination])


def measured_ratio(frame: Frame) -> float:
    """Of a training frame, with branches as long as the two radii."""
    contacts, particles = frame.contacts.between_particles(), frame.particles
    assert particles is not None and particles.radii is not None and contacts.forces is not None
    branches = contacts.normals * (particles.radii[contacts.first] + particles.radii[contacts.second])[:, None]
    stress = branches.T.astype(float) @ contacts.forces
    minor, major = np.linalg.eigvalsh(stress + stress.T)
    return min((major - minor) / (major + minor), HIGHEST_RATIO) if major + minor > 0 else HIGHEST_RATIO


def fit_rule(terms: Sequence[Floats], ratios: Sequence[float]) -> StressRule:
    x, y = np.array(terms), np.array(ratios)
    centred = x - x.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + RIDGE * len(y) * np.eye(x.shape[1]), centred.T @ y)
    return StressRule(np.append(slopes, y.mean() - x.mean(axis=0) @ slopes), float(y.min()), float(y.max()))


def estimated_ratio(rule: StressRule, skeleton: Skeleton) -> float:
    return float(np.clip(fabric_terms(skeleton) @ rule.weights[:-1] + rule.weights[-1], rule.low, rule.high))


def mean_over_stress(skeleton: Skeleton, normal_forces: Floats, ratio: float) -> float:
    """What multiplies the bearing contacts' relative forces to give a minor principal stress of 1 at thickness 1."""
    branches = skeleton.branches
    # The boundary's contacts are taken to bear the mean force.
    moment = branches[skeleton.inner] @ normal_forces + branches[skeleton.inner.stop :].sum() * normal_forces.mean()
    return float(2 * skeleton.area * skeleton.mean_radius / ((1 - ratio) * moment)) if moment > 0 else 0.0
