"""Invented simulations with known parameters: smooth, with saturation, interactions and scatter between runs."""

import numpy as np
from scipy.stats import qmc

from core.calibration.question import Measurement, Question
from core.calibration.simulated import Output, SimulatedTest
from core.curves.curve import Curve
from core.optimisation.request import Bound
from core.tables.dataset import Variable

STRAIN = np.linspace(0.02, 1, 40)


class Simulation:
    """Its kind of result and its scatter are drawn from the seed too."""

    def __init__(self, seed, parameters=None, numbers=None, curves=None):
        self.random = random = np.random.default_rng(seed)
        self.size = parameters or int(random.integers(2, 7))
        self.curves = int(random.choice([0, 0, 1, 2])) if curves is None else curves
        self.numbers = int(random.integers(0 if self.curves else 1, 4)) if numbers is None else numbers
        latents = self.numbers + 3 * self.curves
        self.saturation = random.choice([0.01, 0.01, 1.5, 4, -2], self.size)
        self.weights = random.normal(size=(latents, self.size)) * random.choice([0.1, 1, 1], (latents, self.size))
        self.waves = random.normal(size=(latents, 2, self.size)) * 2.5 / np.sqrt(self.size)
        self.phases, self.skew = random.uniform(0, 6.3, (latents, 2)), random.choice([0.01, 0.01, 0.8], latents)
        self.scatter = random.choice([0.003, 0.02, 0.06])
        self.inputs = tuple(Variable(f"p{at}", f"p{at}") for at in range(self.size))
        self.spreads = self.results(random.random((200, self.size)), scatter=0).std(axis=0)

    def results(self, x, scatter=None):
        """(runs, numbers and then each curve's points)"""
        bent = np.expm1(-self.saturation * x) / np.expm1(-self.saturation) - 0.5
        latent = bent @ self.weights.T / np.linalg.norm(self.weights, axis=1) * 3
        latent += 0.35 * np.sin(np.einsum("np,lwp->nlw", bent, self.waves) + self.phases).sum(axis=2)
        latent += (self.scatter if scatter is None else scatter) * self.random.normal(size=latent.shape)
        parts = [np.expm1(self.skew * latent)[:, : self.numbers] / self.skew[: self.numbers]]
        for first in range(self.numbers, latent.shape[1], 3):
            slope, peak, softening = np.exp(0.3 * latent[:, first : first + 3].T)[:, :, None]
            parts.append(peak * np.tanh(6 * slope * STRAIN / peak) * np.exp(-0.4 * softening * STRAIN**2))
        return np.hstack(parts)

    def test(self, x, results=None):
        results = self.results(x) if results is None else results
        outputs = [
            Output(variable=Variable(f"n{at}", f"n{at}"), x=x, values=results[:, at]) for at in range(self.numbers)
        ]
        for at, block in enumerate(self._blocks(results)):
            curves = tuple(Curve(STRAIN, y) for y in block)
            outputs.append(Output(variable=Variable(f"c{at}", f"c{at}"), x=x, along=Variable("e", "e"), curves=curves))
        bounds = tuple(Bound(each.header, 0, 1) for each in self.inputs)
        return SimulatedTest(
            name="test", inputs=self.inputs, outputs=tuple(outputs), planned_bounds=bounds, can_run=True
        )

    def design(self, runs):
        return qmc.LatinHypercube(self.size, seed=self.random).random(runs)

    def question(self, truth, error=0.05):
        """The lab measures one more run, with an error that is this share of the results' spread."""
        exact, measurements = self.results(truth[None]), []
        for at in range(self.numbers):
            size = float(error * self.spreads[at])
            value = float(self.random.normal(exact[0, at], size))
            measurements.append(Measurement(test="test", response=f"n{at}", values=(value,), error=size))
        for at, (block, spread) in enumerate(zip(self._blocks(exact), self._blocks(self.spreads[None]), strict=True)):
            curve = Curve(STRAIN, self.random.normal(block[0], error * spread.mean()))
            measurements.append(Measurement(test="test", response=f"c{at}", curves=(curve,)))
        return Question(measurements=tuple(measurements))

    def _blocks(self, results):
        return np.hsplit(results[:, self.numbers :], self.curves) if self.curves else []
