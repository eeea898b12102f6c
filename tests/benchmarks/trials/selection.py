"""False alarms and power of the analysis of effects, on seeded invented trials with a noise of 1."""

import itertools

import numpy as np

from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.models.regression.model import SIGNIFICANCE
from core.tables.choices import Choices
from core.tables.making import make_table


def effects_of(x, y, blocks=None, pooled=()):
    """The factors are called A, B, C and so on."""
    names = [chr(ord("A") + column) for column in range(np.shape(x)[1])]
    columns = dict(zip(names, np.transpose(x).tolist(), strict=True)) | {"y": list(y)}
    roles = dict.fromkeys(names, "input") | {"y": "target"}
    if blocks is not None:
        columns["day"], roles["day"] = list(blocks), "block"
    table = make_table("trials", columns)
    choices = Choices(roles, {column.header: column.kind for column in table.columns})
    return analyse_effects(table, choices, "y", EffectsSettings(pooled))


def planned(kind, factors, runs=None, levels=""):
    rows = tuple(FactorRow(f"x{number}", "", "-1", "1", levels) for number in range(factors))
    return make_run_sheet(DesignSettings(rows, kind=kind, runs=runs)).x


def cube(factors, centres=0):
    return np.vstack([list(itertools.product([-1.0, 1.0], repeat=factors)), np.zeros((centres, factors))])


def designs():
    return {
        "2³": cube(3),
        "2³ and 3 centre runs": cube(3, 3),
        "2⁴": cube(4),
        "half of 2⁵": planned("fractional", 5, 16),
        "L12, 6 factors": planned("orthogonal", 6, 12, "2"),
        "L18, 5 factors": planned("orthogonal", 5, 18),
        "L50, 7 factors": planned("orthogonal", 7, 50, "5"),
        "Box-Behnken, 3 factors": planned("box-behnken", 3),
        "composite, 4 factors": planned("central-composite", 4),
        "hypercube, 5 factors": planned("latin-hypercube", 5, 20),
        "hypercube, 8 factors": planned("latin-hypercube", 8, 40),
    }


def rates(x, trials, seed=0):
    """Shares of: idle factors called clear on pure noise, and trials with an interaction in the headline.

    Then, for y = 2 A + 1.5 B + 2 A B: idle factors called clear, A found, and A × B found.
    """
    random = np.random.default_rng(seed)
    counts = []
    for _ in range(trials):
        noise = effects_of(x, random.normal(size=len(x)))
        y = 2 * x[:, 0] + 1.5 * x[:, 1] + 2 * x[:, 0] * x[:, 1] + random.normal(size=len(x))
        real = effects_of(x, y)
        clear = {factor.name: source.p < SIGNIFICANCE for factor, source in real.anova.factors.items()}
        counts.append(
            (
                np.mean([source.p < SIGNIFICANCE for source in noise.anova.factors.values()]),
                bool(noise.anova.clear_pairs),
                np.mean([passed for name, passed in clear.items() if name not in "AB"]),
                clear["A"],
                any(term.name == "A × B" and term.p < SIGNIFICANCE for term in real.model.table()),
            )
        )
    return np.mean(counts, axis=0)


def main(trials=200):
    print("design: on noise, factors clear, headline pairs; with effects, idle factors clear, A found, A × B found")
    results = []
    for seed, (name, x) in enumerate(designs().items()):
        results.append(rates(x, trials, seed))
        print(f"{name}, {len(x)} runs:", *(f"{rate:.1%}" for rate in results[-1]))
    print("mean:", *(f"{rate:.1%}" for rate in np.mean(results, axis=0)))


if __name__ == "__main__":
    main()
