import pytest

from core.calibration.measured_curves import SimulatedResult, curves_in
from core.calibration.question import Measurement
from core.errors import InputError
from core.tables.dataset import Variable
from core.tables.reading.files import pasted_source

STRAIN = Variable("strain [%]", "strain", "%")
STRESS = SimulatedResult(Variable("stress [kPa]", "stress", "kPa"), STRAIN, "v_q")
VOLUME = SimulatedResult(Variable("volume", "volume"), STRAIN)
LOAD = "load [kPa]"


def read(*texts, chosen=0, **conditions):
    at = {LOAD: conditions["load"]} if conditions else {}
    lines = [(Measurement(test="t", response=r.variable.header, conditions=at), r) for r in (STRESS, VOLUME)]
    sources = [pasted_source(text.replace(" | ", "\n")) for text in texts]
    return curves_in(sources, lines, None if chosen is None else lines[chosen][0])


def points(measurement):
    return [(curve.x.tolist(), curve.y.tolist()) for curve in measurement.curves]


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("strain,stress | 1,10 | 2,15 | 3,17", None),
        ("time,Stress (KPA),STRAIN | 5,10,1 | 6,15,2 | 7,17,3", None),
        ("eps;v_q | 1,0;10,0 | 2,0;15,0 | 2,5; | 3,0;17,0", None),
        ("x,y,sd | 1,10,0.5 | 2,15,0.6 | 3,17,0.7", [0.5, 0.6, 0.7]),
        ("1,10,0.5 | 2,15,0.6 | 3,17,0.7", [0.5, 0.6, 0.7]),
        ("Specimen,strain,stress,Std_dev | A,1,10,1 | ,2,15,2 | ,3,17,3", [1, 2, 3]),
    ],
)
def test_columns_are_found_by_name_or_else_by_place(text, errors):
    (found,) = read(text)
    assert found.response == "stress [kPa]" and points(found) == [([1, 2, 3], [10, 15, 17])]
    assert errors == (None if found.point_errors is None else found.point_errors.tolist())


def test_a_table_gives_every_curve_that_it_names_and_each_its_own_error():
    stress, volume = read("strain,stress,volume,sd | 1,10,-1,0.1 | 2,15,-2,0.2", chosen=None)
    assert points(volume) == [([1, 2], [-1, -2])] and volume.point_errors.tolist() == [0.1, 0.2]
    assert stress.point_errors is None
    assert [each.response for each in read("strain,volume | 1,-1 | 2,-2")] == ["volume"]


@pytest.mark.parametrize(
    "texts",
    [
        ["x,y | 0,1 | 1,2 | 2,3", "x,y | 0,4 | 1,5 | 2,6"],
        ["x,y | 0,1 | 1,2 | 2,3 | 0,4 | 1,5 | 2,6"],
        ["Sample no,x,y | 1,0,1 | 2,0,4 | 1,1,2 | 2,1,5 | 1,2,3 | 2,2,6"],
        ["strain,stress 1,stress 2 | 0,1,4 | 1,2,5 | 2,3,6"],
    ],
)
def test_repeats_come_as_files_one_under_another_by_label_or_side_by_side(texts):
    assert points(*read(*texts)) == [([0, 1, 2], [1, 2, 3]), ([0, 1, 2], [4, 5, 6])]


def test_unloading_is_one_curve():
    assert len(read("x,y | 0,0 | 1,2 | 2,3 | 3,4 | 2,2 | 1,1 | 0,0 | 1,2 | 2,3")[0].curves) == 1


def test_a_column_of_loads_gives_a_measurement_for_each():
    low, high = read("load,strain,stress | 50,1,10 | ,2,15 | 100,1,20 | ,2,30", load="")
    assert (low.conditions, points(high)) == ({LOAD: 50}, [([1, 2], [20, 30])])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("strain,stress [MPa] | 1,1 | 2,2", "is in MPa"),
        ("a,b,c | 1,1,4 | 2,2,6", "needs columns named 'strain' and 'stress'"),
        ("strain,stress | 1,1 | 2,2 | 3,2.5.1 | 4,3 | 5,4", "'2.5.1' in row 3"),
        ("strain,stress | 1,1", "two points"),
        ("x,y,sd | 1,1,1 | 2,2,-1", "not below 0 in row 2"),
    ],
)
def test_what_cannot_be_told_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_one_unnamed_curve_never_stands_for_two_results():
    with pytest.raises(InputError, match="Click the line"):
        read("x,y | 1,1 | 2,2", chosen=None)
