import runpy
from dataclasses import replace

import numpy as np
import pytest

from core.curves.bands import Points, fit_band
from core.curves.curve import Curve
from core.curves.fitting import fit_emulator
from core.curves.grid import Grid
from core.curves.predicting import predict_curve, predict_rows
from core.curves.runs import CurveRuns
from core.curves.scoring import fit_curves
from core.curves.verdict import judge_curve
from core.errors import InputError
from core.export.formats import export_models
from core.study.file import open_study, save_study
from core.study.modelling_steps import model_curves
from core.study.study import Study
from core.tables.cleaning.outliers import exclude
from core.tables.dataset import Variable
from core.tables.making import make_table
from core.workers.tasks import Runner
from tests.core.curves.fitted import curve_alone, with_a_number
from tests.core.curves.tables import HEADERS, there_and_back, with_unloading

PATH = there_and_back(0)
NEW = {"friction": np.repeat([0.3, 0.6], 21), "load [kPa]": np.repeat([90.0, 150], 21), "strain [%]": np.tile(PATH, 2)}
TRUTH = np.r_[with_unloading(0.3, 90, PATH), with_unloading(0.6, 150, PATH)]


def runs_of(x, along, values):
    rows, inputs = np.arange(len(x)), tuple(Variable(name, name) for name in "abc"[: x.shape[1]])
    curves, y = tuple(Curve(along, y) for y in values), Variable("y", "y")
    return CurveRuns(inputs=inputs, target=y, along=y, x=x, rows=rows, curves=curves, groups=rows)


def test_new_runs_are_predicted_on_the_way_out_and_back():
    predicted = predict_rows(*with_a_number().require_models(), make_table("new", NEW)).columns
    assert predicted["stress predicted"] == pytest.approx(TRUTH, abs=3)
    assert predicted["peak stress predicted"][0] == pytest.approx(TRUTH[:21].max(), rel=0.03)
    assert not predicted["outside data"].any()
    assert judge_curve(with_a_number().curves[0]).grade == "good"


def test_x_beyond_the_runs_is_outside_the_data():
    rows = {"friction": [0.4] * 3, "load [kPa]": [120] * 3, "strain [%]": [1, 5, 9]}
    assert predict_rows((), curve_alone().curves, make_table("", rows)).columns["outside data"].tolist() == [0, 0, 1]


def test_rows_without_x_get_the_numbers_or_else_whole_curves():
    rows = make_table("", {"friction": [0.3], "load [kPa]": [90]})
    both = predict_rows(*with_a_number().require_models(), rows)
    assert both.table.row_count == 1 and "add a column 'strain [%]'" in both.remarks()[0]
    whole = predict_rows(*curve_alone().require_models(), rows)
    path = whole.table.column("strain [%]").numbers
    assert whole.columns["stress predicted"] == pytest.approx(with_unloading(0.3, 90, path), abs=3) and len(path) > 20


def test_the_script_predicts_as_grainfit_does_and_other_exports_say_what_they_lack(tmp_path):
    assert export_models(with_a_number(), tmp_path / "m.py") == ()
    script, own = (
        runpy.run_path(tmp_path / "m.py"),
        predict_rows(*with_a_number().require_models(), make_table("", NEW)),
    )
    table = script["predict_table"](NEW)
    assert list(table) == list(own.columns) and all(np.allclose(table[name], own.columns[name]) for name in table)
    assert script["INPUTS"] == HEADERS[1:4] and script["predict"](NEW).shape == (42, 2)
    assert script["predict"]([[0.3, 90]]) == pytest.approx(own.columns["peak stress predicted"][:1])
    assert "only the numbers" in export_models(with_a_number(), tmp_path / "m.xlsx")[-1]
    with pytest.raises(InputError, match="Only a Python script"):
        export_models(curve_alone(), tmp_path / "m.joblib")
    with pytest.raises(InputError, match="needs a number for each run"):
        curve_alone().require_surrogates()


def test_a_saved_model_is_current_until_its_runs_change(tmp_path):
    save_study(Study.of(modelling=curve_alone()), tmp_path / "s.grainfit")
    modelling, point = open_study(tmp_path / "s.grainfit").modelling, {"friction": 0.3, "load [kPa]": 90}
    before, after = (np.hstack(predict_curve(each.curves[0], point).legs) for each in (curve_alone(), modelling))
    assert np.array_equal(before, after)
    (curve,) = modelling.table.curves
    assert replace(modelling, table=replace(modelling.table, curves=(replace(curve, y=curve.y + 1),))).out_of_date
    assert replace(modelling, choices=exclude(modelling.choices, [0], "")).out_of_date


def test_a_shape_that_all_runs_share_earns_no_score():
    random, along = np.random.default_rng(0), np.linspace(0, 1, 12)
    result = fit_curves(runs_of(random.random((8, 1)), along, 100 * along + random.normal(size=(8, 1))), Runner())
    assert judge_curve(result).grade == "poor" and "Do not use" in judge_curve(result).accuracy


def test_a_moving_front_is_predicted_between_the_runs():
    along, x = np.linspace(0, 1, 80), np.linspace(0.2, 0.8, 7)[:, None]
    values = np.tanh((along - x) / 0.02) + 1
    emulator = fit_emulator(runs_of(x, along, values), Grid(along), values, np.arange(7), 0)
    # The mean of its two neighbours is off by 0.9.
    assert emulator(np.array([[0.45]]))[0] == pytest.approx(np.tanh((along - 0.45) / 0.02) + 1, abs=0.3)


def test_the_band_follows_the_errors_along_the_curve():
    along, spread = np.linspace(0, 1, 30), np.linspace(0.2, 2, 30)
    errors = np.random.default_rng(0).normal(size=(300, 30)) * spread
    points = Points(np.repeat(np.arange(300), 30), np.tile(np.arange(30.0), 300), errors.ravel())
    floor, _ = fit_band(Grid(along), points, np.zeros((300, 30)), np.ones((300, 1)))
    assert np.sqrt(floor[3:]) == pytest.approx(1.645 * spread[3:], rel=0.2)


@pytest.mark.parametrize(("runs", "words"), [(4, "at least 5"), (6, "same curve in every run")])
def test_what_cannot_be_modelled_is_refused(runs, words):
    with pytest.raises(InputError, match=words):
        fit_curves(runs_of(np.arange(runs)[:, None] * 1.0, np.arange(5.0), np.ones((runs, 5))), Runner())


def test_a_curve_that_cannot_be_fitted_is_named_and_costs_no_other_model():
    both = with_a_number()
    flat = replace(both.table.curves[0], target=Variable("flat", "flat"), y=both.table.curves[0].x ** 2)
    choices = replace(both.choices, curves={"flat": True})
    modelling, told = replace(both, table=replace(both.table, curves=(flat,)), choices=choices), []
    with pytest.raises(InputError, match="'flat' is the same curve"):
        model_curves(modelling, Runner())
    assert model_curves(modelling, Runner(), told.append).results is both.results and len(told) == 1
