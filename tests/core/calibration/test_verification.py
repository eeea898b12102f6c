import numpy as np
import pytest
from scipy import stats

from core.calibration.question import Measurement
from core.calibration.results import Calibration, Estimate, Match
from core.calibration.verification import TOO_NARROW, Check, verify
from core.curves.curve import Curve
from core.tables.dataset import Variable

MU, Y, X = (Variable(name, name) for name in ("mu", "y", "x"))
SET = {"mu": 0.5}


def verified(lab, *runs, error=0.5, failed=0, at=SET, seedless=False):
    """`lab` and `runs` are numbers, or curves."""

    def measurement(results, **more):
        kind = "curves" if isinstance(results[0], Curve) else "values"
        return Measurement(test="t", response="y", **{kind: tuple(results)}, **more)

    is_curve = isinstance(lab[0], Curve)
    x, y = (lab[0].x, lab[0].y) if is_curve else (np.zeros(1), np.mean(lab, keepdims=True))
    errors = np.full(len(x), error)
    match = Match(
        label="y",
        variable=Y,
        along=X if is_curve else None,
        x=x,
        measured=y,
        error=errors,
        best=y,
        low=y - 1,
        high=y + 1,
    )
    estimate = Estimate(variable=MU, best=0.5, low=0.4, high=0.6, allowed=(0, 1), standing="narrowed")
    calibration = Calibration(parameters=(estimate,), samples=np.zeros((1, 1)), matches=(match,), runs=9)
    checks = [Check(parameters=at, results=measurement(runs), failed=failed, seedless=seedless)] if runs else []
    return verify(calibration, [measurement(lab, error=error)], checks)


def test_the_allowed_difference_is_students_where_the_labs_error_is_negligible():
    runs = [10.2, 11.9, 10.8, 11.4]
    (found,) = verified([10.0], *runs, error=1e-9)[0].agreements
    low, high = stats.ttest_1samp(runs, 10).confidence_interval(0.95)
    assert (found.difference, found.allowed) == pytest.approx((1.075, (high - low) / 2), rel=1e-6)


def test_a_right_set_seldom_differs_and_a_wrong_one_mostly_does():
    random = np.random.default_rng(0)
    for shift, least, most in ((0, 0.02, 0.09), (3, 0.93, 1)):
        tries = [verified([random.normal(0, 0.5)], *random.normal(shift, 1, 5))[0] for _ in range(300)]
        assert least <= np.mean([not each.is_confirmed for each in tries]) <= most


def test_a_deck_with_no_seed_is_verified_by_its_one_run_within_the_labs_error_alone():
    near, far = (verified([10.0], run, seedless=True)[0] for run in (10.9, 11.1))
    assert near.agreements[0].allowed == pytest.approx(1.96 * 0.5, rel=1e-3)
    assert near.is_confirmed and "one packing" in near.headline and not far.is_confirmed


def test_few_runs_or_a_failed_one_verify_nothing():
    assert "has not been verified" in verified([10.0])[0].headline
    assert "3 runs at least" in verified([10.0], 10.0, 10.1)[0].headline
    assert "differ" in verified([10.0], 20.0)[0].headline
    assert "1 run at this set failed" in verified([10.0], 10.0, 10.1, 9.9, failed=1)[0].headline


def test_runs_at_another_set_do_not_count_for_this_one():
    latest, earlier = verified([10.0], 10.0, 10.1, 9.9, at={"mu": 0.7})
    assert not latest.has_runs and earlier.is_confirmed and earlier.parameters == {"mu": 0.7}


def test_scatters_are_compared_where_the_lab_has_repeats():
    lab = [9.9, 10.0, 10.1, 10.0]
    more = "The runs scatter more than the lab's repeats in 'y'."
    assert verified(lab, 9.2, 10.8, 10.0, 10.5)[0].remarks == [more]
    assert verified(lab, 7.0, 13.0, 10.0, 11.0)[0].remarks == [more, TOO_NARROW]
    assert not verified(lab, 9.8, 10.1, 10.0, 10.1)[0].remarks


@pytest.mark.parametrize(("factor", "end", "standing"), [(1, 1, "agrees"), (1.2, 1, "differs"), (1, 0.5, "differs")])
def test_curves_are_compared_on_the_labs_points_as_far_as_those_go(factor, end, standing):
    x, own = np.linspace(0, 1, 15), np.linspace(0, end, 101)
    runs = [Curve(own, factor * luck * 10 * own) for luck in (0.98, 1, 1.02)]
    (found,) = verified([Curve(x, 10 * x)], *runs, error=0.05)[0].agreements
    assert found.standing == standing
    assert found.difference == pytest.approx((factor - 1) * np.sqrt(np.mean((10 * x) ** 2)), abs=1e-9)
