import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.granular.screening import efficiency, screening_time, throw_index
from core.granular.sieving import undersize


@given(st.floats(1, 99), st.floats(0, 1))
def test_efficiency_is_the_share_of_the_undersize_that_passed(fine, passed):
    left = fine * (1 - passed)
    product = min(fine, 100 * left / (left + 100 - fine))
    assert efficiency(fine, product) == pytest.approx(100 * passed, abs=1e-9)


@pytest.mark.parametrize("shares", [(0, 0), (101, 5), (50, 60), (100, 100), (50, -1), (np.nan, 5)])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(InputError):
        efficiency(*shares)


def test_undersize_at_and_between_sieves():
    sieves, retained = np.array([40.0, 20, 10, 0]), np.array([10.0, 30, 100, 60])
    assert undersize(sieves, retained, 20) == pytest.approx(80)
    assert undersize(sieves, retained, np.sqrt(200)) == pytest.approx(55)
    with pytest.raises(InputError, match="from 10 to 40"):
        undersize(sieves, retained, 5)
    with pytest.raises(InputError, match="pan"):
        undersize(sieves[:3], retained[:3], 20)


def test_screening_time_of_an_exponential_run_out():
    times = np.arange(0, 12, 0.01)
    mass = np.where(times < 5, np.clip(times - 1, 0, 2), 2 * np.exp(5 - times))
    assert screening_time(times, mass, 10, 1, 5) == pytest.approx(4 + np.log(4), abs=1e-4)
    assert screening_time(times, mass, 100, 1, 5) == pytest.approx(4)
    with pytest.raises(InputError, match="not cleared"):
        screening_time(times[:550], mass[:550], 10, 1, 5)
    with pytest.raises(InputError, match="more than was fed"):
        screening_time(times, 1000 * mass, 10, 1, 5)


@given(st.floats(0, 90), st.floats(0, 30), st.floats(0, 1))
def test_throw_index_matches_the_orbit_differentiated(direction, inclination, ratio):
    times, angle = np.linspace(0, 1 / 16, 2001), np.radians(direction)
    phase = 2 * np.pi * 16 * times
    height = 0.004 * (np.cos(phase) * np.sin(angle) + ratio * np.sin(phase) * np.cos(angle))
    peak = (-np.diff(height, 2) / times[1] ** 2).max() / (9.80665 * np.cos(np.radians(inclination)))
    assert throw_index(4, 16, direction, inclination, ratio) == pytest.approx(peak, rel=1e-4, abs=1e-9)
