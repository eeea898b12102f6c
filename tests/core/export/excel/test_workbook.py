import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from app.cli.dispatch import dispatch
from core.benchmark.settings import BenchmarkSettings
from core.errors import InputError
from core.export.excel import working_cells
from core.export.excel.stand_ins import with_formulae
from core.export.formats import export_models
from core.study.file import save_study
from core.study.modelling import Modelling
from core.study.modelling_steps import run_steps
from core.study.study import Study
from core.tables.choices import Exclusion
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner

RANDOM = np.random.default_rng(0)
A, B = RANDOM.random((2, 40))
CELLS = {
    "note": ["=2+2"] * 40,
    "=1+1": A,
    "<b>": [*B[:-1], "broken"],
    'a"b': 3 * A + B,
    "step [mm]": 5.0 * (A > 0.5) + B / 99,
}


@pytest.fixture(scope="module")
def modelling():
    table = make_table("runs", CELLS)
    choices = guess_choices(table, targets=['a"b', "step"], inputs=["=1+1", "<b>"])
    choices = replace(choices, exclusions=(Exclusion((3,), "spilt"),))
    settings = BenchmarkSettings(("Ridge", "Decision tree"), folds=3, repeats=1, effort="quick")
    return run_steps(Modelling(table, choices, settings, {'a"b': "Ridge", "step [mm]": "Decision tree"}), Runner())


def test_the_formulae_option_replaces_only_the_models_that_have_none(modelling, tmp_path):
    found = with_formulae(modelling, Runner())
    assert [each.model for each in found.surrogates] == ["Ridge", "Ridge"]
    assert found.surrogates[0] is modelling.surrogates[0] and export_models(found, tmp_path / "a.xlsx") == ()
    trees = replace(modelling, settings=replace(modelling.settings, models=("Decision tree",)))
    with pytest.raises(InputError, match="on the leaderboard has Excel formulae"):
        with_formulae(run_steps(trees, Runner()), Runner())


def test_results_with_formulae_for_the_model_that_has_them(modelling, tmp_path, capsys):
    save_study(Study.of(modelling=modelling), tmp_path / "study.grainfit")
    assert dispatch(["export", str(tmp_path / "study.grainfit"), "--out", str(tmp_path / "out.xlsx"), "--json"]) == 0
    (warning,) = json.loads(capsys.readouterr().out)["warnings"]
    assert "'step [mm]' (Decision tree) has no Excel formulae, because it uses decision trees" in warning
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert ("No formulae", warning) in book["Summary"].values
    assert not [c for s in book if s.title != "Predict" for row in s.iter_rows() for c in row if c.data_type == "f"]
    assert next(book["Predict"].values)[:4] == ("=1+1", "<b>", 'a"b predicted', "note")
    best = modelling.result('a"b').benchmark.entries[0]
    assert list(book["Leaderboard"].values)[1][1:3] == (best.model, pytest.approx(best.score.r2))
    runs = {header: cells for header, *cells in book["Runs"].iter_cols(values_only=True)}
    assert list(runs)[:5] == list(CELLS) and runs["note"][0] == "=2+2" and runs["excluded"][3] == "spilt"
    x = np.column_stack([A, [*B[:-1], np.nan]])
    for surrogate in modelling.surrogates:
        written = [runs[f"{surrogate.target.name} {end}"] for end in ("predicted", "low", "high")]
        np.testing.assert_allclose(written, surrogate.interval(x), atol=1e-12)
    stored = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)["Predict"]["C2"].value
    assert stored == pytest.approx(runs['a"b predicted'][0])


def test_models_that_fit_a_sheet_only_one_at_a_time_do_not_stop_the_export(modelling, tmp_path, monkeypatch):
    both = with_formulae(modelling, Runner())
    export_models(modelling, tmp_path / "one.xlsx")
    monkeypatch.setattr(
        working_cells, "MOST_COLUMNS", openpyxl.load_workbook(tmp_path / "one.xlsx")["Predict"].max_column
    )
    (note,) = export_models(both, tmp_path / "two.xlsx")
    assert "'step [mm]' do not fit beside the others" in note
    assert next(openpyxl.load_workbook(tmp_path / "two.xlsx")["Predict"].values)[2:4] == ('a"b predicted', "note")


def test_a_refused_export_leaves_the_file_alone(modelling, tmp_path):
    path = tmp_path / "runs.xlsx"
    path.write_text("the user's")
    stale = replace(modelling, settings=replace(modelling.settings, seed=1))
    source = replace(modelling.table.sources[0], path=str(path))
    from_there = replace(modelling, table=replace(modelling.table, sources=(source,)))
    for study, target, cause in (
        (stale, path, "out of date"),
        (from_there, path, "holds the study's data"),
        (modelling, tmp_path / "model.onnx", r"\.joblib"),
        (modelling, tmp_path / "absent" / "model.py", "folder does not exist"),
    ):
        with pytest.raises(InputError, match=cause):
            export_models(study, target)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("runs.xlsx", "the user's")]
