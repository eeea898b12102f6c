import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.spatial.distance import cdist, pdist

from core.errors import InputError
from core.experiments.next_runs.advice import advise, outlook_of
from core.experiments.next_runs.belief import Warp
from core.experiments.next_runs.front import open_boxes, unbeaten
from core.experiments.next_runs.normal import log_excess, log_within
from core.experiments.next_runs.outlook import Outlook
from core.experiments.next_runs.wording import outlook_text
from core.optimisation.request import Bound, Goal, Request
from core.tables.dataset import Variable
from core.tables.making import make_table
from tests.benchmarks.next_runs.product import advice, maximising, table_of
from tests.benchmarks.next_runs.responses import hypervolume

HIGHEST = Request((Goal("y0", "maximise"),))
GRID = np.array(list(itertools.product(np.linspace(0, 1, 5), repeat=2)))


def scattered(count, factors=2, seed=0):
    return stats.qmc.LatinHypercube(factors, seed=seed).random(count).round(3)


def hill(x):
    return np.exp(-((x[:, :2] - [0.7, 0.35]) ** 2).sum(axis=1) / 0.08)


def bowl(x):
    return -((x - 0.4) ** 2).sum(axis=1)


def with_column(table, choices, header, cells, **changes):
    columns = {column.header: column.cells() for column in table.columns} | {header: cells}
    return make_table("runs", columns), replace(choices, **changes)


def test_the_next_runs_of_a_noisy_split_plot_come_in_whole_plots_and_round_numbers():
    x, plots = scattered(18), np.repeat(np.arange(6), 3)
    x[:, 1] = plots / 5
    table, choices = table_of(x, bowl(x) + np.random.default_rng(0).normal(0, 0.1, 18))
    table, choices = with_column(table, choices, "Whole plot", plots + 1.0)
    choices = replace(
        choices, roles=choices.roles | {"Whole plot": "block"}, kinds=choices.kinds | {"Whole plot": "number"}
    )
    runs = advise(table, choices, HIGHEST, 6, "model").x
    assert len(np.unique(runs, axis=0)) == 6 and len(set(runs[:3, 1])) == len(set(runs[3:, 1])) == 1
    assert (runs == runs.round(2)).mean() > 0.8


def test_runs_lead_to_a_peak_that_the_first_runs_missed():
    x = scattered(18, seed=3)
    x = x[hill(x) < 0.6]
    for _ in range(3):
        x = np.vstack([x, advice(x, hill(x), 3).x])
    assert hill(x).max() > 0.995 and len(np.unique(x, axis=0)) == len(x)


def test_runs_reach_beyond_the_runs_so_far_only_where_the_bounds_say_so():
    x = 0.4 * scattered(10)
    table, choices = table_of(x, x.sum(axis=1))
    assert advise(table, choices, maximising(choices), 2).x.sum(axis=1).max() > 1.2
    assert (advise(table, choices, HIGHEST, 4).x <= x.max(axis=0)).all()


def test_rows_without_results_count_as_going():
    x = scattered(12)
    first = advice(x, hill(x), 3).x
    again = advice(np.vstack([x, first]), np.r_[hill(x), [np.nan] * 3], 3)
    assert cdist(again.x, first).min() > 0.02 and again.outlook.going == 3 and len(again.outlook.best) == 12


@pytest.mark.parametrize("y", [[np.nan] * 3, [1, np.nan, np.nan], [1, 2, np.nan], [0] * 6, [np.nan]])
def test_until_results_tell_something_runs_are_spread_out(y):
    x = scattered(len(y))
    given = advice(x, np.array(y, float), 4)
    assert min(pdist(given.x).min(), cdist(given.x, x).min()) > 0.2 and given.outlook is None


def test_a_lucky_run_does_not_draw_the_next_ones():
    x = np.repeat(GRID, 2, axis=0)
    y = bowl(x) + 0.05 * np.random.default_rng(0).standard_normal(len(x))
    y[(x == [0.75, 0.75]).all(axis=1).argmax()] = y.max() + 0.01
    assert advice(x, y, 3).x[0] == pytest.approx([0.4, 0.4], abs=0.1)


def test_a_limit_on_another_response_moves_the_runs_to_its_edge():
    x = scattered(20)
    request = Request((Goal("y0", "minimise"), Goal("y1", low=1.2)))
    runs = advise(*table_of(x, np.column_stack([-bowl(x), x.sum(axis=1)])), request, 3).x
    assert runs[0] == pytest.approx([0.6, 0.6], abs=0.04)


def test_while_no_run_keeps_a_limit_the_next_ones_try_to():
    x = 0.7 * scattered(12)
    table, choices = table_of(x, np.column_stack([bowl(x), x.sum(axis=1)]))
    given = advise(table, choices, maximising(choices).with_goal("y1", aim="watch", low=1.5), 3)
    assert given.x[0].sum() > 1.45 and given.outlook.gain is None and not given.outlook.settled


