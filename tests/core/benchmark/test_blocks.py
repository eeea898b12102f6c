"""Blocks and whole plots in the models, and the regression as the model that is used."""

import numpy as np
import pytest
import statsmodels.api as sm

from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import split_rows
from core.models.block_shifts import block_shifts
from core.models.regression.choice import REGRESSION, RegressionChoice
from core.tables.blocks import Block, Blocking
from core.tables.building import build_dataset
from core.tables.dataset import Variable
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from tests.benchmarks.trials.split_plots import split_plot
from tests.support import make_dataset, quick_final, quick_surrogate


def in_blocks(x, y, day):
    return make_dataset(x, y, blocking=Blocking((Block("day", "day", tuple(map(str, range(day.max() + 1))), day),)))


def test_a_days_shift_is_no_part_of_the_noise(faults):
    table = read_table(faults / "screen22.csv")
    dataset = build_dataset(table, guess_choices(table, targets=["efficiency"]), "efficiency [%]")
    assert quick_final(dataset, "Polynomial", folds=5).expected.r2 > 0.7


@pytest.mark.parametrize("model", ["Linear regression", REGRESSION])
def test_predictions_are_for_an_average_block_and_intervals_for_a_new_one(model):
    random = np.random.default_rng(0)
    day, shifts = np.repeat(np.arange(12), 6), 3 * np.resize([1.0, -1], 12)
    x = random.random((72, 2)) + 0.1 * shifts[day, None]
    final = quick_final(in_blocks(x, x @ [5, 2] + shifts[day] + random.normal(0, 0.2, 72), day), model)
    predicted, low, high = final.surrogate.interval(x)
    assert predicted == pytest.approx(x @ [5, 2], abs=0.3) and final.expected.rmse < 0.4
    assert (high - low) / 2 == pytest.approx(1.645 * 3, rel=0.3)
    assert final.surrogate.samples(x[:1], 4000, random, noisy=True).std() == pytest.approx(3, rel=0.3)


def test_a_model_gets_no_credit_for_the_blocks():
    random, day = np.random.default_rng(1), np.repeat(np.arange(4), 10)
    dataset = in_blocks(random.random((40, 2)), 10.0 * day + random.normal(size=40), day)
    assert quick_final(dataset, "Ridge").expected.r2 < 0.1


def test_a_held_out_result_has_no_say_in_its_blocks_shift():
    random, day = np.random.default_rng(2), np.repeat(np.arange(3), 8)
    x, y = random.random((24, 2)), 5.0 * day + random.normal(size=24)
    both = (
        block_shifts(in_blocks(x, each, day), np.arange(1, 24), False) for each in (y, y + 99 * (np.arange(24) == 0))
    )
    assert np.array_equal(*(shifts.by_row for shifts in both))


def test_the_rounds_of_a_search_that_closes_in_on_a_peak_are_no_shifts():
    random, rounds = np.random.default_rng(3), np.repeat(np.arange(3), 15)
    x = random.uniform(-1, 1, (45, 2)) * np.array([1, 0.4, 0.15])[rounds, None]
    dataset = in_blocks(x, np.exp(-6 * (x**2).sum(axis=1)), rounds)
    assert not block_shifts(dataset, np.arange(45), False).by_row.any()


@pytest.mark.parametrize("sizes", [(4,) * 6, (3,) * 24])
def test_no_whole_plot_is_divided_between_folds(sizes):
    table, choices = split_plot(np.random.default_rng(0), sizes)
    dataset, plots = build_dataset(table, choices, "yield"), table.column("Whole plot").numbers
    split = split_rows(dataset, BenchmarkSettings())
    for fold in (fold for folds in (*split.repeats, split.between) for fold in folds):
        assert len(fold.held) and set(plots[fold.train]).isdisjoint(plots[fold.held])


def test_the_regression_predicts_and_draws_as_least_squares_does():
    random = np.random.default_rng(6)
    x, new = random.uniform(10, 20, (30, 2)), np.array([[12, 12], [12.5, 12], [18, 17.0]])
    y = x[:, 0] + 0.2 * x[:, 0] * x[:, 1] + random.normal(size=30)
    choice = RegressionChoice((("x0",), ("x1",), ("x0", "x1")))
    surrogate = quick_surrogate(make_dataset(x, y), REGRESSION, folds=10, regressions={"y": choice})
    columns, asked = (np.column_stack([np.ones(len(each)), each, each.prod(axis=1)]) for each in (x, new))
    peer = sm.OLS(y, columns).fit()
    predicted, low, high = surrogate.interval(new)
    assert predicted == pytest.approx(peer.predict(asked), rel=1e-9)
    wider = (high - low) / np.ptp(peer.get_prediction(asked).conf_int(obs=True, alpha=0.1), axis=1)
    assert wider == pytest.approx(1.1, abs=0.2)
    slope, drawn = asked[2] - asked[0], surrogate.samples(new, 20_000, random)
    assert 0.97 < (drawn[:, 2] - drawn[:, 0]).std() / np.sqrt(slope @ peer.cov_params() @ slope) < 2.5
    assert np.corrcoef(drawn.T)[0, 1] > 0.9
    runs = surrogate.samples(new, 20_000, random, noisy=True)
    assert ((low < runs) & (runs < high)).mean(axis=0) == pytest.approx(0.9, abs=0.01)


def test_a_blend_whose_parts_are_rounded_is_predicted_without_a_jump():
    random = np.random.default_rng(5)
    shares = random.dirichlet([2, 2, 2], 30)
    y = 1000 + shares @ [10, 20, 40] + 30 * shares[:, 0] * shares[:, 1]
    inputs = tuple(Variable(f"x{part}", f"x{part}", log=part == 0) for part in range(3))
    dataset = make_dataset((100 * shares).round(), y + random.normal(0, 0.1, 30), inputs=inputs)
    final = quick_final(dataset, REGRESSION)
    assert final.surrogate.predict(np.array([[33.0, 33, 33]])) == pytest.approx(1026.67, abs=0.3)
    assert "x0 × x1" in final.parameters["formula"]
