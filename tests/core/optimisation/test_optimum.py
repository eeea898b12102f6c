import numpy as np
import pytest

from core.errors import InputError
from core.optimisation.contest import hold_contests
from core.optimisation.optimum import find_optimum
from core.optimisation.problem.costs import Problem
from core.optimisation.request import Bound, Goal, Request, guess_goal
from core.optimisation.runs import Runs, measured_runs
from core.optimisation.wording import contest_finding, detail, headline
from core.tables.dataset import Variable
from core.workers.tasks import Runner
from tests.core.optimisation.exact import FACTORS, GRID, models, optimum, surrogate
from tests.support import make_dataset

HILL = "50 - (x0 - 3)**2 - (x1 - 6)**2 - (x2 - 4)**2"
MOST = Goal("y", "maximise")


@pytest.mark.parametrize("method", ["automatic", "grey wolf", "particle swarm"])
def test_the_top_of_a_hill_is_found_and_set_beside_the_best_run(method):
    found = optimum([MOST], options={"method": method}, y=HILL)
    assert found.proposals.x[0] == pytest.approx([3, 6, 4], abs=0.011)
    assert found.runs.x[found.best_run].tolist() == [2.5, 5, 5]
    assert "y 50.00 (49.90 to 50.10)" in headline(found) and "gave 47.75, so these settings should clearly" in detail(
        found
    )
    assert len(found.names) > 1 and np.linalg.norm(found.proposals.x[1:] - [3, 6, 4], axis=1).min() > 2


@pytest.mark.parametrize(
    ("bounds", "constraints", "expected"),
    [
        ((Bound("a [mm]", 4, 9), Bound("c", 7, 7)), (), [4, 6, 7]),
        ((Bound("a [mm]", step=2.5), Bound("c", values=(1, 4.7, 9))), (), [2.5, 6, 4.7]),
        ((), ("a + feed rate <= 7",), [2, 5, 4]),
        ((), ("a + feed rate + c = 16",), [4, 7, 5]),
        (tuple(Bound(factor.header, step=2) for factor in FACTORS), ("a + feed rate + c = 12",), [2, 6, 4]),
        (tuple(Bound(factor.header, 1, 1) for factor in FACTORS), (), [1, 1, 1]),
    ],
)
def test_bounds_steps_and_constraints_move_the_optimum_as_on_paper(bounds, constraints, expected):
    assert optimum([MOST], bounds, constraints, y=HILL).proposals.x[0] == pytest.approx(expected, abs=0.011)


def test_the_best_category_is_chosen_among_those_allowed():
    factors = (*FACTORS[:2], Variable("deck", "deck", categories=("a", "b", "c", "d", "e")))
    x, text = GRID / [1, 1, 2.5], "x0 - (x2 - 3)**2"
    assert optimum([MOST], x=x, factors=factors, y=text).proposals.settings()["deck"][0] == "d"
    only = (Bound("deck", categories=("a", "b")),)
    assert set(optimum([MOST], only, x=x, factors=factors, y=text).proposals.settings()["deck"]) <= {"a", "b"}
    with pytest.raises(InputError, match="no runs with 'z'"):
        optimum([MOST], (Bound("deck", categories=("z",)),), x=x, factors=factors, y=text)


def test_a_limit_on_another_response_is_kept_with_its_interval_unless_that_is_impossible():
    assert optimum([MOST, Goal("t", high=2)], y=HILL, t="x0").proposals.x[0] == pytest.approx([1.9, 6, 4], abs=0.011)
    bold = optimum([MOST, Goal("t", high=2)], options={"cautious": False}, y=HILL, t="x0")
    assert bold.proposals.x[0, 0] == 2 and bold.runs.x[bold.best_run, 0] == 0
    safest = optimum([MOST, Goal("t", high=0.05), Goal("u", high=5)], y=HILL, t="x0", u="x1")
    assert safest.proposals.x[0] == pytest.approx([0, 4.9, 4], abs=0.011) and "on 't' with a margin" in safest.notes[0]
    narrow = optimum([MOST, Goal("t", low=1.95, high=2)], y=HILL, t="x0")
    assert narrow.proposals.x[0, 0] == pytest.approx(1.975, abs=0.01) and "a run may break them" in narrow.notes[0]


