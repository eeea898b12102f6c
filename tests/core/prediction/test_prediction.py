import math
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.granular.packing import SizeClass, Vessel
from core.prediction.columns import predict_table, predicted_columns
from core.prediction.filling import estimate_fill, packing_model
from core.prediction.point import Prediction, point_of, predict_point, settings_of, why_outside
from core.prediction.profile import profile
from core.prediction.surface import map_inputs, surface
from core.tables.dataset import Variable
from core.tables.making import make_table
from tests.core.prediction.beds import BINDER, CENTRE, FRICTION, SIZE, TIME, beds, packing, time

LITRE = Vessel("volume", volume=1000, density=2000)


@pytest.fixture
def models():
    return beds().surrogates


def test_each_curve_moves_one_input_and_holds_the_others(models):
    result = profile(models, CENTRE | {BINDER: 1.0})
    for target, truth, tolerance in zip(result.targets, (packing, time), (0.001, 0.02), strict=True):
        size, friction, binder = target.curves
        assert size.predicted == pytest.approx(truth(size.x, 0.5, 1), abs=tolerance)
        assert friction.predicted == pytest.approx(truth(3, friction.x, 1), abs=tolerance)
        assert binder.predicted == pytest.approx(truth(3, 0.5, np.arange(2)), abs=tolerance)
        assert target.prediction.low < truth(3, 0.5, 1) < target.prediction.high
    assert (size.x[0], size.x[-1], result.outside) == (2, 4, False)


def test_a_curve_marks_where_it_leaves_the_data(models):
    friction = profile(models, CENTRE | {SIZE: 4.0}).targets[0].curves[1]
    assert (friction.outside[0], friction.outside[-1]) == (False, True)
    beyond = profile(models, CENTRE | {SIZE: 6.0})
    assert beyond.outside and beyond.targets[0].curves[0].x[-1] == 6
    assert why_outside(models, beyond.point) == "Outside the data: the runs have d50 from 2 to 4 mm."


def test_the_map_is_of_the_strongest_inputs_unless_others_are_wanted(models):
    assert [each.header for each in map_inputs(models[0], CENTRE)] == [FRICTION, BINDER]
    assert [each.header for each in map_inputs(models[0], CENTRE, ("gone", SIZE))] == [SIZE, FRICTION]


def test_the_surface_follows_the_formula_and_knows_the_empty_corner(models):
    size, friction, binder = models[0].inputs
    mapped = surface(models[0], CENTRE, size, friction)
    assert mapped.predicted == pytest.approx(packing(mapped.x, mapped.y[:, None]), abs=0.001)
    assert (mapped.outside[-1, -1], mapped.outside[20, 20]) == (True, False)
    strips = surface(models[0], CENTRE, binder, size)
    assert strips.predicted[0] == pytest.approx(packing(2, 0.5, np.array([0, 0, 1, 1])), abs=0.001)
    assert strips.settings_at(1.3, 2.71828) == {BINDER: "wet", SIZE: 2.72}


def test_settings_that_no_longer_suit_the_model_become_typical(models):
    typical = point_of(models, {})
    assert point_of(models, {SIZE: "large", BINDER: "gone", "other": 1.0}) == typical
    assert point_of(models, settings_of(models[0].inputs, CENTRE | {BINDER: 1.0})) == CENTRE | {BINDER: 1.0}
    assert not predict_point(models[0], typical).outside


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ((0.58437, 0.5787, 0.5901), ("0.584", "0.579", "0.590")),
        ((4016787, 3951500, 4082073), ("4,020,000", "3,950,000", "4,080,000")),
        ((-0.0001, -1.04, 1.04), ("0.0", "-1.0", "1.0")),
        ((2.5, 2.5, 2.5), ("2.500", "2.500", "2.500")),
    ],
)
def test_a_prediction_shows_the_digits_that_its_interval_supports(numbers, texts):
    assert Prediction(Variable("y", "y"), *numbers, False).texts() == texts


def test_targets_with_one_name_keep_their_units(models):
    twins = [
        replace(model, target=Variable(f"t [{unit}]", "t", unit)) for model, unit in zip(models, "sh", strict=True)
    ]
    columns = predicted_columns(twins, {header: np.array([value]) for header, value in CENTRE.items()})
    assert [name for name in columns if "predicted" in name] == ["t [s] predicted", "t [h] predicted"]


def test_a_row_with_a_gap_is_marked_and_earlier_predictions_are_kept(models):
    table = make_table("new", {SIZE: [3, 3], FRICTION: [0.5, None], BINDER: ["dry"] * 2, "time predicted": [1, 2]})
    predicted = predict_table(models, table)
    assert predicted.columns["outside data"].tolist() == [False, True]
    assert predicted.headers[3] == "earlier time predicted" and len(set(predicted.headers)) == 11
    assert "empty input" in predicted.remarks()[0] and "(2)" in predicted.remarks()[0]


def test_a_vessel_is_filled_with_the_size_that_the_model_is_set_to(models):
    estimate = estimate_fill(packing_model(models[::-1]), CENTRE, replace(LITRE, volume=1e9))
    assert estimate.expected.mass == pytest.approx(2e6 * packing(3, 0.5), rel=0.002)
    assert estimate.expected.particles == pytest.approx(1e12 * packing(3, 0.5) / (4.5 * math.pi), rel=0.002)
    # The noise has a standard deviation of 0.001, and a 90% interval spans 3.29 of those.
    assert estimate.high.mass - estimate.low.mass == pytest.approx(2e6 * 0.00329, rel=0.25)
    assert not estimate.warnings and estimate_fill(models[0], CENTRE | {SIZE: 9.0}, LITRE).warnings


@pytest.mark.parametrize(
    ("place", "target", "fraction"),
    [
        (0, Variable("", "porosity"), 1 - packing(3, 0.5)),
        (0, Variable("", "void ratio"), 1 / (1 + packing(3, 0.5))),
        (0, Variable("", "solids fraction", "m³/m3"), packing(3, 0.5)),
        (1, Variable("", "solids fraction", "%"), time(3, 0.5) / 100),
    ],
)
def test_porosity_void_ratio_and_per_cent_become_a_packing_fraction(models, place, target, fraction):
    found = estimate_fill(packing_model([replace(models[place], target=target)]), CENTRE, LITRE).predicted
    assert found.low < found.value < found.high
    assert found.value == pytest.approx(fraction, abs=0.001)


def test_no_vessel_is_filled_from_another_quantity_or_another_powder(models):
    assert packing_model(models[1:]) is None
    with pytest.raises(InputError, match="no packing fraction"):
        estimate_fill(packing_model(models, TIME), CENTRE, LITRE)
    with pytest.raises(InputError, match="no packing fraction"):
        estimate_fill(replace(models[0], target=Variable("", "packing density", "g/cm³")), CENTRE, LITRE)
    with pytest.raises(InputError, match=r"set to particles of 3\.00 mm"):
        estimate_fill(models[0], CENTRE, replace(LITRE, classes=(SizeClass(0.1, 1),)))
