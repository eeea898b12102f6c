"""A small graph network that takes turns with statics.

In each round it guesses every contact's force and how doubtful that is, and statics finds the nearest forces that hold
the particles still. From those it learns where contacts would pull or slip, and guesses again.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance import gradients as g
from core.contacts.estimation.force_balance.features import CONTACT_FEATURES, END_FEATURES, HINTS, ORDERS, Scene

ROUNDS, WIDTH, CHANNELS = 4, 32, 8
GUESSES, FINDINGS = 13, 15
# Logarithms of the variances of a normal force, a tangential force, a rolling moment, and of the force and the moment
# that may be left on a particle: where they start, and how far they can move.
FIRST_DOUBTS, DOUBT_RANGE = np.array([[0, -1.5, -3, -5, -5]], np.float32), 5.0
# Of a particle's doubts. Less slack would need more iterations.
LEAST_SLACK = {2: 0.001, 3: 0.002}
TINY = 1e-4


@dataclass(frozen=True)
class Output:
    sizes: Any
    """(contacts between particles, 1): each force over the mean."""
    variances: Any
    """Of the errors of `sizes`."""
    balanced: list[Any]
    """After each round, (contacts between particles, axes): normal and tangential forces, over the mean normal one."""
    log_moment: Any
    """The logarithm of the sum of branch times force, over the skeleton's `moment_of_load`."""


def first_weights(random: np.random.Generator) -> dict[str, Floats]:
    """With these, the estimate is that of a plain elastic network."""
    shapes = {"start": (CONTACT_FEATURES + HINTS, WIDTH, 1.0), "size": (WIDTH, 2, 0.0)}
    shapes |= {"doubt": (WIDTH + 1, WIDTH, 1.0), "variance": (WIDTH, 1, 0.0), "moment": (WIDTH, 1, 0.0)}
    for k in range(ROUNDS + 1):
        shapes[f"send {k}"] = WIDTH, ORDERS * CHANNELS, 1.0
        shapes[f"hear {k}"] = ORDERS * CHANNELS + END_FEATURES, WIDTH, 1.0
        shapes[f"own {k}"] = WIDTH, WIDTH, 0.7
        shapes[f"whole {k}"] = WIDTH, WIDTH, 0.3
        shapes[f"mix {k}"] = 2 * WIDTH, WIDTH, 1.0
        shapes[f"add {k}"] = WIDTH, WIDTH, 0.3
    for k in range(ROUNDS):
        shapes |= {f"guess {k}": (WIDTH, GUESSES, 0.0), f"find {k}": (FINDINGS, WIDTH, 0.5)}
    return {
        name: np.vstack([random.normal(0, size / np.sqrt(rows), (rows, columns)), np.zeros(columns)]).astype(np.float32)
        for name, (rows, columns, size) in shapes.items()
    }


def run_network(weights: Mapping[str, Any], scene: Scene, hints: Floats) -> Output:
    dimensions, inner = scene.skeleton.dimensions, scene.skeleton.inner
    state = _converse(weights, 0, scene, g.layer(np.hstack([scene.contacts, hints]), weights["start"]))
    forces: Any = np.zeros((len(scene.skeleton), 2 * dimensions - 1), np.float32)
    forces[:, 0] = 1
    strains, traction, balanced = np.zeros_like(forces), np.zeros_like(scene.fabric), []
    for k in range(ROUNDS):
        guesses = g.layer(state, weights[f"guess {k}"]) * 0.5
        forces, strains, traction, findings = _balance(scene, guesses, forces, strains, traction)
        state = _converse(weights, k + 1, scene, state + g.layer(findings, weights[f"find {k}"]))
        actual = (forces[:, :dimensions] * scene.scales)[inner]
        balanced.append(actual * g.column_means(_size(actual[:, :1])) ** -1)
    last = g.layer(state, weights["size"]) * 0.5
    raw = _size(forces[:, :dimensions]) * (last[:, :1] + 1) + last[:, 1:]
    sizes = ((raw + _size(raw)) * scene.scales)[inner]
    sizes = sizes * g.column_means(sizes) ** -1
    # What foretells the error does not shape the estimate.
    seen = np.hstack([g.plain(state)[inner], np.arcsinh(g.plain(sizes) / scene.scales[inner])])
    doubt = g.layer(g.positive_part(g.layer(seen, weights["doubt"])), weights["variance"])
    variances = g.exp(g.tanh(doubt * 0.2) * 5 - 2) * scene.scales[inner] ** 2
    return Output(sizes, variances, balanced, g.layer(g.column_means(state), weights["moment"]) * 0.3)


