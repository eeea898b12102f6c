from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.optimisation.confirmation import confirm, confirmations_in, in_table
from core.optimisation.request import Goal, as_spelt
from core.optimisation.wording import confirmation_advice, confirmation_headline
from core.tables.dataset import Variable
from core.tables.making import make_table
from tests.core.optimisation.exact import surrogate

MODELS = [
    surrogate("efficiency", "88.37 + 0 * x0", margin=2, limits=(0, 100)),
    surrogate("time", "11.83 + 0 * x0", margin=0.5),
]


def test_the_papers_confirmation_run_has_its_errors():
    run = confirm(MODELS, np.ones(3), np.array([83.24, 12.24]))
    assert (100 * run.relative_error).round(2).tolist() == [5.81, 3.47]
    assert run.within.tolist() == [False, True]
    assert confirmation_headline(run).startswith("The run is outside the interval for efficiency: ")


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
    run = confirm(MODELS, np.ones(3), np.array([np.nan, 11.8]))
    assert confirmation_headline(run, goals=[goal]).startswith(f"The run {verdict}: time 11.8")


@pytest.mark.parametrize(("time", "advice"), [(12, "within the 90%"), (12.5, "by chance"), (10, "too far off")])
def test_only_a_near_miss_is_put_down_to_chance(time, advice):
    assert advice in confirmation_advice(confirm(MODELS, np.ones(3), np.array([np.nan, time])), added=False)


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