@pytest.mark.parametrize("seed", range(4))
def test_of_two_limits_a_stricter_one_never_promises_more(seed):
    """The last steps leave no room for the margin of `t`. `u` has a floor, or is held between two limits."""
    random = np.random.default_rng(seed)
    floor = random.uniform(2, 5)
    formulae = {"y": "-x1 - x0 / 100", "t": f"x0 + {0.01 * (seed % 2)} * x1", "u": "x1"}
    other = Goal("u", low=floor, high=floor + 1 if seed > 1 else None)
    promises = []
    for ceiling in (1, *np.sort(random.uniform(0.01, 0.1, 2))[::-1]):
        try:
            found = optimum([MOST, Goal("t", high=ceiling), other], **formulae)
        except InputError:
            promises.append(-1e9)
        else:
            promises.append(found.proposals.predicted[0, 0])
            assert found.proposals.low[0, 2] >= floor - 1e-9
    assert promises[0] == pytest.approx(-floor - 0.1, abs=0.02) and (np.diff(promises) <= 1e-9).all()


def test_the_pareto_front_is_the_line_between_two_optima_and_weights_move_the_compromise():
    formulae = {"y": HILL, "t": "(x0 - 7)**2 + (x1 - 6)**2 + (x2 - 4)**2"}
    found = optimum([MOST, Goal("t", "minimise")], **formulae)
    assert found.names == ("Recommended", "Best y", "Best t")
    assert found.proposals.x[:3, 0] == pytest.approx([5, 3, 7], abs=0.06)
    assert len(found.others) > 80 and np.abs(found.proposals.x[:, 1:] - [6, 4]).max() < 0.15
    assert optimum([MOST, Goal("t", "minimise", weight=4)], **formulae).proposals.x[0, 0] > 5.5


def test_the_front_gives_up_nothing_large_for_a_trifle():
    found = optimum([MOST, Goal("t", "minimise")], y="x0 + x1", t="x0 + x1 / 10000")
    assert found.proposals.x[:, 1].min() > 9.5 and found.proposals.x[0, 0] == pytest.approx(5, abs=0.2)


def test_a_match_alone_gives_clearly_different_settings_on_target():
    x = optimum([Goal("y", "match", 30, 1)], y="10 * x0 + x1").proposals.x
    assert len(x) == 4 and np.abs(10 * x[:, 0] + x[:, 1] - 30).max() <= 1 + 1e-9
    assert 10 * x[0, 0] + x[0, 1] == pytest.approx(30, abs=0.06)


def test_two_narrow_matches_pin_two_factors():
    found = optimum([Goal("y", "match", 7.3217, 1e-3), Goal("t", "match", 1, 1e-3)], y="x0 + x1", t="x0 - x1")
    assert np.abs(found.proposals.x[:, :2] - [4.16085, 3.16085]).max() <= 1.001e-3


def test_a_match_without_a_tolerance_takes_the_models_error():
    assert optimum([Goal("y", "match", 5)], y="x0").goals[0].tolerance == pytest.approx(0.1 / 1.645, abs=0.001)


@pytest.mark.parametrize(
    ("goals", "constraints", "explanation"),
    [
        ([Goal("y", "match", 25, 1)], (), "'y' of 25 ± 1.*goes from 0 to 20.00"),
        ([MOST, Goal("t", low=11)], (), "'t' at least 11.*from 0 to 10.00"),
        ([Goal("y", "maximise", low=18), Goal("t", high=2)], (), "at once, though each is in reach"),
        ([MOST], ("a + c >= 21",), "cannot hold with 'a' from 0 to 10, 'c' from 0 to 10"),
        ([MOST], ("a >= c + 2", "c >= a", "feed rate <= 5"), "keeps 'a >= c \\+ 2' and 'c >= a' together"),
        ([Goal("y")], (), "No response has a goal"),
        ([Goal("y", "match")], (), "Enter the measured value"),
        ([Goal("y", "match", 3, 0)], (), "tolerance"),
    ],
)
def test_an_infeasible_request_is_explained(goals, constraints, explanation):
    with pytest.raises(InputError, match=explanation):
        optimum(goals, (), constraints, y="x0 + x1", t="x0")


