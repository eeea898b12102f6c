import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.optimisation.problem.constraints import read_constraints
from core.optimisation.problem.space import Space
from core.optimisation.request import Bound, Request
from core.tables.dataset import Variable
from tests.core.optimisation.exact import FACTORS, surrogate

MODELS = [surrogate("y", "x0")]
POINTS = np.random.default_rng(0).uniform(-0.1, 1.1, (200, 3)).clip(0, 1)


@pytest.mark.parametrize(
    ("text", "weights", "limit", "equality"),
    [
        ("2 * a + feed rate <= 10", [2, 1, 0], 10, False),
        ("a [mm] ≥ C / 4 - 1", [-1, 0, 0.25], 1, False),
        ("100 = 2 * (a + c) + 1e1", [-2, 0, -2], -90, True),
    ],
)
def test_constraints_are_read(text, weights, limit, equality):
    (constraint,) = read_constraints(text, FACTORS)
    assert (constraint.weights.tolist(), constraint.limit, constraint.equality) == (weights, limit, equality)


def test_a_chain_is_two_constraints_and_a_name_may_hold_a_sign():
    lower, upper = read_constraints("1 <= fines <75um <= 3", [Variable("fines <75um", "fines <75um")])
    assert (lower.weights[0], lower.limit, upper.weights[0], upper.limit) == (-1, -1, 1, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a + c", "needs <="),
        ("a <=", "needs <="),
        ("a * <= 4", "not a complete formula"),
        ("a / 0 <= 4", "has no value"),
        ("speed <= 4", "'speed'"),
        ("a - a <= 4", "does not depend"),
    ],
)
def test_a_bad_constraint_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        read_constraints(text, FACTORS)


@given(st.text("ac12.e+-*/()<>= ", max_size=14))
def test_any_text_is_a_constraint_or_a_message(text):
    try:
        assert all(each.weights is None or np.isfinite(each.weights).all() for each in read_constraints(text, FACTORS))
    except InputError as error:
        assert text in str(error)


@given(st.floats(-5, 5), st.floats(0.5, 20), st.sampled_from([None, 0.1, 0.25, 0.3]))
def test_settings_keep_their_bounds_and_steps_and_map_back(low, span, step):
    space = Space(MODELS, Request(bounds=(Bound("a [mm]", low, low + span, step),)), 300)
    x = space.settings(POINTS)
    assert x[:, 0].min() >= low and x[:, 0].max() <= low + span
    assert space.settings(space.unit(x)) == pytest.approx(x, abs=1e-9)
    if step:
        assert (x[:, 0] - low) / step == pytest.approx(np.round((x[:, 0] - low) / step), abs=1e-6)


def test_steps_without_a_lowest_value_are_round_multiples():
    space = Space(MODELS, Request(bounds=(Bound("c", high=0.75, step=0.1),)), 300)
    assert np.unique(space.settings(POINTS)[:, 2]).tolist() == [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]


def test_points_are_moved_onto_two_equalities_with_one_factor_on_steps():
    request = Request(bounds=(Bound("c", step=1),), constraints=("a + feed rate + c = 12", "a = 2 * feed rate"))
    x = Space(MODELS, request, 300).settings(POINTS)
    assert x.sum(axis=1) == pytest.approx(12) and x[:, 0] == pytest.approx(2 * x[:, 1])
    assert (x[:, 2] % 1 == 0).all() and len(np.unique(x[:, 2])) > 5


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        (Bound("c", 11), "at least 11 and at most 10"),
        (Bound("c", step=0), "step of 'c'"),
        (Bound("c", step=1e-9), "step of 'c'"),
        (Bound("c", high=3, values=(4, 5)), "None of the values"),
    ],
)
def test_impossible_bounds_are_explained(bound, cause):
    with pytest.raises(InputError, match=cause):
        Space(MODELS, Request(bounds=(bound,)), 300)


def test_a_flag_and_a_count_move_in_whole_steps_unless_told_otherwise():
    x = np.array([[a, b, c] for a in (1, 2, 3) for b in (0, 1) for c in (1, 2, 3, 4)], float)
    models = [surrogate("y", "x0", x)]
    with_unit, flag, count = map(set, Space(models, Request(), 300).settings(POINTS).T)
    assert len(with_unit) > 50 and (flag, count) == ({0, 1}, {1, 2, 3, 4})
    request = Request(bounds=(Bound("feed rate", step=0.5), Bound("c", 2, 3)))
    assert [*map(set, Space(models, request, 300).settings(POINTS).T[1:])] == [{0, 0.5, 1}, {2, 3}]
