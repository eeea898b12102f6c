"""The simulated biaxial test that every method calibrates. Needs NumPy and LAMMPS alone, as the peers import it."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

DECK = Path(__file__).resolve().parents[2] / "data/decks/in.shear"
CACHE = Path(os.environ.get("SHEAR_CACHE", Path(tempfile.gettempdir()) / "grainfit-shear-runs"))
NAMES = ("stiffness", "sliding", "rolling", "shear")
LOW, HIGH = np.array([7, 0.1, 0, 0.1]), np.array([np.log10(6e7), 0.8, 0.6, 1])
NOISE = 0.01
"""Of the measurement, as a share of each curve's range."""
TRUTHS = np.vstack(
    [
        [[0.62, 0.31, 0.55, 0.2], [0.25, 0.68, 0.22, 0.55], [0.8, 0.5, 0.8, 0.75], [0.4, 0.2, 0.35, 0.1]],
        np.random.default_rng(2027).random((60, 4)).round(2),
    ]
)
"""In the unit cube. The first four were used in development."""


def values_at(unit):
    values = LOW + np.clip(unit, 0, 1) * (HIGH - LOW)
    return np.array([10 ** values[0], *values[1:]])


def simulate(values, seed=1, edits=()):
    """(3, points): axial strain, deviator and volume change. `edits` are replacements in the deck's text."""
    deck = DECK.read_text()
    for old, new in edits:
        assert old in deck
        deck = deck.replace(old, new)
    words = [word for name, value in zip(NAMES, values, strict=True) for word in ("-var", name, f"{value:.6g}")]
    words += ["-var", "seed", str(seed)]
    kept = CACHE / f"{hashlib.sha256(repr((deck, words)).encode()).hexdigest()[:20]}.npz"
    if not kept.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.shear").write_text(deck)
            command = ["lmp", "-in", "in.shear", "-log", "none", *words]
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            curves = np.loadtxt(Path(folder, "curves.csv"), delimiter=",", skiprows=1)[1:].T
        np.savez(kept, curves=curves, values=values, seed=seed, edited=bool(edits))
    return np.load(kept)["curves"]


class Material:
    def __init__(self, case, **changes):
        self.truth = values_at(TRUTHS[case])
        self.strain, *clean = simulate(self.truth, **changes)
        self.clean = np.array(clean)
        self.span = np.ptp(self.clean, axis=1, keepdims=True)
        self.measured = self.clean + NOISE * self.span * np.random.default_rng(case).standard_normal(self.clean.shape)

    def misfit(self, curves, against):
        return float(np.sqrt(np.mean(((curves - against) / self.span) ** 2)))

    def best_run(self, runs):
        """The misfit to the true curves of the run that is nearest to the measured ones."""
        return self.misfit(min(runs, key=lambda curves: self.misfit(curves, self.measured)), self.clean)
