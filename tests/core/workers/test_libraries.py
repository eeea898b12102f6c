"""A library that does not load, played by a package of its name that comes first on the path."""

import importlib
import json
import time

import pytest

from app.cli.dispatch import dispatch
from core.workers.pool import Pool
from core.workers.tasks import Task

BROKEN = {
    "xgboost": "class XGBoostError(ValueError): ...\n"
    "raise XGBoostError('\\nXGBoost Library could not be loaded.\\nLikely causes:\\n\\nError: no vcomp140.dll\\n')",
    "lightgbm": "raise FileNotFoundError(\"Could not find module 'lib_lightgbm.dll' (or one of its dependencies).\")",
    "pyoperon": "raise ImportError('DLL load failed while importing pyoperon')",
}


def test_only_its_own_models_are_absent_with_the_true_cause(tmp_path, monkeypatch, faults, capsys):
    for name, source in BROKEN.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    models = ["Ridge", "XGBoost", "LightGBM", "Formula (simple)"]
    assert dispatch(["fit", str(faults / "clean40.csv"), "--effort", "quick", "--json", "--models", *models]) == 0
    (target,) = json.loads(capsys.readouterr().out)["targets"]
    reasons = {each["model"]: each["reason"] for each in target["absent"]}
    assert [entry["model"] for entry in target["leaderboard"]] == ["Ridge"]
    assert "xgboost could not be loaded" in reasons["XGBoost"] and "vcomp140.dll" in reasons["XGBoost"]
    assert "lightgbm could not be loaded" in reasons["LightGBM"] and "lib_lightgbm.dll" in reasons["LightGBM"]
    assert "pyoperon could not be loaded: DLL load failed" in reasons["Formula (simple)"]


@pytest.mark.parametrize("ending", ["raise OSError('no DLL')", "raise ValueError('no DLL')", "os._exit(3)"])
def test_a_task_that_arrives_while_a_library_fails_to_load_is_done(tmp_path, monkeypatch, ending):
    marks = tmp_path / "marks"
    marks.mkdir()
    source = f"import os, time\nopen(os.path.join({str(marks)!r}, str(os.getpid())), 'w')\ntime.sleep(0.5)\n{ending}"
    (tmp_path / "unloadable.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with Pool(2, ["unloadable"]) as pool:
        pool.warm_up()
        while len(list(marks.iterdir())) < 2:
            time.sleep(0.01)
        assert pool.runner().call(abs, -3) == 3


def test_a_library_that_is_not_installed_is_named():
    with Pool(1, ()) as pool:
        (outcome,) = pool.runner().run([Task(importlib.import_module, ("not_installed.sklearn",))])
    assert outcome.reason.startswith("The library not_installed could not be loaded: No module named")
