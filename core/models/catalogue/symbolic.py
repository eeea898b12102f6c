"""Symbolic regression: Operon evolves formulae of every length, and held-out rows choose among them."""

import re
from functools import partial

import numpy as np

from core.arrays import Floats
from core.models.forms import Formula
from core.models.model import Model, Sample, Settings, Trial
from core.models.tidy_formula import tidy

GENERATIONS = {"quick": 10, "standard": 40, "thorough": 100}
POPULATION = 200
PROBES = 2000


def _front(x: Floats, y: Floats, sample: Sample, longest: int) -> list[tuple[int, Formula]]:
    """The best formula of each length, without those that blow up somewhere in the inputs' ranges."""
    from pyoperon.sklearn import SymbolicRegressor

    sizes = np.where(abs(x).max(axis=0) > 0, abs(x).max(axis=0), 1)
    centre, spread = float(y.mean()), float(y.std()) or 1.0
    search = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,exp,logabs,sqrtabs,square,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=4,
        max_length=longest,
        max_depth=8,
        population_size=POPULATION,
        generations=GENERATIONS[sample.effort],
        max_evaluations=10**8,
        model_selection_criterion="mean_squared_error",
        random_state=sample.seed,
    ).fit(x / sizes, (y - centre) / spread)

    low, high = sample.x.min(axis=0), sample.x.max(axis=0)
    # Drawn past the ends and clipped, so that edges and corners are probed too.
    probes = low + (high - low) * np.random.default_rng(0).uniform(-0.2, 1.2, (PROBES, len(low))).clip(0, 1)
    front = [(0, Formula(repr(centre)))]
    for found in search.pareto_front_:
        text = search.get_model_string(found["tree"], 12, [f"x{index}" for index in range(len(sizes))])
        if re.search("nan|inf", text):
            continue
        text = re.sub(r"x(\d+)", lambda name: f"({name[0]} / {float(sizes[int(name[1])])!r})", text.replace("^", "**"))
        formula = Formula(tidy(f"{centre!r} + {spread!r} * ({text})", x, 1e-3 * spread), np.array([low, high]))
        if (abs(formula(np.vstack([probes, sample.x])) - centre) <= 4 * np.ptp(sample.y) + 1e-12).all():
            front.append((found["length"], formula))
    return front


def _attempt(sample: Sample, _: Settings, longest: int, slack: float) -> Trial:
    """Takes the shortest length whose held-out error is within `slack` of the best."""
    train, held = sample.folds(4)[0]
    front = _front(sample.x[train], sample.y[train], sample, longest)
    errors = np.array([np.sqrt(np.mean((formula(sample.x[held]) - sample.y[held]) ** 2)) for _, formula in front])
    length, chosen = min(
        (found for found, error in zip(front, errors, strict=True) if error <= slack * errors.min()),
        key=lambda found: found[0],
    )
    held_out = np.full(len(sample.y), np.nan)
    held_out[held] = chosen(sample.x[held])

    def finish() -> Formula:
        formulae = [chosen] + [
            formula for size, formula in _front(sample.x, sample.y, sample, longest) if size <= length + 1
        ]
        return min(formulae, key=lambda formula: sample.error(formula(sample.x)))

    return Trial(held_out, finish)


_formula = partial(Model, family="Formula", ticked_from="thorough", library="pyoperon.sklearn", raw=True)
MODELS = (
    _formula(
        "Formula (simple)",
        suits="Symbolic regression: a short formula that you can read out and check by hand.",
        attempt=partial(_attempt, longest=12, slack=1.15),
        cost=lambda rows, features: 0.3 + 1e-3 * rows,
        aliases=("Symbolic", "Symbolic regression", "Symbolic simple"),
    ),
    _formula(
        "Formula (accurate)",
        suits="Symbolic regression: a longer formula, as accurate as can be found.",
        attempt=partial(_attempt, longest=35, slack=1.02),
        cost=lambda rows, features: 0.5 + 2e-3 * rows,
        aliases=("Symbolic accurate",),
    ),
)
