"""A skeleton as the network sees it. No number here changes when the sample is turned, or its unit."""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.skeleton import Skeleton
from core.contacts.estimation.force_balance.statics import Statics, contact_axes
from core.contacts.frames import solid_volumes

# A contact hears its neighbours as they are, and weighted by the cosine of the angle between them, and by its square.
ORDERS = 3
CONTACT_FEATURES, END_FEATURES, HINTS = 14, 6, 8
# In typical radii. It keeps the force expected at a bed's very surface above 0.
SURFACE_DEPTH = 1.0


class Scene:
    """Arrays are float32. A contact has two ends, and end `2 * k` is the first particle's of contact `k`."""

    def __init__(self, skeleton: Skeleton) -> None:
        from scipy import sparse

        count, dimensions, inner = len(skeleton), skeleton.dimensions, skeleton.inner
        self.skeleton, self.axes = skeleton, contact_axes(skeleton.normals)
        self.statics = Statics(skeleton, self.axes)
        owners = np.column_stack([skeleton.first, skeleton.second]).ravel()
        is_particle = owners < len(skeleton.radii) - 1
        self.touching = sparse.csr_array(
            (_single(is_particle), (owners, np.arange(2 * count) // 2)), shape=(len(skeleton.radii), count)
        )
        self.gathering, self.handing = _message_matrices(skeleton, owners, is_particle)

        # From a deviatoric stress to each contact's traction. Its transpose sums forces to that stress.
        dyads = self.axes[:, :, :, None] * skeleton.normals[:, None, None, :]
        dyads = (dyads + dyads.transpose(0, 1, 3, 2)) / 2
        dyads[:, 0] -= np.eye(dimensions) / dimensions
        self.tractions = _single(dyads.reshape(count * dimensions, -1))
        fabric = 4 * dimensions * dyads[inner, 0][skeleton.is_held[inner]].mean(axis=0).ravel()
        self.fabric = _single((self.tractions @ fabric).reshape(count, dimensions))

        self.scales, self.gravity = np.ones((count, 1), np.float32), np.zeros((count, dimensions), np.float32)
        self.weights = np.zeros((len(skeleton.radii), 3 * dimensions - 3), np.float32)
        depths = np.zeros(count)
        if skeleton.down is not None and skeleton.depths is not None:
            depths = (skeleton.depths[owners] * is_particle).reshape(-1, 2).sum(axis=1) + SURFACE_DEPTH
            depths[inner] /= 2
            self.scales, self.gravity = (
                _single(depths / depths[inner].mean())[:, None],
                _single(self.axes @ skeleton.down),
            )
            heaviness = skeleton.branches[inner].sum() / skeleton.moment_of_load
            self.weights[:, :dimensions] = (
                heaviness * solid_volumes(skeleton.radii, dimensions)[:, None] * skeleton.down
            )
        self.levers = _single(skeleton.branches / skeleton.branches.sum())[:, None] * self.scales

        outer = np.zeros((3, count))
        outer[:, inner.stop :] = np.ones(len(skeleton.exposures)), 4 * skeleton.exposures, skeleton.is_flush
        counts, held = skeleton.summed(np.ones(count)), skeleton.summed(skeleton.is_held)
        whole = [skeleton.coordination - 2 * dimensions + 0.5, np.linalg.norm(fabric), skeleton.down is not None]
        whole += [np.mean(held[:-1] == 0) * 4, np.log(skeleton.radii[:-1]).std() * 3]
        columns = [*outer, ~skeleton.is_held, self.fabric[:, 0], np.linalg.norm(self.fabric[:, 1:], axis=1)]
        columns += [self.gravity[:, 0] ** 2, np.log(self.scales[:, 0]), 3 / (1 + depths) * (depths > 0)]
        self.contacts = _single(np.column_stack([*columns, *(np.full(count, value) for value in whole)]))
        signs = np.tile([1, -1], count)
        ends = [
            2 * np.log(skeleton.radii[owners] + ~is_particle),
            2 * np.log((counts[owners] + 1) / (2 * dimensions)),
            2 * np.log((held[owners] + 1) / (2 * dimensions)),
            held[owners] == 2,
            signs * self.gravity[:, 0].repeat(2),
        ]
        self.ends = _single(np.column_stack([*(column * is_particle for column in ends), ~is_particle]))

    def hints(self, persistence: Floats | None, friction: float | None, stress_ratio: float | None) -> Floats:
        """(contacts, HINTS): what may be known beside the geometry."""
        hints = np.zeros((len(self.skeleton), HINTS), np.float32)
        if persistence is not None:
            hints[self.skeleton.inner, :2] = 3 * (persistence.T - 0.5)
            hints[:, 2:4] = 3 * persistence.std(axis=1)
        if friction is not None:
            hints[:, 4:6] = 1, 3 * np.sqrt(min(friction, 1)) - 2
        if stress_ratio is not None:
            hints[:, 6:] = 1, 4 * stress_ratio - 1
        return hints


def _single(values: Any) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def _message_matrices(skeleton: Skeleton, owners: Any, is_particle: Any) -> tuple[Any, Any]:
    """From contacts to each particle's moments over its contacts' directions, and from those to the ends."""
    from scipy import sparse

    dimensions = skeleton.dimensions
    arms = np.stack([skeleton.normals, -skeleton.normals], axis=1).reshape(-1, dimensions)
    rows, columns = np.triu_indices(dimensions)
    # Each product off the diagonal stands for two.
    squares = (arms[:, rows] * arms[:, columns] - (rows == columns) / dimensions) * np.where(rows == columns, 2**0.5, 2)
    moments = np.column_stack([np.ones(len(arms)), np.sqrt(2) * arms, squares]) * is_particle[:, None]
    orders = np.repeat(range(ORDERS), [1, dimensions, len(rows)])
    places = (owners[:, None] * len(orders) + np.arange(len(orders))).astype(np.int32).ravel()
    ends, size = np.arange(len(arms), dtype=np.int32)[:, None], len(skeleton.radii) * len(orders)
    shares = moments / np.sqrt(np.bincount(owners)[owners, None] * 2 * dimensions)
    senders, hearers = ((ORDERS * each + orders).astype(np.int32).ravel() for each in (ends // 2, ends))
    return (
        sparse.csr_array((_single(shares).ravel(), (places, senders)), shape=(size, ORDERS * len(skeleton))),
        sparse.csr_array((_single(moments).ravel(), (hearers, places)), shape=(ORDERS * len(arms), size)),
    )
