"""Cheap and costly runs: which input tells them apart, and what each level costs."""

import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.calibration.question import Fidelity, Question
from core.calibration.simulated import SimulatedTest
from core.errors import InputError
from core.levels import MOST_LEVELS
from core.tables.cells import category_key
from core.tables.dataset import Variable
from core.wording import is_among, quoted

COARSENESS = re.compile(
    r"\bcg(f|r)?\b|coarse ?(grain|ning)|coarsen|(particle )?(scale|scaling|upscal\w*) (factor|ratio)"
)
FINENESS = re.compile(r"\bfidelity\b|\bresolution\b")
FINEST_WORDS = ("full", "fine", "high", "original", "real")
COST_POWER = 3
"""Grains that are k times as large are k cubed times as few."""
UNKNOWN_COST = 0.1
"""Of a coarser run, where nothing tells."""


def fidelity_of(tests: Sequence[SimulatedTest], question: Question) -> Fidelity | None:
    """The one given, or else the one that an input's name suggests."""
    if question.fidelity:
        return question.fidelity if question.fidelity.column else None
    for test in tests:
        for place, variable in enumerate(test.inputs):
            words, levels = _words(variable), levels_of(test, place)
            if not (COARSENESS.search(words) or FINENESS.search(words)) or not 2 <= len(levels) <= MOST_LEVELS:
                continue
            if not variable.categories:
                return Fidelity(column=variable.header, finest=float(levels[0 if COARSENESS.search(words) else -1]))
            named = [name for word in FINEST_WORDS for name in variable.categories if is_among(name, [word])]
            if not named:
                raise InputError(f"Say which '{variable.name}' is the finest: {quoted(variable.categories)}.")
            return Fidelity(column=variable.header, finest=named[0])
    return None


def levels_of(test: SimulatedTest, place: int) -> Floats:
    """The values of one input that have been run or planned."""
    planned = [bound.values for bound in test.planned_bounds if bound.factor == test.inputs[place].header]
    return np.unique(np.concatenate([[], *(output.x[:, place] for output in test.outputs), *planned]))


def costs_of(test: SimulatedTest, place: int, fidelity: Fidelity, finest: float) -> dict[float, float]:
    """For each level, the cost of a run over that of the finest: as given, or as timed, or from the grains' size."""
    variable, levels = test.inputs[place], np.union1d(levels_of(test, place), [finest])
    given = {category_key(text): cost for text, cost in fidelity.costs.items() if cost > 0}
    texts = [f"{cell:g}" if isinstance(cell, float) else cell for cell in variable.cells(levels)]
    costs = np.array([given.get(category_key(text), np.nan) for text in texts])
    if np.isnan(costs).any() and test.timed:
        seconds = [test.timed[1][test.timed[0][:, place] == level] for level in levels]
        costs = np.array([np.median(each) if len(each) else np.nan for each in seconds])
    if not (costs > 0).all():
        by_size = not variable.categories and COARSENESS.search(_words(variable)) and levels[0] > 0
        costs = levels**-COST_POWER if by_size else np.where(levels == finest, 1, UNKNOWN_COST)
    return dict(zip(levels.tolist(), (costs / costs[levels == finest]).tolist(), strict=True))


def _words(variable: Variable) -> str:
    return " ".join(re.findall(r"[^\W_]+", variable.name.casefold()))
