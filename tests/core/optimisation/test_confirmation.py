from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.optimisation.confirmation import confirm, confirmations_in, in_table
from core.optimisation.confirmation_verdict import judge_runs
from core.optimisation.request import Goal, as_spelt
from core.optimisation.results import Optimum, forecast
from core.optimisation.runs import Runs
from core.optimisation.tabulation import confirmations_table
from core.tables.dataset import Variable
from core.tables.making import make_table
from tests.core.optimisation.exact import surrogate

MODELS = [
    surrogate("efficiency", "88.37 + 0 * x0", margin=2, limits=(0, 100)),
    surrogate("time", "11.83 + 0 * x0", margin=0.5),
]


def verdict_on(*measured, goals=(), best=(np.nan, np.nan)):
    """`best` is what the best earlier run gave."""
    goals = tuple(next((g for g in goals if g.response == name), Goal(name)) for name in ("efficiency", "time"))
    earlier = Runs(np.array([6]), np.zeros((1, 3)), np.array([best], float))
    optimum = Optimum(goals, forecast(MODELS, np.ones((1, 3))), ("Recommended",), earlier, 0, True, np.zeros((3, 2)))
    runs = [confirm(MODELS, np.ones(3), np.array(values, float)) for values in measured]
    return judge_runs(runs, optimum, added=False, chosen=True)


@pytest.mark.parametrize(
    ("efficiencies", "confirmed", "finding"),
    [
        ([86.5], False, "The run is within the interval, but short of the best earlier run's 87 (row 7)"),
        ([87.5], True, "The run confirms its prediction"),
        (
            [83, 83.5, 88],
            False,
            "The 3 runs are outside the interval for efficiency. On average, efficiency was 84.83 ",
        ),
        ([88, 89, 86], True, "The 3 runs confirm their prediction"),
        ([86.5, 86.5, 87.5], False, "The 3 runs are within the interval, but short"),
        ([80, 97, 88], False, "The 3 runs are outside"),
    ],
)
def test_runs_are_judged_together_and_confirm_only_a_gain_that_they_show(efficiencies, confirmed, finding):
    for order in (efficiencies, efficiencies[::-1]):
        verdict = verdict_on(*([each, np.nan] for each in order), goals=[Goal("efficiency", "maximise")], best=(87, 12))
        assert verdict.confirmed == confirmed and verdict.headline.startswith(finding)


def test_a_compromise_may_give_up_what_it_never_promised():
    goals = [Goal("efficiency", "maximise"), Goal("time", "minimise")]
    assert verdict_on([88, 11.9], goals=goals, best=(95, 13)).confirmed
    assert not verdict_on([88, 12.1], goals=goals, best=(80, 12)).confirmed


@pytest.mark.parametrize(("value", "measured", "off"), [(88.3, 87.6, "0"), (1568.6, 1570.2, "1")])
def test_the_error_is_that_of_the_printed_prediction(value, measured, off):
    run = confirm([surrogate("y", f"{value} + 0 * x0", margin=6)], np.ones(3), np.array([measured]))
    assert confirmations_table([run], [False]).rows[0][5] == off


def test_the_papers_confirmation_run_has_its_errors():
    run = confirm(MODELS, np.ones(3), np.array([83.24, 12.24]))
    assert [row[5] for row in confirmations_table([run], [False]).rows] == ["-5.2", "0.4"]
    assert run.within.tolist() == [False, True]
    assert verdict_on(run.measured).headline.startswith(
        "The run is outside the interval for efficiency. In it, efficiency was 83.24 (predicted: 88.4)"
    )


def test_a_response_may_be_left_out_but_not_be_impossible():
    run = confirm(MODELS, np.ones(3), np.array([np.nan, 12]))
    assert not run.missed.any() and run.as_row() == {"a [mm]": 1, "feed rate": 1, "c": 1, "time": 12}
    for measured, cause in (([882, 12], "cannot be above 100"), ([np.nan, np.nan], "what you measured")):
        with pytest.raises(InputError, match=cause):
            confirm(MODELS, np.ones(3), np.array(measured))


@pytest.mark.parametrize(
    ("goal", "verdict"),
    [
        (Goal("time", "match", 11.7, 0.1), "confirms its prediction"),
        (Goal("time", "match", 11.6, 0.1), "is as predicted, but does not give time of 11.6 ± 0.1"),
        (Goal("time", high=11.75), "is as predicted, but does not give time at most 11.75"),
        (Goal("efficiency", "maximise"), "is as predicted, but has no result for efficiency"),
        (Goal("efficiency"), "confirms its prediction"),
    ],
)
def test_a_run_within_its_interval_confirms_only_the_goals_that_it_meets(goal, verdict):
    assert verdict_on([np.nan, 11.8], goals=[goal]).headline.startswith(f"The run {verdict}. In it, time was 11.8")


@pytest.mark.parametrize(("time", "advice"), [(12, "within the 90%"), (12.5, "by chance"), (10, "too far off")])
def test_only_a_near_miss_is_put_down_to_chance(time, advice):
    assert advice in verdict_on([np.nan, time]).advice


def test_a_sheet_can_be_loaded_again_as_it_fills():
    settings = {"c": [1, 2, 3], "feed rate": [4, 5, 6], "a [mm]": [7, 8, 9], "time": [None] * 3}
    first = confirmations_in(make_table("s", settings | {"efficiency": [90, None, None]}), MODELS, [])
    fuller = make_table("s", settings | {"efficiency": [90, None, 85]})
    (second,) = confirmations_in(fuller, MODELS, first)
    assert second.expected.x.tolist() == [[9, 6, 3]] and second.measured[0] == 85
    with pytest.raises(InputError, match="entered already"):
        confirmations_in(fuller, MODELS, [*first, second])


def test_a_run_counts_as_in_the_data_only_while_a_row_of_its_own_is_there():
    runs = [confirm(MODELS, np.ones(3), np.array([efficiency, np.nan])) for efficiency in (90, 90, 91)]
    table = make_table("t", {"a [mm]": [1, 2], "feed rate": [1, 1], "c": [1, 1], "efficiency": [90, 91]})
    assert in_table(runs, table) == [True, False, False]


def test_a_category_is_known_in_any_spelling_that_the_table_allows():
    deck = Variable("deck", "deck", categories=("rubber", "steel"))
    assert as_spelt(deck, ["Steel.", "wood"]) == ("steel", "wood")
    run = confirm(MODELS, np.ones(3), np.array([90, np.nan]))
    run = replace(run, expected=replace(run.expected, factors=(deck,), x=np.ones((1, 1))))
    assert in_table([run], make_table("t", {"deck": ["rubber", "Steel."], "efficiency": [90, 90]})) == [True]