def _converse(weights: Mapping[str, Any], k: int, scene: Scene, state: Any) -> Any:
    """Each contact hears from the others on its two particles, and from the sample as a whole."""
    sent = g.layer(state, weights[f"send {k}"]).reshape(-1, CHANNELS)
    heard = g.product(scene.handing, g.product(scene.gathering, sent)).reshape(-1, ORDERS * CHANNELS)
    ends = g.layer(g.side_by_side(heard, scene.ends), weights[f"hear {k}"])
    both = g.over_pairs(ends, g.layer(state, weights[f"own {k}"]))
    whole = g.layer(g.column_means(state), weights[f"whole {k}"])
    mixed = g.positive_part(g.layer(g.side_by_side(both, state), weights[f"mix {k}"]) + whole)
    return state + g.layer(mixed, weights[f"add {k}"])


def _balance(scene: Scene, guesses: Any, forces: Any, strains: Any, traction: Any) -> tuple[Any, Any, Any, Any]:
    """One round of statics. Forces are over the scene's scales, which follow the depth in a bed."""
    dimensions = scene.skeleton.dimensions
    normal, shear, roll = np.s_[:, :1], np.s_[:, 1:dimensions], np.s_[:, dimensions:]
    shares = [guesses[:, k : k + 1] for k in range(8)]
    # A tangential guess is a sum of vectors that the sample itself gives, so it turns with the sample.
    slope = scene.gravity[shear] * scene.gravity[normal]
    guess = g.side_by_side(
        forces[normal] * (shares[0] + 1) + shares[1],
        forces[shear] * (shares[2] + 1)
        + strains[shear] * shares[3]
        + traction[shear] * shares[4]
        + shares[5] * scene.fabric[shear]
        + shares[6] * slope,
        forces[roll] * (shares[7] + 1),
    )
    logs = g.tanh(guesses[:, 8:] * (2 / DOUBT_RANGE)) * DOUBT_RANGE
    variances = g.exp(logs + FIRST_DOUBTS)
    to_parts, to_freedoms = _layouts(dimensions)
    doubts = g.product(variances, to_parts)
    slack = g.product(scene.touching, g.product(variances, to_freedoms) * scene.scales**2) + TINY**2
    resultants = scene.statics.sums(guess * scene.scales) + scene.weights.reshape(-1, 1)
    strains = scene.statics.settle(doubts * scene.scales**2, slack, resultants) * scene.scales
    forces = guess - doubts * strains
    mean = g.column_means(_size(forces[normal]))
    if scene.skeleton.down is None:
        forces = forces * mean**-1
    stress = g.product(scene.tractions.T, (forces[:, :dimensions] * scene.levers).reshape(-1, 1)) * (2.0 * dimensions)
    traction = g.product(scene.tractions, stress).reshape(-1, dimensions)
    pushes, slips = _size(forces[normal]), _size(forces[shear])
    measured = g.side_by_side(
        forces[normal] * 3,
        (pushes - forces[normal]) * 4,
        slips * 4,
        _size(forces[roll]) * 4,
        strains[normal] * 2,
        _size(strains[shear]),
        slips * (pushes + 0.1) ** -1 * 3,
        guess[normal],
        traction[normal] * 2,
        g.row_sums(traction[shear] * forces[shear]) * 6,
        _size(stress.reshape(1, -1)) * 2,
        (mean - 1) * 3,
    )
    findings = g.side_by_side(g.arcsinh(measured), forces[normal] - 1, logs[:, :2] * 0.5)
    return forces, strains * (_size(strains) + 3) ** -1, traction, findings


def _size(vectors: Any) -> Any:
    return (g.row_sums(vectors * vectors) + TINY) ** 0.5


def _layouts(dimensions: int) -> tuple[Floats, Floats]:
    """From the five variances to the parts of a contact's force, and to its share of its particles' slack."""
    kinds = np.eye(5, dtype=np.float32)
    parts = kinds[:, np.repeat([0, 1, 2], [1, dimensions - 1, dimensions - 1])]
    freedoms = kinds[:, np.repeat([3, 4], [dimensions, 2 * dimensions - 3])]
    freedoms[:2, :dimensions] = freedoms[1:3, dimensions:] = LEAST_SLACK[dimensions]
    return parts, freedoms
