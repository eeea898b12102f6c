import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.granular.packing import SizeClass, Vessel, fill, fill_interval, filled_space, stacks_in_single_file
from core.granular.walls import CLOSE_PACKING
from tests.benchmarks.filling.cases import POURS, calculated, recorded_levels

BEADS = (SizeClass(3, 1),)
BEAKER = Vessel("cylinder", width=40, level=39.8, classes=BEADS)
AS_IN_BEAKER = {"runs_walled": True, "runs_width": 40, "runs_level": 39.8}
sides = st.floats(4, 300)
vessels = st.builds(
    Vessel,
    shape=st.sampled_from(["cylinder", "box", "drum", "volume"]),
    width=sides,
    length=sides,
    level=sides,
    volume=st.floats(0.1, 1000),
    per_cent=st.floats(5, 100),
    classes=st.lists(st.builds(SizeClass, st.floats(0.5, 4), st.floats(0.1, 9)), min_size=1, max_size=3).map(tuple),
).filter(lambda vessel: filled_space(vessel).level >= 4)


@pytest.mark.parametrize(("name", "level"), recorded_levels())
def test_the_spheres_poured_in_liggghts_are_found_from_their_level(name, level):
    pour = POURS[name]
    poured, (expected, low, high) = len(pour.diameters), calculated(pour, level)
    across = pour.width / max(pour.spheres)
    assert low <= poured <= high
    assert expected == pytest.approx(poured, rel=0.035 if across >= 5 else 0.06 if across >= 2 else 0.16)


def test_a_beaker_poured_by_another_deck():
    """LIGGGHTS's own insertion of 2,060 spheres reached 43.35 mm."""
    assert fill(replace(BEAKER, level=43.35), 0.582).particles == pytest.approx(2060, rel=0.01)
    assert fill_interval(BEAKER, 0.582, 0.576, 0.588)[1].particles < 2060


@pytest.mark.parametrize(
    ("vessel", "spheres"),
    [
        (replace(BEAKER, width=5), 17),
        (replace(BEAKER, width=3, level=30), 10),
        (replace(BEAKER, width=3, level=3), 1),
        (Vessel("box", width=5, length=3, level=39.8, classes=BEADS), 17),
        (Vessel("box", width=30, length=3, level=3, classes=BEADS), 10),
        (Vessel("drum", width=5, length=39.8, per_cent=100, classes=BEADS), 17),
    ],
)
def test_a_single_file_is_counted_by_geometry(vessel, spheres):
    assert stacks_in_single_file(vessel)
    assert [fill(vessel, bulk).particles for bulk in (0.45, 0.64)] == pytest.approx([spheres] * 2)


@pytest.mark.parametrize("layers", [1, 2, 7])
def test_close_packed_layers_between_two_plates_are_exact(layers):
    plates = Vessel("box", width=1e7, length=1e7, level=3 + (layers - 1) * math.sqrt(6), classes=BEADS)
    assert fill(plates, CLOSE_PACKING).particles == pytest.approx(layers * 1e14 / (4.5 * math.sqrt(3)), rel=1e-5)


@pytest.mark.parametrize(("per_cent", "level"), [(50, 50), (100, 100), (19.55, 25), (80.45, 75)])
def test_the_depth_of_a_drums_bed(per_cent, level):
    assert filled_space(Vessel("drum", width=100, length=9, per_cent=per_cent)).level == pytest.approx(level, abs=0.02)


def test_the_runs_own_walls_are_not_counted_twice():
    same = replace(BEAKER, **AS_IN_BEAKER)
    assert fill(same, 0.54).fraction == pytest.approx(0.54)
    in_beaker, silo = fill(BEAKER, 0.582).fraction, replace(same, width=1e6, level=1e6)
    assert fill(silo, in_beaker).fraction == pytest.approx(0.582, rel=1e-4)
    low, high = fill_interval(silo, *[in_beaker] * 3)
    assert low.fraction < 0.57 and high.fraction > 0.595


def test_a_beakers_runs_carry_over_to_the_other_vessels_of_that_powder():
    beaker = POURS["cylinder 40"]
    beaker_level = np.mean([level for name, level in recorded_levels() if POURS[name] is beaker])
    measured = beaker.solid / (math.pi * 400 * beaker_level)
    runs = {"runs_walled": True, "runs_width": 40, "runs_level": beaker_level}
    for name, level in recorded_levels():
        if (pour := POURS[name]).powder is beaker.powder:
            vessel = Vessel(pour.shape, pour.width, pour.length, level, classes=BEADS, per_cent=level, **runs)
            low, high = fill_interval(vessel, measured, 0.99 * measured, 1.01 * measured)
            assert low.particles <= len(pour.diameters) <= high.particles + 1e-9, name


def test_fines_let_no_more_large_spheres_into_a_tube():
    tube = replace(BEAKER, width=5, classes=(SizeClass(3, 90), SizeClass(0.3, 10)))
    assert fill(tube, 0.68).per_class[0] == pytest.approx(17)


def test_a_class_with_no_share_need_not_fit():
    assert fill(replace(BEAKER, classes=(*BEADS, SizeClass(99, 0))), 0.6).particles == fill(BEAKER, 0.6).particles


@given(vessels, st.floats(0.3, 0.7))
def test_the_interval_holds_the_number_and_a_larger_vessel_holds_no_less(vessel, bulk):
    low, high = fill_interval(vessel, bulk, bulk - 0.01, bulk + 0.01)
    expected = fill(vessel, bulk)
    assert 0 < low.particles <= expected.particles <= high.particles and expected.fraction < 0.85
    for side in ("width", "length", "level", "volume"):
        larger = replace(vessel, **{side: 1.1 * getattr(vessel, side)})
        assert fill(larger, bulk).particles >= expected.particles * (1 - 1e-9)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"width": 2.9}, "3 mm does not fit in the vessel, which is 2.90 mm across"),
        ({"level": 2}, "does not fit in a bed 2.00 mm deep"),
        ({"classes": (*BEADS, SizeClass(41, 0.01))}, "41 mm does not fit"),
        ({"shape": "box", "length": 2}, "2.00 mm across"),
        ({"shape": "volume", "volume": 0.01}, "does not fit in this volume"),
        ({"shape": "drum", "length": 30, "per_cent": 0.5}, "does not fit in a bed"),
        ({"shape": "drum", "length": 30, "per_cent": 101}, "cannot be 101% full"),
        ({"shape": "drum", "length": 30}, "Enter the per cent fill"),
        ({"runs_walled": True}, "Enter the diameter of the runs' cylinder"),
        (AS_IN_BEAKER | {"runs_width": 0.04}, "does not fit in the runs' cylinder"),
        (AS_IN_BEAKER | {"runs_width": 4}, "too small beside the particles"),
    ],
)
def test_an_impossible_vessel_names_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        fill(replace(BEAKER, **changes), 0.58)
