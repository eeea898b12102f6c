import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.granular.packing import Bed, SizeClass, Vessel, fill, filled_volume, packing_fraction, particle_volume

size_classes = st.lists(st.builds(SizeClass, st.floats(0.01, 50), st.floats(0.1, 100)), min_size=1, max_size=5)


def test_crystal_lattices_have_their_textbook_packing_fractions():
    assert packing_fraction(Bed((SizeClass(10, 1000),), 1000)) == pytest.approx(math.pi / 6)
    assert packing_fraction(Bed((SizeClass(10, 4),), 2**1.5)) == pytest.approx(0.74048, abs=1e-5)


def test_size_classes_add_up():
    assert particle_volume((SizeClass(2, 1000), SizeClass(4, 100), SizeClass(9, 0))) == pytest.approx(4.18879 + 3.35103)


@pytest.mark.parametrize(
    ("vessel", "volume"),
    [
        (Vessel("cylinder", width=40, level=100), 125.664),
        (Vessel("box", width=20, length=30, level=10), 6),
        (Vessel("volume", width=1, volume=50), 50),
        (Vessel("drum", width=40, length=100, level=1, per_cent=30), 0.3 * 125.664),
    ],
)
def test_filled_volume(vessel, volume):
    assert filled_volume(vessel) == pytest.approx(volume, rel=1e-5)


def test_a_litre_of_glass_dust_hardly_feels_the_walls():
    filling = fill(Vessel("volume", volume=1000, density=2500, classes=(SizeClass(0.001, 1),)), 0.6)
    assert (filling.mass, filling.particles) == pytest.approx((1.5, 1145.9e12), rel=1e-4)


@pytest.mark.parametrize(("shares", "ratio"), [("mass", 8), ("number", 1)])
def test_equal_shares_of_two_sizes(shares, ratio):
    small, large = fill(
        Vessel("volume", volume=9, classes=(SizeClass(1, 50), SizeClass(2, 50)), shares=shares), 0.5
    ).per_class
    assert small / large == pytest.approx(ratio)


@given(size_classes, st.floats(0.05, 0.9), st.sampled_from(["mass", "number"]))
def test_counting_a_filled_vessel_gives_its_packing_fraction_back(classes, fraction, shares):
    filling = fill(Vessel("volume", volume=7000, classes=tuple(classes), shares=shares), fraction)
    counted = tuple(SizeClass(size.diameter, count) for size, count in zip(classes, filling.per_class, strict=True))
    assert packing_fraction(Bed(counted, 7000)) == pytest.approx(filling.fraction)


@pytest.mark.parametrize(
    ("bed", "cause"),
    [
        (Bed((), 5), "at least one size class"),
        (Bed((SizeClass(1, 0),), 5), "at least one size class"),
        (Bed((SizeClass(1, 5),)), "Enter the volume"),
        (Bed((SizeClass(1, 5),), 0), "cannot be 0"),
        (Bed((SizeClass(1, 5), SizeClass(2)), 5), "number of particles of size class 2"),
        (Bed((SizeClass(-1, 5),), 5), "diameter of size class 1 cannot be -1"),
        (Bed((SizeClass(1e200, 5),), 5), "realistic"),
        (Bed((SizeClass(10, 100),), 5), "more than the 5.00 cm³"),
    ],
)
def test_an_impossible_bed_names_the_cause(bed, cause):
    with pytest.raises(InputError, match=cause):
        packing_fraction(bed)
