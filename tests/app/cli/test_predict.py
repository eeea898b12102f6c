import csv
import json
from dataclasses import replace

import pytest

from app.cli.dispatch import dispatch
from core.study.experiment import Experiment
from core.study.file import save_study
from core.study.study import Study
from core.tables.reading.files import file_sources
from tests.app.screening.trials import fitted, write_trials
from tests.core.prediction.beds import beds, packing, time

ROWS = "batch;<b>μ</b>;=binder;D50 (mm)\n007;0,5; Wet;3\n=1+1;0,2;dry;9\n"


def written(path):
    """In whichever notation the rows came."""
    text = path.read_text(encoding="utf-8-sig")
    delimiter = ";" if ";" in text else ","
    return list(csv.DictReader(text.replace(",", "." if delimiter == ";" else ",").splitlines(), delimiter=delimiter))


@pytest.fixture
def predict(tmp_path, capsys):
    def predict(text, *words, study=None, out="out.csv", status=0):
        paths = [tmp_path / name for name in ("beds.grainfit", "rows.csv", out)]
        save_study(study or Study.of(modelling=beds()), paths[0])
        paths[1].write_text(text, encoding="utf-8")
        assert dispatch(["predict", *map(str, paths[:2]), "--out", str(paths[2]), "--json", *words]) == status
        printed = capsys.readouterr()
        if status:
            return printed.err
        return json.loads(printed.out), written(paths[2])

    return predict


def test_columns_are_matched_by_name_and_the_users_own_are_kept(predict):
    data, (inside, outside) = predict(ROWS)
    targets = [f"{name} {end}" for name in ("packing fraction", "time") for end in ("predicted", "low", "high")]
    assert list(inside) == ["batch", "<b>μ</b>", "'=binder", "D50 (mm)", *targets, "outside data"]
    assert (inside["batch"], outside["batch"]) == ("007", "'=1+1")
    assert float(inside["packing fraction predicted"]) == pytest.approx(packing(3, 0.5, 1), abs=0.001)
    assert float(inside["time low"]) < time(3, 0.5, 1) < float(inside["time high"])
    assert (inside["outside data"], outside["outside data"]) == ("False", "True")
    assert (data["rows"], data["outside_data"]) == (2, 1) and "1 row (2)" in data["warnings"][0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("D50 (mm)", "size", "no column 'd50 [mm]'"), ("(mm)", "(µm)", "is in µm"), ("dry", "oil", "not seen 'oil'")],
)
def test_a_missing_column_another_unit_and_an_unseen_category_are_named(predict, tmp_path, old, new, cause):
    assert cause in predict(ROWS.replace(old, new), status=2)
    assert not (tmp_path / "out.csv").exists()


def test_a_table_is_chosen_by_its_name_or_by_its_columns(predict, tmp_path):
    trials = fitted(write_trials(tmp_path / "trials.csv"))
    study = Study.of(modelling=trials).with_experiment("Beds", Experiment(modelling=beds()))
    assert predict(ROWS, study=study)[1] == predict(ROWS, "--workspace", "beds", study=study)[1] == predict(ROWS)[1]
    assert "no column" in predict(ROWS, "--workspace", "surrogate", study=study, status=2)
    assert "no table named 'screening'" in predict(ROWS, "--workspace", "screening", status=2)


def test_models_that_are_out_of_date_are_refused_and_not_replaced_by_others(predict):
    changed = replace(beds(), settings=replace(beds().settings, seed=1))
    assert "out of date" in predict(
        ROWS, study=Study.of(modelling=changed).with_experiment("screening", Experiment(modelling=beds())), status=2
    )


def test_appended_rows_and_the_studys_data_are_not_overwritten(predict, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text(ROWS, encoding="utf-8")
    from_file = replace(beds(), table=replace(beds().table, sources=tuple(file_sources([data]))))
    assert "would replace" in predict(ROWS, study=Study.of(modelling=from_file), out="data.csv", status=2)
    assert "would replace" in predict(ROWS, "--append", str(data), out="data.csv", status=2)
    assert data.read_text(encoding="utf-8") == ROWS


def test_the_rows_are_not_overwritten(predict, tmp_path):
    assert "would replace" in predict(ROWS, out="rows.csv", status=2)
    assert (tmp_path / "rows.csv").read_text(encoding="utf-8") == ROWS
