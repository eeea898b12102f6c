"""A contact's balanced force, and what else helps to correct it. Nothing here changes when the sample is turned."""

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.balance import FRICTION, Balance
from core.contacts.estimation.force_balance.skeleton import Skeleton

PERSISTENCE_POWER = 0.8
# Forces are only known on average, and the average of networks that each carry a stress ratio is less extreme.
STRESS_RATIO_SHARE = 0.9
# In mean forces. It keeps the mobilised friction of an unloaded contact from being a ratio of two zeros.
LEAST_NORMAL = 0.05


def contact_features(skeleton: Skeleton, persistence: Floats, stress_ratio: float) -> Floats:
    """(contacts between particles, features). The first is the balanced force over its mean."""
    ranks = np.full((2, len(skeleton)), 0.5)
    ranks[:, skeleton.inner] = persistence[:, skeleton.bearing]
    stiffness = ranks.prod(axis=0) ** PERSISTENCE_POWER
    stiffness /= stiffness.mean()
    balance = Balance(skeleton, stiffness, STRESS_RATIO_SHARE * stress_ratio)
    normal, tangential, rolling = balance.forces.T
    force = np.where(normal > 0, np.hypot(normal, tangential), 0)
    force /= force[skeleton.inner].mean() or 1
    mobilised = np.clip(tangential / (FRICTION * np.maximum(normal, LEAST_NORMAL)), -1, 1)
    cos, sin = np.cos(2 * skeleton.angles), np.sin(2 * skeleton.angles)
    ends = np.array([skeleton.first, skeleton.second])

    def over_pair(values: Floats) -> Floats:
        return values[ends].mean(axis=0)

    def smoothed(values: Floats, rounds: int) -> Floats:
        for _ in range(rounds):
            values = over_pair(skeleton.summed(values) / np.maximum(skeleton.counts, 1))
        return values

    counts, loads = over_pair(skeleton.counts), skeleton.summed(force)
    crowding = smoothed(counts, 4)
    # Sliding and rearranging leave forces locked in. These are the patterns that they could follow.
    pushes = [np.ones(len(cos)), counts, crowding, cos, 2 * cos * cos - 1, skeleton.branches, force, *ranks]
    pushes += [np.minimum(force, 0.5), np.abs(mobilised)]
    shears = [force * sin, force * mobilised, sin]
    extra = np.zeros((len(skeleton), 3, len(pushes) + len(shears)))
    extra[:, 0, : len(pushes)], extra[:, 1, len(pushes) :] = np.transpose(pushes), np.transpose(shears)
    locked = balance.remainders(extra * stiffness[:, None, None])[:, 0].T
    responses = balance.stress_responses()[:, 0].T

    whole = [stress_ratio, skeleton.anisotropy, skeleton.coordination, *ranks.std(axis=1), ranks.min()]
    columns = [
        force,
        *(tangential * np.sign(sin), np.abs(mobilised), np.abs(rolling), cos, stiffness, *ranks),
        *(responses[0] - normal, responses[1], responses[2] * np.sign(sin), *locked),
        *(column for values in (skeleton.counts, skeleton.radii, loads) for column in np.sort(values[ends], axis=0)),
        *(crowding - crowding.mean(), smoothed(force, 2), smoothed(force, 8), smoothed(stiffness, 2)),
        *(np.full(len(skeleton), value) for value in whole),
    ]
    return np.array(columns, np.float32).T[skeleton.inner]
