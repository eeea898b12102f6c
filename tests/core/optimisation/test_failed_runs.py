import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.errors import InputError
from core.models.success_fitting import fit_failures
from core.optimisation.optimum import find_optimum
from core.optimisation.request import Bound, Goal, Request
from core.optimisation.wording import detail
from tests.core.optimisation.exact import models

FULL = np.array(list(itertools.product([0, 5, 10.0], repeat=3)))
L9 = 5.0 * np.array([[a, b, (a + b) % 3] for a in range(3) for b in range(3)])
MOST, SLOPE = Goal("y", "maximise"), "3 * x0 + 2 * x1 + x2"


def spread(runs, seed):
    return 10 * stats.qmc.LatinHypercube(3, rng=seed).random(runs)


def optimum(x, lines, goal=MOST, formula=SLOPE, **options):
    failed = np.isin(np.arange(len(x)), lines)
    (model,), runs = models(x[~failed], y=formula)
    failures = fit_failures(x, failed, np.arange(len(x)), np.zeros(3, int))
    return find_optimum([replace(model, failures=failures)], runs, Request((goal,), **options))


@pytest.mark.parametrize(
    ("x", "count", "cautious"),
    [(FULL, 1, False), (L9, 1, True), (L9, 2, False), (spread(15, 0), 1, True), (spread(20, 1), 2, False)],
)
def test_every_proposal_is_nearer_to_a_success_than_to_the_few_runs_that_failed(x, count, cautious):
    lines = np.argsort(x @ [3, 2, 1])[-count:]
    found = optimum(x, lines, cautious=cautious)
    shares = np.linalg.norm((found.proposals.x[:, None] - x) / np.ptp(x, axis=0), axis=2)
    assert (shares[:, lines].min(axis=1) >= np.delete(shares, lines, axis=1).min(axis=1) - 1e-9).all()
    assert found.proposals.predicted[0, 0] >= found.runs.y.max() - 0.1
    assert "clearly beat" not in detail(found) or shares[0, lines].min() > 0.5


def test_the_failed_run_is_named_and_no_sure_gain_is_promised_next_to_it():
    found = optimum(FULL, [26])
    assert np.linalg.norm(found.proposals.x[0] - 10) == pytest.approx(3.75, abs=0.05)
    assert "row 27 failed" in found.notes[0] and "if the run succeeds" in detail(found)


def test_a_failure_far_from_the_optimum_changes_nothing():
    found = optimum(FULL, [0], formula="-(x0 - 8)**2 - (x1 - 7)**2 - (x2 - 8)**2")
    assert found.proposals.x[0] == pytest.approx([8, 7, 8], abs=0.02)
    assert not found.notes and "clearly beat" in detail(found)


def test_settings_that_also_succeeded_stay_open():
    found = optimum(np.vstack([FULL, FULL[-1]]), [27])
    assert found.proposals.x[0].tolist() == [10, 10, 10] and "row 28 failed" in found.notes[0]


def test_matches_keep_away_too_and_a_refusal_names_the_row():
    assert np.linalg.norm(optimum(FULL, [26], Goal("y", "match", 54, 2)).proposals.x - 10, axis=1).min() >= 3.75
    with pytest.raises(InputError, match=r"No setting gives.*row 27 failed"):
        optimum(FULL, [26], Goal("y", "match", 60, 1))
    with pytest.raises(InputError, match=r"row 27 failed.*bounds leave no others"):
        optimum(FULL, [26], bounds=tuple(Bound(name, 9, 10) for name in ("a [mm]", "feed rate", "c")))


def test_scattered_failures_cost_the_optimum_little_and_are_not_repeated():
    losses = []
    for seed in range(8):
        x, random = spread(40, seed), np.random.default_rng(seed)
        lines, top = random.permutation(40)[: 1 + seed], random.uniform(2, 8, 3)
        found = optimum(x, lines, formula="-(x0 - {})**2 - (x1 - {})**2 - (x2 - {})**2".format(*top))
        losses.append(found.proposals.predicted[0, 0] / found.runs.y.min())
        assert np.linalg.norm(found.proposals.x[:, None] - x[lines], axis=2).min() > 0.3
    assert np.mean(losses) < 0.01