def test_runs_keep_out_of_where_runs_fail_without_being_told():
    x = scattered(40)
    table, choices = table_of(x, x.sum(axis=1))
    cells = ["failed" if a > 0.7 else a + b for a, b in x.tolist()]
    runs = advise(*with_column(table, choices, "y0", cells), maximising(choices), 4).x
    assert runs[:, 0].max() < 0.72 and runs[0].sum() > 1.5


def test_the_best_category_is_found_and_named():
    x, bonus = scattered(18), {"steel": 0, "rubber": 0.3, "cloth": 0.1}
    decks = list(bonus) * 6
    table, choices = table_of(x, bowl(x) + [bonus[deck] for deck in decks])
    told = {"roles": choices.roles | {"deck": "input"}, "kinds": choices.kinds | {"deck": "category"}}
    first = advise(*with_column(table, choices, "deck", decks, **told), HIGHEST, 3).runs[0]
    assert first == {"x0": pytest.approx(0.4, abs=0.12), "x1": pytest.approx(0.4, abs=0.12), "deck": "rubber"}


def test_a_recipe_still_adds_up():
    x = np.random.default_rng(0).dirichlet([1, 1, 1], 15)
    runs = advise(*table_of(x, -((x - [0.5, 0.3, 0.2]) ** 2).sum(axis=1)), HIGHEST, 4).x
    assert runs.sum(axis=1) == pytest.approx(1) and runs[0] == pytest.approx([0.5, 0.3, 0.2], abs=0.03)


def test_a_peak_in_the_lowest_decade_of_a_logarithmic_factor_is_found():
    unit = scattered(16)
    table, choices = table_of(np.column_stack([10 ** (6 * unit[:, 0]), unit[:, 1]]), bowl(unit + np.array([0.25, 0])))
    first = advise(table, replace(choices, logs={"x0": True}), HIGHEST, 3).x[0]
    assert np.log10(first[0]) == pytest.approx(0.9, abs=0.25)


def test_a_range_from_0_is_searched_down_to_0_though_the_runs_look_logarithmic():
    x = np.column_stack([np.geomspace(0.01, 1, 12), scattered(12)[:, 0]])
    assert advice(x, -x[:, 0] - (x[:, 1] - 0.5) ** 2, 3).x[:, 0].min() == 0


def test_a_batch_does_not_crowd_onto_a_peak_that_is_known():
    x = np.vstack([GRID, 0.3 + 0.2 * scattered(10)])
    runs = advice(x, bowl(x), 4).x
    assert runs[0] == pytest.approx([0.4, 0.4], abs=0.01) and pdist(runs).min() > 0.02


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_goals_gaps_and_bounds_gives_new_settings_within_the_bounds(seed):
    random = np.random.default_rng(seed)
    x = scattered(random.integers(5, 25), random.integers(1, 5), seed)
    y = np.column_stack([bowl(x), 1e9 * np.exp(8 * x[:, 0]), (x[:, -1] > 0.5) * 1e-9])
    y[random.random(y.shape) < 0.15], x[0, 0] = np.nan, np.nan
    aims = [random.choice(["maximise", "minimise", "match"]), *random.choice(["maximise", "match", "watch"], 2)]
    middles = np.nanmedian(y, axis=0)
    goals = [
        Goal(f"y{i}", aim, middles[i], low=middles[i] if random.random() < 0.3 else None) for i, aim in enumerate(aims)
    ]
    low = random.choice([0, 0.9, 2])
    given = advise(*table_of(x, y), Request(tuple(goals), (Bound("x0", low, low + 1),)), 3)
    assert ((given.x[:, 0] >= low) & (given.x[:, 0] <= low + 1)).all() and pdist(given.x).min() > 0
    if given.outlook:
        assert "nan" not in outlook_text(given.outlook)
        assert given.outlook.gain is None or 0 <= given.outlook.gain[0] <= given.outlook.gain[2] < np.inf


def test_a_typical_gain_of_nothing_is_said_in_words():
    response, best = Variable("y [%]", "y", "%"), np.array([80, 87.6])
    outlook = Outlook(measure="highest", response=response, best=best, gain=(0, 0.02, 1.5), settled=False, going=0)
    assert outlook_text(outlook).endswith("will probably gain nothing, but could raise it by up to 1.5 points.")
    assert outlook_text(replace(outlook, gain=(0, 0.2, 1.5))).endswith("typically by 0.2.")


def test_runs_for_a_match_spread_along_it_within_the_constraints():
    x = 10 * scattered(30, 3)
    request = Request((Goal("y0", "match", 9, 0.3),), (Bound("x2", step=2),), ("x0 >= 3",))
    x = advise(*table_of(x, x[:, 0] + x[:, 1]), request, 6).x
    assert np.abs(x[:, 0] + x[:, 1] - 9).max() <= 0.3 and x[:, 0].min() >= 3 and not (x[:, 2] % 2).any()
    assert pdist(x).min() > 1 and np.ptp(x[:, 0]) > 3


