import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal, ncx2, norm

from core.errors import InputError
from core.models.intervals import Z_90
from core.models.success import Failures
from core.optimisation.design_space.chance_map import chance_map
from core.optimisation.design_space.errors import Errors, Record, error_correlation, fit_errors
from core.optimisation.design_space.kriging import fit_kriging
from core.optimisation.design_space.production import FINE, wandered
from core.optimisation.design_space.setpoint import find_design_space, production_of
from core.optimisation.request import Bound, Goal, Request
from core.optimisation.wording import detail, headline
from core.tables.blocks import Block, Blocking
from core.tables.building import build_dataset
from core.tables.dataset import Variable
from tests.benchmarks.trials.split_plots import split_plot
from tests.core.optimisation.exact import FACTORS, GRID, models, surrogate
from tests.support import full_factorial, make_dataset, quick_surrogate

A, FEED, C = (factor.header for factor in FACTORS)
ERROR = 0.1 / Z_90
BLENDS = np.array([(a, b, 10 - a - b) for a in range(0, 11, 2) for b in range(0, 11 - a, 2)], float)


def own_errors(request, correlation=0.0):
    names = [goal.response for goal in request.goals if goal.has_band]
    return Errors(dict.fromkeys(names), correlation + (1 - correlation) * np.eye(len(names)))


def answer(goals, x=GRID, factors=FACTORS, asked=None, failures=None, **formulae):
    surrogates, runs = models(x, factors, **formulae)
    request = Request(tuple(goals), **asked or {})
    return find_design_space(
        [replace(each, failures=failures) for each in surrogates], runs, request, own_errors(request)
    )


def corners(box):
    return np.array(list(itertools.product(*box)))


@pytest.mark.parametrize("correlation", [-0.8, 0, 0.9])
@pytest.mark.parametrize("wander", [0, 0.05, 0.5])
def test_the_chance_is_the_joint_normals(correlation, wander):
    size = np.hypot(ERROR, wander)
    request = Request((Goal("p", low=5 - size), Goal("q", low=10 - 2 * size, high=10 + size)), wander={A: wander})
    production = production_of(models(p="x0", q="x0 + x1")[0], request, own_errors(request, correlation))
    together = (correlation * ERROR**2 + wander**2) / size**2
    truth = multivariate_normal(cov=[[1, together], [together, 1]]).cdf([9, 1], lower_limit=[-1, -2])
    odds = production.odds(np.full((1, 3), 5.0), FINE)
    assert odds.chance[0] == pytest.approx(truth, abs=0.01)
    assert odds.each[0] == pytest.approx([norm.cdf(1), norm.cdf(1) - norm.cdf(-2)], abs=0.005)


def test_wander_about_a_peak_is_lopsided():
    request = Request((Goal("p", low=-8),), wander={A: 1, FEED: 1})
    production = production_of(models(p="-4 * ((x0 - 5) ** 2 + (x1 - 5) ** 2)")[0], request, own_errors(request))
    chances = production.odds(np.array([[5, 5, 5], [6.0, 5, 5]]), FINE).chance
    assert chances == pytest.approx([1 - np.exp(-1), ncx2.cdf(2, 2, 1)], abs=0.02)


def test_a_limit_at_a_physical_limit_always_holds_and_one_beyond_it_never():
    model = surrogate("p", "x0", limits=(0, 10))
    for goal, chance in ((Goal("p", low=0, high=10), 1), (Goal("p", low=11), 0)):
        request = Request((goal,))
        assert production_of([model], request, own_errors(request)).odds(GRID[[0, -1]]).chance == pytest.approx(chance)


def test_the_setpoint_leaves_a_sharp_peak_for_a_broad_one():
    hills = "10 * exp(-4 * (x0 - 2) ** 2) + 8 * exp(-0.1 * (x0 - 7) ** 2)"
    assert answer([Goal("p", low=7.85)], p=hills).proposals.x[0, 0] == pytest.approx(2, abs=0.25)
    assert answer([Goal("p", low=7)], asked={"wander": {A: 0.5}}, p=hills).proposals.x[0, 0] == pytest.approx(
        7, abs=0.15
    )


def test_the_box_is_safe_in_every_corner_and_nearly_the_largest():
    found = answer([Goal("p", low=8, high=12)], asked={"wander": {A: 0.2}}, p="x0 + x1")
    space, room = found.design_space, 4 - 2 * norm.ppf(0.9) * np.hypot(ERROR, 0.2)
    widths = np.ptp(space.box, axis=1)
    assert found.proposals.predicted[0, 0] == pytest.approx(10, abs=0.5) and space.chances[0] > 0.999
    assert np.abs(corners(space.box)[:, :2].sum(axis=1) - 10).max() <= room / 2 + 0.02
    assert widths[:2].prod() > 0.8 * (room / 2) ** 2 and widths[2] == 10
    assert headline(found) == "At the most robust settings, over 99% of runs should keep the limits."


