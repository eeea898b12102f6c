"""A tanh network with one hidden layer, trained by Levenberg-Marquardt."""

import numpy as np
from scipy.linalg import lapack

from core.arrays import Floats
from core.models.forms import Network

ROWS_AT_ONCE = 2048


class Records:
    """Training rows, laid out for fast Jacobians. Weights are one vector: (features + 1, units), units, and 1."""

    def __init__(self, x: Floats, y: Floats, units: int) -> None:
        self.inputs = np.vstack([x.T, np.ones(len(x))]).astype(np.float32)
        self.y = y.astype(np.float32)
        self.units = units
        self.first_layer = len(self.inputs) * units
        self.size = self.first_layer + units + 1

    def forward(self, weights: Floats) -> tuple[Floats, Floats]:
        """Hidden values (units, rows) and residuals."""
        weights = weights.astype(np.float32)
        hidden = np.tanh(weights[: self.first_layer].reshape(-1, self.units).T @ self.inputs)
        return hidden, self.y - weights[self.first_layer : -1] @ hidden - weights[-1]

    def normal_equations(self, weights: Floats, hidden: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        """`J J^T` and `J r`, multiplied in float32 and summed in float64."""
        outputs = weights[self.first_layer : -1, None].astype(np.float32)
        products = np.zeros((self.size + 1, self.size + 1))
        for start in range(0, len(residuals), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            values = hidden[:, rows]
            jacobian = np.empty((self.size + 1, values.shape[1]), np.float32)
            by_input = jacobian[: self.first_layer].reshape(len(self.inputs), self.units, -1)
            np.multiply(self.inputs[:, None, rows], outputs * (1 - values * values), out=by_input)
            jacobian[self.first_layer : -2], jacobian[-2], jacobian[-1] = values, 1, residuals[rows]
            products += jacobian @ jacobian.T
        return products[:-1, :-1], products[-1, :-1]

    def network(self, weights: Floats) -> Network:
        first = weights[: self.first_layer].reshape(-1, self.units)
        return Network((first[:-1], weights[self.first_layer : -1, None]), (first[-1], weights[-1:]))


def train_regularised(records: Records, weights: Floats, decay: Floats, steps: int) -> tuple[Floats, Floats]:
    """Weights and weight decays. Each input's decay follows the evidence (MacKay), so idle inputs fade out."""
    inputs, rows = len(records.inputs), len(records.y)
    kind = np.repeat(np.arange(inputs + 2), [records.units] * (inputs + 1) + [1])
    hidden, residuals = records.forward(weights)
    damping = 1.0
    for step in range(steps):
        curvature, descent = records.normal_equations(weights, hidden, residuals)
        misfit = float(residuals @ residuals)
        if step % 6 == 5 and (factor := _cholesky(curvature, decay[kind])) is not None:
            variances = (lapack.dtrtri(factor, lower=True)[0] ** 2).sum(axis=0)
            determined = np.bincount(kind, np.clip(1 - decay[kind] * variances, 0, 1))
            noise = misfit / max(rows - determined.sum(), rows / 10)
            wanted = noise * (determined + 1) / (np.bincount(kind, weights**2) + 0.1)
            decay = np.clip(wanted, decay / 4, decay * 4).clip(1e-5, 1e3)
        penalty = decay[kind]
        loss = misfit + penalty @ weights**2
        for _ in range(8):
            if (factor := _cholesky(curvature, penalty + damping)) is not None:
                moved = weights + lapack.dpotrs(factor, descent - penalty * weights, lower=True)[0]
                moved_hidden, moved_residuals = records.forward(moved)
                if moved_residuals @ moved_residuals + penalty @ moved**2 < loss:
                    weights, hidden, residuals = moved, moved_hidden, moved_residuals
                    damping /= 2
                    break
            damping = min(damping * 4, 1e6)
    return weights, decay


def _cholesky(curvature: Floats, diagonal: Floats) -> Floats | None:
    matrix = curvature.copy()
    matrix.flat[:: len(matrix) + 1] += diagonal
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    return None if failed else factor
