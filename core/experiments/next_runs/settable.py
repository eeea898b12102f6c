"""Chosen runs as a plant can make them: in round numbers, and with few changeovers."""

import numpy as np

from core.arrays import Floats
from core.experiments.next_runs.situation import Situation
from core.optimisation.rounding import UNNOTICED, roundest


def in_round_numbers(situation: Situation, x: Floats) -> Floats:
    """(runs, factors), without the digits that are lost in a run's noise."""
    responses = list(situation.goals) or list(filter(situation.is_told, range(len(situation.history.responses))))
    if not (beliefs := [situation.belief(response) for response in responses]):
        return x

    def measure(tried: Floats) -> Floats:
        points = situation.features(tried)
        means = [each.predict(points)[0] / (UNNOTICED * np.sqrt(each.posterior.noise + 1e-30)) for each in beliefs]
        return np.where(situation.allows(tried)[:, None], np.column_stack(means), np.nan)

    space, x = situation.space, x.copy()
    for line, run in enumerate(space.settings(roundest(space, space.unit(x), measure))):
        _replace_if_possible(situation, x, line, run)
    return x


def in_whole_plots(situation: Situation, x: Floats) -> Floats:
    """The most useful run that is left sets the hard-to-change factors, and those that are most like it join it."""
    hard, size = list(situation.history.hard), situation.history.plot_size
    if not hard:
        return x
    x, left, order = x.copy(), list(range(len(x))), list[int]()
    while left:
        plot = [left.pop(0)]
        joining = x.copy()
        joining[:, hard] = x[plot[0], hard]
        moves = np.linalg.norm(situation.features(joining) - situation.features(x), axis=1)
        for line in sorted(left, key=moves.__getitem__):
            if (len(plot) < size or not moves[line]) and _replace_if_possible(situation, x, line, joining[line]):
                plot.append(line)
                left.remove(line)
        order += plot
    return x[order]


def _replace_if_possible(situation: Situation, x: Floats, line: int, run: Floats) -> bool:
    """Not if that would break a constraint, or repeat a run."""
    others = np.vstack([situation.x, np.delete(x, line, axis=0)])
    if not situation.allows(run[None])[0] or (others == run).all(axis=1).any():
        return False
    x[line] = run
    return True