def test_with_many_factors_the_worst_corner_is_still_safe():
    factors, signs = tuple(Variable(f"f{at}", f"f{at}") for at in range(10)), np.resize([1, -1, -1], 10)
    x = np.random.default_rng(0).uniform(0, 10, (200, 10))
    text = " + ".join(f"{sign} * (x{at} - 5)" for at, sign in enumerate(signs))
    box = answer([Goal("p", low=-5, high=5)], x, factors, p=text).design_space.box
    assert 4 < np.abs((corners(box) - 5) @ signs).max() <= 5 - norm.ppf(0.9) * ERROR + 0.01


def test_the_box_keeps_bounds_steps_and_constraints():
    bounds = (Bound(C, values=(2, 3, 7)), Bound(FEED, 1, 9, step=0.5))
    found = answer(
        [Goal("p", low=9)], asked={"bounds": bounds, "constraints": ("a * feed rate <= 20",)}, p="x0 + x1 + x2"
    )
    box = found.design_space.box
    assert (corners(box).sum(axis=1) > 9).all() and box[:2, 1].prod() <= 20 and np.ptp(box, axis=1)[:2].min() > 0
    assert set(box[2]) <= {2, 3, 7} and not (box[1] % 0.5).any()
    assert ((box[:, 0] <= found.proposals.x[0]) & (found.proposals.x[0] <= box[:, 1])).all()


def test_a_blends_box_is_safe_wherever_its_parts_add_up():
    found = answer([Goal("p", low=4, high=9), Goal("q", low=2)], BLENDS, p="x0 + 2 * x1", q="x2")
    box, x = found.design_space.box, 10 * np.random.default_rng(0).dirichlet([1, 1, 1], 100_000)
    x = x[((x >= box[:, 0]) & (x <= box[:, 1])).all(axis=1)]
    assert found.proposals.x.sum() == pytest.approx(10) and len(x) > 5000
    assert np.abs(x @ [1, 2, 0] - 6.5).max() < 2.45 and x[:, 2].min() > 2.05
    assert pytest.approx(box, abs=0.3) == np.array([x.min(axis=0), x.max(axis=0)]).T


def test_a_blend_that_wanders_still_adds_up():
    runs = wandered(surrogate("p", "x0", BLENDS), np.array([[0, 4, 6.0]]), np.array([0.5, 0.5, 0]), 64)
    assert runs.sum(axis=-1) == pytest.approx(10) and runs.min() == 0 and runs.std(axis=1).min() > 0.1


def test_only_safe_categories_are_listed():
    factors = (*FACTORS[:2], Variable("deck", "deck", categories=("steel", "rubber", "wire")))
    x = full_factorial(np.linspace(0, 10, 5), np.linspace(0, 10, 5), range(3))
    found = answer([Goal("p", low=-1, high=1)], x, factors, p="5 * x2 * (2 - x2) + 0.01 * x0")
    assert set(found.design_space.categories["deck"]) == {"steel", "wire"}


@pytest.mark.parametrize(
    ("goals", "wander", "said"),
    [
        ([Goal("p", low=2), Goal("q", low=12)], 0, "The limit on 'q' (at least 12) is at fault"),
        ([Goal("p", low=7), Goal("q", low=7)], 0, "not all at once: those on"),
        ([Goal("p", low=4, high=6), Goal("q", low=1)], 1, "holds in 68% of runs at best, not 90%. Without the wander"),
        ([Goal("p", low=4.92, high=5.08), Goal("q", low=1)], 0, "More runs at these settings could raise"),
    ],
)
def test_without_a_safe_box_the_fault_is_named(goals, wander, said):
    found = answer(goals, asked={"wander": {A: wander}}, p="x0", q="10 - x0")
    assert found.design_space.box is None and headline(found).startswith("No settings are safe")
    assert said in detail(found)


def test_runs_that_fail_count_against_the_chance():
    failures = Failures(np.array([3]), GRID[[3]], 0.2, None)
    found = answer([Goal("p", low=2)], failures=failures, p="x0")
    assert found.design_space.chances[0] == pytest.approx(0.8) and detail(found).startswith("Failed runs are at fault")


