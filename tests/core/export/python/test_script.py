import importlib.util
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import permutation_importance
from sklearn.pipeline import Pipeline

from core.export.python.pipeline import write_pipeline
from core.export.python.script import script_text
from core.prediction.columns import predicted_columns
from core.tables.cells import category_key
from tests.core.export.models import INPUTS, NEW_ROWS, as_typed, every_model, fitted
from tests.support import full_factorial, make_dataset, quick_surrogate

HEADERS = [variable.header for variable in INPUTS]
ONLY = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name.partition(".")[0] in {absent}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
"""


def loaded_script(folder, *surrogates):
    path = folder / "model.py"
    path.write_text(script_text(surrogates), encoding="utf-8")
    spec = importlib.util.spec_from_file_location("model", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def loaded_pipeline(folder, *surrogates):
    with (folder / "model.joblib").open("wb") as file:
        write_pipeline(surrogates, file)
    return joblib.load(folder / "model.joblib")


def test_the_script_follows_varying_noise_and_an_unknown_curvature(tmp_path):
    random = np.random.default_rng(0)
    scattered, design = random.random((150, 3)), np.vstack([full_factorial(*[[0, 1]] * 3), np.full((4, 3), 0.5)])
    asked = random.uniform(-0.5, 1.5, (30, 3))
    for x, part in ((scattered, "scatter"), (design, "curvature")):
        y = x[:, 1] + x[:, 2] ** 2 + x[:, 0] ** 2 * random.normal(size=len(x))
        surrogate = quick_surrogate(make_dataset(x, y), "Polynomial")
        assert getattr(surrogate.intervals, part)
        *ends, _ = loaded_script(tmp_path, surrogate).predict_table(asked).values()
        np.testing.assert_allclose(ends, surrogate.interval(asked), atol=1e-12)


@pytest.mark.parametrize(("model", "preparation"), every_model())
def test_script_and_pipeline_match_the_application(model, preparation, tmp_path):
    surrogate = fitted(model, preparation)
    columns = predicted_columns([surrogate], dict(zip(HEADERS, NEW_ROWS.T, strict=True)))
    expected = list(columns.values())
    assert expected[-1].any() and not expected[-1].all()
    script, pipeline = loaded_script(tmp_path, surrogate), loaded_pipeline(tmp_path, surrogate)
    frame = pd.DataFrame(as_typed(NEW_ROWS), columns=HEADERS).iloc[:, ::-1]
    for table in (script.predict_table(as_typed(NEW_ROWS)), pipeline.predict(frame, intervals=True)):
        assert list(table) == list(columns)
        np.testing.assert_allclose(list(table.values()), expected, rtol=1e-9)
    for predicted in (script.predict(frame), pipeline.predict(frame)):
        np.testing.assert_allclose(predicted, expected[0], rtol=1e-9)


def test_rows_are_taken_in_any_usual_shape(tmp_path):
    first, second = fitted("Gaussian process"), fitted("Ridge")
    script = loaded_script(tmp_path, first, second)
    x = np.array([[0.5, 800, 4]])
    expected = np.column_stack([first.predict(x), second.predict(x)])
    row = dict(zip(HEADERS, [0.5, 800, "2"], strict=True))
    by_name = {"note": "x", 'A"B': 2.0, INPUTS[1].name: "800", "=1+1": 0.5}
    for rows in ([row], row, [by_name], pd.Series(row), pd.DataFrame([row]), [0.5, 800, 2], np.array([[0.5, 800, 2]])):
        np.testing.assert_allclose(script.predict(rows), expected)
    np.testing.assert_allclose(script.predict(pd.DataFrame([[0.5, 800, 2]])), expected)
    assert script.predict([]).shape == (0, 2) and not len(script.predict_table([])["outside data"])
    assert script.INPUTS == HEADERS


def test_a_category_may_be_spelt_in_any_way_that_the_table_may(tmp_path):
    script, category = loaded_script(tmp_path, fitted("Ridge")), INPUTS[2].categories[0]
    spellings = [category, f" {category.upper()}", f"{category}.", f"{category};"]
    assert len(set(map(category_key, spellings))) == 1
    expected = fitted("Ridge").predict(np.array([[0.5, 800, 0]]))
    np.testing.assert_allclose(script.predict([[0.5, 800, text] for text in spellings]), expected[0])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[0.5, 800, "wood"]], "no category 'wood'"),
        ([["1,5", 800, "2"]], "needs a number"),
        ([[0.5, 800]], "a value for each"),
        (pd.DataFrame([[0.5, 800, "2", 0.7]], columns=[*HEADERS, "=1+1"]), "more than one column"),
        ([{"=1+1": 0.5, f"{INPUTS[1].name} [mm]": 0.8, 'a"b': "2"}], "no column"),
    ],
)
def test_bad_rows_are_named(rows, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        loaded_script(tmp_path, fitted("Ridge")).predict(rows)


@pytest.mark.parametrize(
    ("absent", "loading"),
    [
        ({"core", "app", "scipy", "sklearn", "pandas"}, "sys.path.insert(0, '.'); import model"),
        ({"core", "app", "xgboost", "lightgbm"}, "import joblib; model = joblib.load('model.joblib')"),
    ],
)
def test_exports_run_without_grainfit(absent, loading, tmp_path):
    surrogate = fitted("Blend")
    loaded_script(tmp_path, surrogate)
    loaded_pipeline(tmp_path, surrogate)
    program = f"{ONLY.format(absent=absent)}{loading}; print(*model.predict({as_typed(NEW_ROWS)!r}))"
    run = subprocess.run(
        [sys.executable, "-I", "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    np.testing.assert_allclose(np.array(run.stdout.split(), float), surrogate.predict(NEW_ROWS), rtol=1e-9)


def test_the_pipeline_behaves_as_scikit_learns_own(tmp_path):
    surrogate, rows = fitted("Ridge"), as_typed(NEW_ROWS)
    pipeline = loaded_pipeline(tmp_path, surrogate)
    assert type(pipeline) is Pipeline and list(pipeline.feature_names_in_) == HEADERS
    for copy in (pipeline, clone(pipeline), pickle.loads(pickle.dumps(pipeline))):
        assert copy.score(rows, surrogate.predict(NEW_ROWS)) == pytest.approx(1)
    with pytest.raises(TypeError, match="already fitted"):
        pipeline.fit(rows, np.zeros(len(rows)))


def test_scikit_learns_tools_take_the_pipeline(tmp_path):
    surrogate, frame = fitted("Ridge"), pd.DataFrame(as_typed(NEW_ROWS), columns=HEADERS).convert_dtypes()
    pipeline, expected = loaded_pipeline(tmp_path, surrogate), surrogate.predict(NEW_ROWS)
    assert pipeline.get_params()["model"].models_ == {surrogate.target.header: "Ridge"}
    assert list(pipeline[:-1].get_feature_names_out()) == HEADERS
    framed = pickle.loads(pickle.dumps(clone(pipeline).set_output(transform="pandas")))
    pd.testing.assert_frame_equal(framed[:-1].transform(frame), pd.DataFrame(NEW_ROWS, columns=HEADERS))
    for model in (framed, FrozenEstimator(pipeline).fit(frame, expected)):
        np.testing.assert_allclose(model.predict(frame), expected)
    importance = permutation_importance(pipeline, frame.assign(other=range(len(frame))), expected, random_state=0)
    assert importance.importances_mean[0] > 0.1 and importance.importances_mean[-1] == 0


@pytest.mark.parametrize("rows", [np.zeros((2, 4)), np.zeros(3), pd.DataFrame(NEW_ROWS, columns=HEADERS[::-1])])
def test_the_last_step_alone_refuses_other_columns(rows, tmp_path):
    with pytest.raises(ValueError, match="needs the columns"):
        loaded_pipeline(tmp_path, fitted("Ridge"))[-1].predict(rows)
