import numpy as np
import pytest

from core.optimisation.problem.costs import Problem
from core.optimisation.problem.space import Space
from core.optimisation.request import Goal, Request
from core.optimisation.rounding import round_proposals
from core.optimisation.runs import Runs
from core.prediction.point import setting_text
from tests.core.optimisation.exact import FACTORS, GRID, surrogate

RUNS = GRID * 3.17293 + 42.70471


def unsure(error, x=RUNS):
    model = surrogate("y", "x0 + 0.5 * x1 - 0.01 * x2", x=x, margin=error)
    return model, Runs(np.arange(len(x)), x, model.predict(x)[:, None])


def rounded_from(start, error, constraints=()):
    model, runs = unsure(error)
    problem = Problem([model], runs, Request((Goal("y", "maximise"),), constraints=constraints))
    points = problem.space.unit(np.array(start, float))
    return problem.space.settings(points), problem.space.settings(round_proposals(problem, points)), model


def test_a_setting_keeps_only_the_digits_that_a_run_could_tell_apart():
    start = [[51.3, 60.7, 66.2]]
    assert rounded_from(start, 20)[1].tolist() == [[51, 61, 66]]
    assert rounded_from(start, 0.1)[1].tolist() == [[51.3, 60.7, 66]]


@pytest.mark.parametrize("text", ["a + feed rate + c = 175.5", "a + feed rate + c = 175", "a * feed rate <= 3333"])
def test_round_settings_keep_constraints_and_their_promise(text):
    before, after, model = rounded_from(np.random.default_rng(0).uniform(52, 66, (30, 3)), 20, (text,))
    a, feed, c = after.T
    total = float(text.split()[-1])
    assert (a * feed <= total).all() if "<" in text else a + feed + c == pytest.approx(total, abs=1e-9)
    assert np.abs(model.predict(after) - model.predict(before)).max() < 2
    assert (after == after.round(1)).all() and (text.endswith(".5") or (after == after.round()).mean() > 0.95)
    assert all(float(setting_text(FACTORS[0], value)) == value for value in after.flat)


def test_the_end_of_the_data_is_proposed_in_round_numbers_but_its_run_still_counts():
    space = Space([unsure(1)[0]], Request(), 300)
    assert space.settings(np.array([[0.0, 1, 0]])).tolist() == [[42.8, 74.4, 42.8]]
    assert space.holds(RUNS).all()