def test_runs_for_two_goals_spread_along_the_front_and_follow_the_weights():
    x = scattered(16)
    table, choices = table_of(x, np.column_stack([-((x[:, 0] - best) ** 2) - x[:, 1] for best in (0.2, 0.8)]))
    runs = advise(table, choices, maximising(choices), 5).x
    assert runs[:, 1].max() < 0.05 and 0.1 < runs[:, 0].min() < 0.4 and 0.6 < runs[:, 0].max() < 0.9
    heavy = [advise(table, choices, maximising(choices).with_goal(y, weight=5), 5).x[:, 0] for y in ("y0", "y1")]
    assert heavy[0].mean() + 0.1 < heavy[1].mean()


def test_runs_for_the_model_fill_the_hole_in_the_data():
    x = GRID[(GRID < 0.5).any(axis=1)]
    runs = advise(*table_of(x, np.sin(3 * x[:, 0] * (1 + x[:, 1]))), Request(), 3, "model").x
    assert (runs > 0.45).all() and cdist(runs, x).min() > 0.2 and pdist(runs).min() > 0.2


@pytest.mark.parametrize("purpose", ["optimum", "model"])
def test_more_runs_than_there_are_settings_is_explained(purpose):
    runs = table_of(GRID, hill(GRID))
    request = replace(HIGHEST, bounds=tuple(Bound(factor, values=(0, 0.1, 0.2)) for factor in ("x0", "x1")))
    assert len(np.unique(advise(*runs, request, 8, purpose).x, axis=0)) == 8
    for count, cause in ((9, "only 8 settings"), (0, "1 to 500"), (501, "1 to 500")):
        with pytest.raises(InputError, match=cause):
            advise(*runs, request, count, purpose)


def test_a_large_batch_is_distinct_and_mostly_near_the_peak():
    runs = advice(GRID, hill(GRID), 60).x
    assert len(np.unique(np.vstack([GRID, runs]), axis=0)) == 85 and np.median(hill(runs)) > np.median(hill(GRID))


def test_the_outlook_holds_the_true_gain_and_settles_once_the_peak_is_reached():
    x = scattered(10)
    early = advice(x, hill(x), 4).outlook
    assert early.best == pytest.approx(np.maximum.accumulate(hill(x))) and not early.settled
    for _ in range(5):
        x = np.vstack([x, advice(x, hill(x), 4).x])
    assert early.gain[0] <= hill(x[:20]).max() - hill(x[:10]).max() <= early.gain[2]
    assert advice(x, hill(x), 1).outlook.settled and hill(x).max() > 0.999


def test_the_outlook_of_a_minimum_and_of_a_match_falls():
    runs = table_of(x := scattered(12), hill(x))
    assert outlook_of(*runs, Request((Goal("y0", "minimise"),))).best[-1] == pytest.approx(hill(x).min())
    match = outlook_of(*runs, Request((Goal("y0", "match", 0.99, 0.01),)))
    assert match.best[-1] == pytest.approx((0.99 - hill(x).max()) / 0.01) and 0 < match.gain[2] <= 2 * match.best[-1]
    assert outlook_of(*runs, Request()) is None


def test_the_tails_agree_with_integration_and_stay_finite():
    for level in (-3, 0.5, 2, 9):
        excess = integrate.quad(lambda y, at: (y - at) * stats.norm.pdf(y, 1, 2), level, 40, (level,), epsabs=0)[0]
        assert log_excess(np.ones(1), 2, level) == pytest.approx(np.log(excess))
        chance = stats.norm.sf(level, 1, 2) - stats.norm.sf(level + 1, 1, 2)
        assert log_within(np.ones(1), 2, level, level + 1) == pytest.approx(np.log(chance))
    far = -np.logspace(0, 7, 50)
    assert (np.diff(log_excess(far, 1, 0)) < 0).all() and (np.diff(log_within(far, 1, 0, np.inf)) < 0).all()


@pytest.mark.parametrize("strength", [-6, 0, 1.5])
def test_a_warp_is_undone_beyond_the_results_too(strength):
    y, warp = np.linspace(-5, 9, 50), Warp(1, 3, strength)
    assert warp.inverse(warp(y)) == pytest.approx(y) and list(warp(np.array([-np.inf, 4]))) == [
        -np.inf,
        pytest.approx(1),
    ]


def test_the_open_boxes_measure_what_a_result_adds_to_the_hypervolume():
    random = np.random.default_rng(0)
    for _ in range(20):
        results, new = random.random((12, 2)), 1.2 * random.random(2)
        lower, upper = open_boxes(results[unbeaten(results)], np.zeros(2))
        added = np.maximum(np.minimum(upper, new) - lower, 0).prod(axis=1).sum()
        assert added == pytest.approx(hypervolume(np.vstack([results, new])) - hypervolume(results))
    results, probes = random.random((15, 3)), random.random((500, 1, 3))
    lower, upper = open_boxes(results, np.zeros(3))
    assert (((probes > lower) & (probes < upper)).all(axis=2).sum(axis=1) == ~(probes < results).all(2).any(1)).all()
