"""Contact forces that hold every particle still, add up to a given stress, push and never pull, and respect friction.

A contact passes on a normal force, a tangential force and a rolling moment. What friction and rolling resistance allow
is a pyramid with four edges, so each contact is four springs, one along each edge, that can only push. The springs
engage gradually, which stands for not knowing their overlaps, and makes the problem smooth enough for Newton's method.
Forces are in units of about the mean normal force, and axes are the fabric's principal ones.
"""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.skeleton import Skeleton

# Typical of grains. The learnt correction makes up for a material that differs.
FRICTION, ROLLING_RESISTANCE = 0.3, 0.4
EDGES = np.array([[1, slide * FRICTION, roll * ROLLING_RESISTANCE] for slide in (1, -1) for roll in (1, -1)])
EDGE_PRODUCTS = (EDGES[:, :, None] * EDGES[:, None, :]).reshape(4, 9)
FIRST_COMPRESSION = 0.7
NEWTON_STEPS = 3
# A weak spring to the ground holds what the contacts leave free to move.
GROUNDING = 1e-4


class Balance:
    """`forces` is (contacts, 3): normal, tangential, and rolling moment over the pair's reduced radius."""

    def __init__(self, skeleton: Skeleton, stiffness: Floats, stress_ratio: float) -> None:
        self._motions = _motion_matrix(skeleton)
        self._sums = self._motions.T.tocsr()
        self._strains = _strain_matrix(skeleton)
        stress = len(skeleton) * np.array([1, stress_ratio, 0])
        compression = np.zeros((len(skeleton), 3))
        compression[:, 0] = FIRST_COMPRESSION
        for _ in range(NEWTON_STEPS):
            along = compression @ EDGES.T
            root = np.sqrt(along * along + 1)
            pushes = (along + root) * (stiffness[:, None] / 8)
            self._factorise((pushes / root) @ EDGE_PRODUCTS)
            forces = (pushes @ EDGES).reshape(-1, 1)
            step = self._step(forces, stress[:, None])
            compression += step.reshape(-1, 3)
        self.forces = (forces + self._springs @ step).reshape(-1, 3)

    def stress_responses(self) -> Floats:
        """(contacts, 3, 3): how the forces change with the mean, deviatoric and shear stress."""
        return (self._springs @ (self._relaxed @ self._compliance)).reshape(-1, 3, 3) * len(self.forces)

    def remainders(self, extra: Floats) -> Floats:
        """What is left of each set of extra forces, (contacts, 3, sets), once the particles have settled again."""
        columns = extra.reshape(-1, extra.shape[2])
        return (columns + self._springs @ self._step(columns, np.zeros((3, 1)))).reshape(extra.shape)

    def _factorise(self, tangents: Floats) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        count = len(tangents)
        self._springs = sparse.bsr_array((tangents.reshape(-1, 3, 3), np.arange(count), np.arange(count + 1))).tocsr()
        matrix = self._sums @ (self._springs @ self._motions) + GROUNDING * sparse.eye_array(self._sums.shape[0])
        # The matrix is symmetric and positive definite, so it needs no pivoting, and is its own transpose.
        self._factors = splu(
            matrix.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=3, panel_size=9, options={"SymmetricMode": True}
        )
        self._relaxed = self._strains + self._settling(self._springs @ self._strains)
        self._compliance = np.linalg.pinv(self._strains.T @ (self._springs @ self._relaxed))

    def _settling(self, forces: Floats) -> Floats:
        """The compressions with which the particles' motion cancels the resultants of `forces`."""
        return -(self._motions @ self._factors.solve(self._sums @ forces))

    def _step(self, forces: Floats, stress: Floats) -> Floats:
        """The compressions that bring `forces` into balance and to `stress`."""
        settling = self._settling(forces)
        lacking = stress - self._strains.T @ (forces + self._springs @ settling)
        return settling + self._relaxed @ (self._compliance @ lacking)


def _motion_matrix(skeleton: Skeleton) -> Any:
    """From two translations and a rotation a particle to the compression, slip and roll of each contact."""
    from scipy import sparse

    cos, sin, zero = np.cos(skeleton.angles), np.sin(skeleton.angles), np.zeros(len(skeleton))
    first, second = skeleton.radii[skeleton.first], skeleton.radii[skeleton.second]
    reduced = first * second / (first + second)
    blocks = np.array(
        [
            [cos, sin, zero, -cos, -sin, zero],
            [-sin, cos, -first, sin, -cos, -second],
            [zero, zero, reduced, zero, zero, -reduced],
        ]
    )
    columns = np.column_stack([3 * particle + k for particle in (skeleton.first, skeleton.second) for k in range(3)])
    matrix = sparse.csr_array(
        (blocks.transpose(2, 0, 1).ravel(), np.repeat(columns, 3, axis=0).ravel(), 6 * np.arange(3 * len(cos) + 1)),
        shape=(3 * len(cos), 3 * len(skeleton.radii)),
    )
    matrix.eliminate_zeros()
    # The boundary moves with the strain alone.
    return matrix[:, :-3]


def _strain_matrix(skeleton: Skeleton) -> Floats:
    """From the mean, deviatoric and shear strain to the same. Its transpose sums forces to stress."""
    cos, sin, zero = np.cos(2 * skeleton.angles), np.sin(2 * skeleton.angles), np.zeros(len(skeleton))
    blocks = np.array([[zero + 1, cos, sin], [zero, -sin, cos], [zero, zero, zero]]) * (skeleton.branches / 2)
    return blocks.transpose(2, 0, 1).reshape(-1, 3)