def test_a_goal_goes_as_far_as_stays_safe_with_room_to_spare():
    found = answer([Goal("p", "maximise"), Goal("q", high=6)], asked={"wander": {A: 0.5}}, p="x0", q="x0")
    size, space = np.hypot(ERROR, 0.5), found.design_space
    assert found.proposals.x[0, 0] == pytest.approx(6 - norm.ppf(0.95) * size, abs=0.1)
    assert space.chances.min() > 0.93 and space.box[0, 1] == pytest.approx(6 - norm.ppf(0.9) * size, abs=0.15)


def test_a_goal_without_limits_counts_by_its_average_over_the_wander():
    hills = "10 * exp(-4 * (x0 - 2) ** 2) + 8 * exp(-0.1 * (x0 - 7) ** 2)"
    found = answer([Goal("p", "maximise")], asked={"wander": {A: 0.5}}, p=hills)
    assert found.design_space is None and found.proposals.x[0, 0] == pytest.approx(7, abs=0.1)


def test_a_value_to_match_is_a_band_once_the_settings_wander():
    found = answer([Goal("p", "match", 4, 1)], asked={"wander": {A: 0.5}}, p="x0")
    assert found.design_space.chances[0] == pytest.approx(2 * norm.cdf(1 / np.hypot(ERROR, 0.5)) - 1, abs=0.01)
    with pytest.raises(InputError, match="tolerance"):
        answer([Goal("p", "match", 4)], asked={"wander": {A: 0.5}}, p="x0")


def test_the_map_has_the_chance_and_what_is_not_allowed():
    surrogates, runs = models(p="x0 + x1")
    request = Request((Goal("p", low=8),), constraints=("a <= 2 * feed rate",), wander={A: 1})
    mapped = chance_map(
        surrogates, request, find_design_space(surrogates, runs, request, own_errors(request)), 0, (A, FEED)
    )
    a, feed = np.meshgrid(mapped.surface.x, mapped.surface.y)
    assert mapped.surface.predicted == pytest.approx(100 * norm.cdf((a + feed - 8) / np.hypot(ERROR, 1)), abs=2)
    assert ((mapped.forbidden > 0) == (a > 2 * feed + 1e-3)).all()


def test_correlated_errors_are_found_and_chance_ones_are_not():
    shared, *own = np.random.default_rng(0).normal(size=(4, 200))
    rows = np.arange(200)
    found = error_correlation([rows, rows[::-1], rows[:150]], [shared + own[0], (own[1] - shared)[::-1], own[2][:150]])
    assert found[0] == pytest.approx([1, -0.5, 0], abs=0.12)
    assert np.abs(error_correlation([rows[:20]] * 3, [each[:20] for each in own]) - np.eye(3)).max() < 0.15


def test_inside_a_small_design_nine_runs_in_ten_fall_in_the_interval():
    random, x, inside = np.random.default_rng(0), full_factorial(*[[0, 5, 10]] * 3), []
    model = surrogate("y", "x0 + 0.1 * x1 * x2", x, margin=10)
    for _ in range(12):
        runs = make_dataset(x, model.predict(x) + random.normal(size=len(x)))
        (local,) = fit_errors([model], [Record(dataset=runs, tested=runs.rows, misses=runs.y)]).applied([model])
        predicted, _, high = local.interval(random.uniform(2, 8, (20, 3)))
        inside.append(2 * norm.cdf(high - predicted).mean() - 1)
    assert 0.88 < np.mean(inside) < 0.96


def test_what_a_day_adds_to_its_runs_is_noise_in_production():
    random, days = np.random.default_rng(0), np.arange(60) % 10
    x, shifts = random.uniform(0, 10, (60, 3)), np.resize([-2, 2], 10)
    blocking = Blocking((Block("day", "day", tuple("0123456789"), days),))
    runs = make_dataset(x, x[:, 0] + shifts[days] + random.normal(size=60), blocking=blocking)
    kriging = fit_kriging(surrogate("y", "x0", x), runs)
    assert (kriging.unit, kriging.noise) == pytest.approx((1, 5**0.5), rel=0.25)


def test_days_that_differ_far_more_than_runs_count_in_full():
    dataset = build_dataset(*split_plot(np.random.default_rng(0), plot_scatter=0.1, day_scatter=0), "yield")
    shifts = np.array([-4.0, 0, 4])[dataset.blocking.blocks[0].members]
    dataset = replace(dataset, y=dataset.y + shifts)
    model = quick_surrogate(dataset, "Regression equation", folds=2, repeats=1)
    # The textbook's interval for a fourth day: Student's t with two degrees of freedom.
    expected = 2.92 * 4 * np.sqrt(1 + 1 / 3) / Z_90
    assert fit_kriging(model, dataset).noise * model.predictor.decoder.spread == pytest.approx(expected, rel=0.15)
