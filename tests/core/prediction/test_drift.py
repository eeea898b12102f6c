from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from core.prediction.control_chart import USUAL_SHIFT, _weigh_steps
from core.study.codec import decode, encode
from core.study.modelling import Modelling
from core.study.watching import check_models, with_new_runs
from core.tables.choices import Exclusion
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.benchmarks.drift.plants import TARGET, Plant, fitted, refitted, table_of

PLANT = Plant(3)
X = PLANT.settings(np.random.default_rng(0), 70)
Y = PLANT.measure(np.random.default_rng(1), X)


@pytest.fixture(scope="module")
def model():
    return fitted(table_of(X, Y), ("Linear regression",), repeats=1)


def new_runs(count, shift=0.0, start=0, seed=2):
    random = np.random.default_rng(seed)
    x = PLANT.settings(random, count)
    return x, PLANT.measure(random, x) + shift * (np.arange(count) >= start)


def checked(model, *tables):
    (found,) = check_models(model, [table_of(*each) for each in tables]).current
    return found


def grown(modelling, x, y):
    return replace(modelling, table=table_of(np.vstack([X, x]), np.append(Y, y)))


def test_the_odds_of_a_step_agree_with_numerical_integration():
    errors, freedom = np.array([0.3, -0.8, 1.4, 1.1, 2.0]), 9.0
    covariance, step = 0.7 * np.eye(5) + 0.3, np.arange(5) >= 2
    inverse, tau = np.linalg.inv(covariance), USUAL_SHIFT / np.sqrt(2)
    variances, sizes = np.geomspace(0.02, 200, 600)[:, None], np.linspace(-7, 7, 401)
    left = errors - (sizes * np.sqrt(variances))[..., None] * step
    likelihood = np.exp(-np.einsum("vsi,ij,vsj->vs", left, inverse, left) / 2 / variances) / variances**2.5
    by_size = integrate.trapezoid(likelihood * stats.invgamma.pdf(variances, 4.5, scale=4.5), variances[:, 0], axis=0)
    odds = integrate.trapezoid(by_size * (sizes / tau) ** 2 * stats.norm.pdf(sizes, 0, tau), sizes) / by_size[200]
    assert np.exp(_weigh_steps(errors, covariance, freedom)[1][-1, 2]) == pytest.approx(odds, rel=1e-3)


def test_a_shift_is_named_with_its_row_and_size(model):
    found = checked(model, new_runs(60, -4.0, start=30))
    assert (found.state, found.has_returned) == ("drift", False)
    assert abs(found.since - 30) <= 1 and found.flagged < 40 and found.shift == pytest.approx(-4, abs=0.8)
    assert "below the model since row 3" in found.headline


def test_steady_plants_seldom_alarm_and_small_shifts_mostly_do():
    alarms, found = 0, 0
    for plant in map(Plant, range(8)):
        random = np.random.default_rng([plant.seed, 9])
        x = plant.settings(random, 80)
        model = fitted(table_of(x, plant.measure(random, x)), ("Linear regression",), repeats=1)
        size = model.evaluation(TARGET).final.expected.rmse
        for x in (plant.settings(random, 100) for _ in range(4)):
            y = plant.measure(random, x)
            alarms += checked(model, (x, y)).is_alarming
            found += checked(model, (x[:20], y[:20] + size)).state == "drift"
    assert alarms <= 4 and found > 16


def test_a_typo_is_no_drift_and_a_passing_shift_has_come_back(model):
    x, y = new_runs(70)
    assert checked(model, (x, np.where(np.arange(70) == 20, 10 * y, y))).state == "steady"
    assert "has come back" in checked(model, (x, y + 6 * (abs(np.arange(70) - 20) < 8))).headline


def test_more_scatter_and_runs_outside_the_data_are_no_drift(model):
    x, y = new_runs(60)
    assert checked(model, (x, y + 4 * (-1) ** np.arange(60))).state == "misses"
    far = checked(model, (x + 15, y + 500))
    assert (far.state, far.outside.sum(), far.since) == ("outside", 60, None)