def test_caution_keeps_out_of_a_corner_without_runs():
    x = GRID[np.abs(GRID[:, 0] - GRID[:, 1]) <= 2.5]
    bold, cautious = (optimum([MOST], x=x, options={"cautious": c}, y="x0 - x1") for c in (False, True))
    assert bold.proposals.predicted[0, 0] == 10 and "outside the data" in bold.warnings(0)[0]
    assert cautious.proposals.predicted[0, 0] >= 2.5 and not cautious.proposals.outside[0]


def test_a_factor_fixed_outside_the_data_is_obeyed_and_marked():
    found = optimum([MOST], (Bound("c", 13, 13),), y=HILL)
    assert found.proposals.x[0, 2] == 13 and found.proposals.outside[0] and not found.best_run_allowed
    assert found.proposals.x[0, :2] == pytest.approx([3, 6], abs=0.2)


def test_stopping_short_of_a_bound_beyond_the_data_is_explained():
    wide = (Bound("a [mm]", 0, 30), Bound("c", -20, 30))
    rising = "x0 - (x1 - 6)**2 - (x2 - 4)**2"
    found = optimum([MOST], wide, y=rising)
    assert 9.5 < found.proposals.x[0, 0] < 15 and "let 'a' go further than the runs" in found.notes[0]
    bold = optimum([MOST], wide, options={"cautious": False}, y=rising)
    assert bold.proposals.x[0, 0] == 30 and not bold.notes
    assert not optimum([MOST], wide, y=HILL).notes and not optimum([MOST], y=rising).notes


def test_the_best_run_of_a_compromise_does_not_depend_on_the_models_margins():
    pair = [surrogate("y", "x0"), surrogate("t", "x0", margin=5)]
    runs = Runs(np.arange(125), GRID, GRID[:, [0, 0]])
    found = find_optimum(pair, runs, Request((MOST, Goal("t", "minimise"))))
    assert found.runs.y[found.best_run].tolist() == [5, 5]


def test_a_promise_near_a_physical_limit_counts_only_part_of_the_way_unless_the_model_is_precise():
    def enough(margin, **options):
        model = surrogate("y", "97 + 4 * x0 / 10 - x1 / 10", margin=margin, limits=(0, 100))
        runs = Runs(np.arange(125), GRID, np.minimum(model.predict(GRID), 97)[:, None])
        problem = Problem([model], runs, Request((MOST,), **options))
        costs = problem.costs(np.column_stack([np.linspace(0, 1, 41), np.zeros(41), np.full(41, 0.5)]))[:, 0]
        return 97 + np.isclose(costs, costs.min()).argmax() / 10

    assert enough(3) == pytest.approx(98) and enough(0.1) == pytest.approx(99.9)
    assert enough(3, cautious=False) == pytest.approx(100)


def test_replicates_are_averaged_and_excluded_rows_left_out():
    x = [[1], [2], [1], [3]]
    first = make_dataset(x, [10, 7, 2, 99], excluded=np.array([False, False, False, True]))
    runs = measured_runs([first, make_dataset(x[:1], [5])])
    assert runs.rows.tolist() == [0, 1] and runs.y[:, 0].tolist() == [6, 7]
    assert runs.y[0, 1] == 5 and np.isnan(runs.y[1, 1])


def test_the_swarms_race_at_an_equal_budget_in_the_responses_units():
    (contest,) = hold_contests(*models(y=HILL), Request((MOST,)), Runner())
    wolf, swarm, automatic = contest.searches
    assert wolf.evaluations == swarm.evaluations == 30 * 501 > automatic.evaluations
    assert wolf.curves.shape == (5, 501) and len(set(wolf.curves[:, 0])) == 5 and (np.diff(wolf.curves) >= 0).all()
    assert [search.summary[0, -1] for search in contest.searches] == pytest.approx([50] * 3, abs=0.01)
    assert "they are level" in contest_finding(contest)


@pytest.mark.parametrize(
    ("name", "aim"),
    [("Energy efficiency", "maximise"), ("efficiency_loss", "minimise"), ("time", "minimise"), ("aor", "watch")],
)
def test_a_goal_is_guessed_only_from_a_telling_name(name, aim):
    assert guess_goal(Variable(name, name)).aim == aim
