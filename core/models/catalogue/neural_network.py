"""A committee of small networks, each trained to convergence and regularised by the evidence."""

import numpy as np

from core.models.forms import Network
from core.models.model import Model, Sample, Settings, Trial

MOST_WEIGHTS = 260
STEPS = {"quick": 30, "standard": 48, "thorough": 120}


def _units(rows: int, features: int) -> int:
    return int(np.clip(min(np.sqrt(rows) * 0.6, MOST_WEIGHTS / (features + 2)), 3, 20))


def _attempt(sample: Sample, _: Settings) -> Trial:
    from core.models.network import Records, train_regularised

    middle, spread = sample.x.mean(axis=0), np.where(np.ptp(sample.x, axis=0) > 0, sample.x.std(axis=0), 1)
    x, (rows, features) = (sample.x - middle) / spread, sample.x.shape
    random, units = np.random.default_rng(sample.seed), _units(rows, features)
    held_out, members = np.full(rows, np.nan), []
    for train, held in sample.folds(5)[: 5 if rows < 4000 else 2]:
        records = Records(x[train], sample.y[train], units)
        start = random.normal(0, 0.7 / np.sqrt(features), records.size)
        members.append(train_regularised(records, start, np.full(features + 3, 0.05), STEPS[sample.effort]))
        held_out[held] = records.network(members[-1][0])(x[held])

    def finish() -> Network:
        records = Records(x, sample.y, units)
        networks = [
            records.network(train_regularised(records, *member, STEPS[sample.effort] // 3)[0]) for member in members
        ]
        first = np.hstack([network.weights[0] for network in networks]) / spread[:, None]
        biases = np.concatenate([network.biases[0] for network in networks]) - middle @ first
        last = np.vstack([network.weights[1] for network in networks]) / len(networks)
        return Network((first, last), (biases, np.mean([network.biases[1] for network in networks], axis=0)))

    return Trial(held_out, finish, {"networks": len(members), "units each": units})


def _cost(rows: int, features: int) -> float:
    weights = _units(rows, features) * (features + 2)
    return (5 if rows < 4000 else 2) * 35 * (6e-5 + weights * rows * (2e-9 + 1.2e-11 * weights) + 6e-11 * weights**3)


MODELS = (
    Model(
        "MLP",
        "Neural network",
        "A multi-layer perceptron: smooth responses that follow a few combinations of the inputs.",
        _attempt,
        _cost,
        aliases=("Neural network", "Multi-layer perceptron", "ANN"),
        library="core.models.network",
    ),
)