def test_the_models_own_error_at_a_setpoint_is_no_drift():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, (120, 1))
    bowl = fitted(table_of(x, (x[:, 0] - 2) ** 2 + random.normal(0, 2, 120)), ("Linear regression",), repeats=1)
    found = checked(bowl, (random.normal(5, 0.1, (100, 1)), random.normal(9, 2, 100)))
    assert found.errors.mean() < -5 and found.state != "drift"


def test_rows_that_were_fitted_or_given_before_are_not_new(model):
    x, y = new_runs(30)
    assert "No measured value of yield is new" in check_models(model, [table_of(X[::-1], Y[::-1])]).notes[0]
    whole = np.vstack([X, x]), np.append(Y, y)
    assert checked(model, whole).rows.tolist() == list(range(70, 100))
    assert len(checked(model, (x[:10], y[:10]), whole).rows) == 30
    assert len(checked(model, (X[:12], Y[:12] + 0.01)).rows) == 12
    first, second = table_of(x[:10], y[:10]), table_of(x, y)
    assert with_new_runs((first,), second) == (second,) and with_new_runs((second,), first) == (second, first)


def test_rows_are_put_in_the_order_of_their_dates_and_sorted_results_are_no_trend(model):
    x, y = new_runs(28, 5.0, start=14)
    cells = {column.header: column.numbers[::-1] for column in table_of(x, y).columns}
    table = make_table("log", {"date": [f"2026-03-{day:02}" for day in range(28, 0, -1)]} | cells)
    (found,) = check_models(model, [table]).current
    assert found.rows[found.since] == 13 and not found.has_returned
    x, y = new_runs(100)
    assert checked(model, (x[np.argsort(y)], np.sort(y))).state == "steady"


def test_results_that_are_missing_or_in_another_unit_are_not_scored(model):
    x, y = new_runs(12)
    cells = {column.header: column.numbers for column in table_of(x, y).columns[:-1]}
    assert check_models(model, [make_table("new", cells)]).notes == ()
    assert "Convert the column" in check_models(model, [make_table("new", cells | {"yield [kg]": y})]).notes[0]
    (found,) = check_models(model, [make_table("new", cells | {TARGET: ["lost", None, *y[2:]]})]).current
    assert len(found.rows) == 10


def test_a_refit_across_a_shift_keeps_the_verdict_and_does_not_flatter(model):
    x, y = new_runs(70, 8.0)
    # A setting moved when the process did, so the refit can credit it with the shift.
    x[:, 0] = 9 + x[:, 0] / 10
    y = PLANT.measure(np.random.default_rng(5), x) + 8
    refit = refitted(grown(model, x, y))
    refit = decode(*encode(refit), Modelling)
    for again in (refit, refitted(replace(refit, settings=replace(refit.settings, seed=1)))):
        verdict, final = again.verdicts[TARGET], again.evaluation(TARGET).final
        assert "has drifted" in verdict.cautions[0] and "since row 71" in verdict.cautions[0]
        assert final.expected.r2 <= model.evaluation(TARGET).final.expected.r2
        assert verdict.cautions[0] in again.doubts_about(again.surrogates)
    later = refitted(replace(refit, choices=replace(refit.choices, exclusions=(Exclusion(tuple(range(70)), "old"),))))
    assert not later.doubts_about(later.surrogates) and "has drifted" in later.verdicts[TARGET].cautions[0]


def test_refits_after_every_few_runs_do_not_absorb_a_drift(model):
    x, y = new_runs(24, 1.8)
    for count in range(3, 25, 3):
        model = refitted(grown(model, x[:count], y[:count]))
    assert model.results[TARGET].earlier.watch.state == "drift"


def test_a_steady_refit_or_a_corrected_cell_changes_no_score(model):
    refit = refitted(grown(model, *new_runs(40)))
    afresh = refitted(replace(refit, results={}, choices=guess_choices(refit.table, targets=[TARGET])))
    assert refit.verdicts[TARGET] == afresh.verdicts[TARGET]
    assert refitted(replace(model, table=table_of(X, 10 * Y))).results[TARGET].earlier is None
