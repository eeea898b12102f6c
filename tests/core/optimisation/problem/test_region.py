from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.models.domain_fitting import fit_domain
from core.optimisation.problem.constraints import read_constraints, split_constraints
from core.optimisation.problem.region import Region
from core.optimisation.problem.space import Space
from core.optimisation.request import Bound, Goal, Request
from core.prediction.point import pointed_at, stepped
from core.prediction.profile import profile
from tests.core.optimisation.exact import FACTORS, GRID, optimum, surrogate

POINTS = np.random.default_rng(0).random((400, 3))
LOGGED = (replace(FACTORS[0], log=True), *FACTORS[1:])
WIDE = np.column_stack([300 * 1000 ** (GRID[:, 0] / 10), GRID[:, 1:]]).round()
BOLD = {"cautious": False}


def wide_space(**request):
    return Space([surrogate("y", "x0", WIDE, LOGGED)], Request(**request), 300)


@pytest.mark.parametrize("step", [None, 100])
def test_every_decade_gets_its_share_in_round_numbers(step):
    space = wide_space(bounds=(Bound("a [mm]", step=step),))
    x = space.settings(POINTS)
    assert np.histogram(x[:, 0], [300, 3e3, 3e4, 3e5])[0] == pytest.approx([133] * 3, abs=20)
    assert all(value % step == 0 if step else value == float(f"{value:.3g}") for value in x[:, 0])
    assert np.array_equal(space.settings(space.unit(x)), x)


def test_a_bound_of_zero_on_a_log_scale_is_no_bound_and_a_setting_of_zero_is_refused():
    assert wide_space(bounds=(Bound("a [mm]", 0, 1000),)).low[0] == 300
    with pytest.raises(InputError, match="above 0"):
        wide_space(bounds=(Bound("a [mm]", values=(0,)),))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a * c^2 <= 1700", lambda a, f, c: a * c**2 <= 1700),
        ("a + 100 * c <= 1000", lambda a, f, c: a + 100 * c <= 1000),
        ("2 <= feed rate / c <= 3", lambda a, f, c: (2 * c <= f + 1e-12) & (f <= 3 * c + 1e-12)),
        ("(c - 5)^2 + (feed rate - 5)^2 >= 9", lambda a, f, c: (c - 5) ** 2 + (f - 5) ** 2 >= 9 - 1e-12),
        ("min(a; 1000) <= 100 * c", lambda a, f, c: np.minimum(a, 1000) <= 100 * c + 1e-12),
        ("a * c = 5000", lambda a, f, c: np.isclose(a * c, 5000, rtol=2e-9)),
        ("sqrt(c - 5) <= 1", lambda a, f, c: (c >= 5) & (c <= 6)),
    ],
)
@pytest.mark.parametrize("step", [None, 0.5])
def test_points_are_moved_within_curved_constraints(text, holds, step):
    space = wide_space(constraints=(text,), bounds=(Bound("feed rate", step=step),))
    x = space.settings(POINTS)
    kept = x[~space.breaches(x).any(axis=1)]
    assert holds(*kept.T).all() and len(kept) > (120 if "sqrt" in text else 300)


def test_an_optimum_on_a_curved_edge_is_found_in_round_numbers():
    # By Lagrange, a + c on the circle of radius 7 peaks at 7 sqrt(2).
    found = optimum([Goal("y", "maximise")], constraints=("a^2 + c^2 <= 49",), options=BOLD, y="x0 + x2").proposals
    assert (found.x[:, 0] ** 2 + found.x[:, 2] ** 2 <= 49).all()
    assert found.predicted[0, 0] == pytest.approx(7 * 2**0.5, abs=0.015)
    assert np.array_equal(found.x, found.x.round(2))


def test_a_narrow_peak_in_the_lowest_decade_is_found():
    found = optimum([Goal("y", "minimise")], x=WIDE, factors=LOGGED, options=BOLD, y="(log(x0 / 777)) ** 2")
    assert found.proposals.x[0, 0] == 780


def test_a_constraint_that_cannot_hold_is_named_with_its_ranges():
    with pytest.raises(InputError, match="cannot hold with 'a' from 0 to 10, 'c' from 0 to 10"):
        optimum([Goal("y", "maximise")], constraints=("a * c >= 101",), y="x0")


def test_proposals_keep_a_product_that_every_run_obeys():
    a, f = np.random.default_rng(0).uniform(1, 9, (2, 40))
    found = optimum([Goal("y", "maximise")], x=np.column_stack([a, f, a * f]), y="x0 + x1 - 0.3 * x2").proposals.x
    assert found[:, 0] * found[:, 1] == pytest.approx(found[:, 2], rel=1e-8)


def test_what_is_linear_only_near_zero_is_not_taken_for_linear():
    assert read_constraints("min(a, 1000) <= c", FACTORS)[0].weights is None
    assert split_constraints("max(a; c) <= 3; (a + c) >= 1;") == ("max(a; c) <= 3", "(a + c) >= 1")


def test_the_data_ends_and_has_holes_on_the_log_scale():
    domain = fit_domain(WIDE, np.zeros(3, int), (0,))
    assert (domain.remoteness(np.array([[299.9, 5, 5], [0, 5, 5], [-5, 5, 5]])) > 1).all()
    assert domain.remoteness(np.array([[700.0, 5, 5]]))[0] < 1
    assert domain.between_levels(np.array([[(300 * 1687) ** 0.5, 5, 5]])) == pytest.approx(1)


def test_the_profiler_sweeps_and_steps_in_ratios():
    model = surrogate("y", "x0", WIDE, LOGGED)
    curve = profile([model], {"a [mm]": 300, "feed rate": 5, "c": 5}).targets[0].curves[0]
    assert np.ptp(np.diff(np.log(curve.x))) < 1e-9
    assert pointed_at(LOGGED[0], 456.789, (300, 3e5)) == 460
    assert [stepped(1000, (300, 3e5), 8, way, log=True) for way in (-1, 1)] == [900, 2000]


@pytest.mark.parametrize("size", [1e-7, 1, 1e7, 1e11])
def test_a_setting_of_any_size_is_exactly_a_round_number(size):
    ends = {"low": np.full(3, size), "high": np.full(3, 6 * size)}
    x = Region(FACTORS, **ends, levels={}, constraints=(), fineness=300).settings(POINTS)
    assert all(value == float(f"{value:.4g}") for value in x.ravel())
