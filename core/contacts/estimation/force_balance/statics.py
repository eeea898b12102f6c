"""The forces nearest to a guess that hold every particle still.

A contact's force has a normal part, then a tangential part and a rolling moment for each tangent. A particle's
resultant has a force for each axis, then a moment, over its radius, for each way that it can turn.
"""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.gradients import made, plain
from core.contacts.estimation.force_balance.skeleton import Skeleton

# The slack keeps a particle's influence short, so this many do at any size of sample.
ITERATIONS = {2: 25, 3: 20}
SOLVED = 1e-8


def contact_axes(normals: Floats) -> Floats:
    """(contacts, axes, axes): the normal, then the tangents."""
    if normals.shape[1] == 2:
        return np.stack([normals, normals[:, ::-1] * (-1, 1)], axis=1)
    tangents = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    return np.stack([normals, tangents, np.cross(normals, tangents)], axis=1)


class Statics:
    def __init__(self, skeleton: Skeleton, axes: Floats) -> None:
        self.dimensions = skeleton.dimensions
        self.motions = _motion_matrix(skeleton, axes)
        self.resultants = self.motions.T.tocsr()
        # One scale for all of a particle's forces and one for its moments, or turning the sample would matter.
        kinds = np.arange(3 * self.dimensions - 3) < self.dimensions
        alike = kinds[:, None] == kinds
        self._averaging = (alike / alike.sum(axis=0)).astype(np.float32)
        self._squares = self.resultants.power(2)

    def sums(self, forces: Any) -> Any:
        """From (contacts, parts), the resultants as one column."""
        column = forces.reshape(-1, 1)
        return made(self.resultants @ plain(column), (column, lambda g: self.motions @ g))

    def settle(self, doubts: Any, slack: Any, resultants: Any) -> Any:
        """(contacts, parts): what to take from the forces, over their `doubts`, to cancel the `resultants`.

        It is least squares. `doubts` are the forces' variances, and `slack` those of what may be left on the particles.
        It is also how an elastic network settles, with the doubts for stiffnesses and the slack for ties to the ground.
        """
        springs, ties = plain(doubts).ravel(), plain(slack).ravel()
        diagonal = (self._squares @ springs + ties).reshape(-1, len(self._averaging)) @ self._averaging
        weights = 1 / diagonal.ravel()
        moved = self._solve(springs, ties, weights, plain(resultants).ravel())
        strains = (self.motions @ moved).reshape(plain(doubts).shape)
        adjoint: list[Floats] = []

        def pulled(gradient: Floats) -> Floats:
            if not adjoint:
                adjoint.append(self._solve(springs, ties, weights, self.resultants @ gradient.ravel()))
            return adjoint[0]

        return made(
            strains,
            (doubts, lambda g: -(self.motions @ pulled(g)).reshape(strains.shape) * strains),
            (slack, lambda g: -(pulled(g) * moved).reshape(plain(slack).shape)),
            (resultants, lambda g: pulled(g)[:, None]),
        )

    def _solve(self, springs: Floats, ties: Floats, weights: Floats, loads: Floats) -> Floats:
        """Conjugate gradients."""
        motion, left = np.zeros_like(loads), loads.copy()
        direction = weights * left
        size = first = left @ direction
        for _ in range(ITERATIONS[self.dimensions]):
            if size <= SOLVED * first:
                break
            response = self.resultants @ (springs * (self.motions @ direction)) + ties * direction
            step = size / (direction @ response)
            motion += step * direction
            left -= step * response
            scaled = weights * left
            size, before = left @ scaled, size
            direction = scaled + (size / before) * direction
        return motion


def _motion_matrix(skeleton: Skeleton, axes: Floats) -> Any:
    """From the particles' motions to the opening, slip and roll of each contact. Its transpose sums forces."""
    from scipy import sparse

    count, dimensions = len(skeleton), skeleton.dimensions
    parts, freedoms = 2 * dimensions - 1, 3 * dimensions - 3
    pivots = np.ones((count, 1, 1)) if dimensions == 2 else np.cross(axes[:, :1], axes[:, 1:])
    ends = np.column_stack([skeleton.first, skeleton.second])
    # A rolling moment is over the pair's reduced radius, and with the boundary over the particle's own.
    levers = skeleton.radii[ends[:, ::-1]] / skeleton.branches[:, None]
    levers[skeleton.inner.stop :] = 1
    blocks = np.zeros((count, parts, 2, freedoms), np.float32)
    for end, sign in enumerate((1, -1)):
        blocks[:, :dimensions, end, :dimensions] = sign * axes
        blocks[:, 1:dimensions, end, dimensions:] = -pivots
        blocks[:, dimensions:, end, dimensions:] = sign * pivots * levers[:, end, None, None]
    blocks[skeleton.inner.stop :, :, 1] = 0
    columns = np.broadcast_to((freedoms * ends[:, None, :, None] + np.arange(freedoms)).astype(np.int32), blocks.shape)
    starts = np.arange(count * parts + 1, dtype=np.int32) * (2 * freedoms)
    shape = count * parts, freedoms * len(skeleton.radii)
    matrix = sparse.csr_array((blocks.ravel(), columns.ravel(), starts), shape=shape)
    matrix.eliminate_zeros()
    return matrix.copy()
