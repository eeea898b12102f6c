import json
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from app.cli import fit
from app.cli.dispatch import dispatch
from app.surrogate.workspace import EVALUATE
from core.study import modelling_steps
from core.study.file import open_study
from core.study.study import Study
from core.tables.roles.guessing import settle as settle_roles
from core.workers.pool import Pool
from core.workers.tasks import Runner
from tests.app.surrogate.runs import ANGLE, FEW, modelling_of, write_runs

ROOT = Path(__file__).parents[3]
ROLES = ("--target", "angle", "--inputs", "1", "2", "3")


@pytest.fixture
def source(tmp_path):
    return write_runs(tmp_path / "runs.csv")


@pytest.fixture
def run_fit(capsys, monkeypatch):
    """In this process, which saves starting the workers."""
    monkeypatch.setattr(fit, "workers", lambda: nullcontext(Runner()))

    def run_fit(*words, status=0, as_json=True):
        assert dispatch(["fit", *map(str, words), *["--json"] * as_json]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if as_json else printed.out

    return run_fit


def numbers(modelling):
    evaluation = modelling.evaluation(ANGLE)
    scores = [
        (entry.model, entry.score, entry.spread, entry.tied) for entry in modelling.result(ANGLE).benchmark.entries
    ]
    arrays = (evaluation.shapley.values, evaluation.sobol.total, evaluation.learning.rmse)
    predicted = modelling.surrogates[0].interval(modelling.dataset(ANGLE).x)
    return scores, evaluation.final.test, [array.tolist() for array in (*arrays, *predicted)]


def test_the_window_and_the_command_agree_on_one_core_or_two(source, tmp_path, window, session, settle):
    models = ("Polynomial", "Extra trees", "XGBoost", "Blend")
    words = [
        *ROLES,
        "--models",
        *models,
        "--seed",
        "3",
        "--effort",
        "quick",
        "--folds",
        "3",
        "--repeats",
        "1",
        "--json",
    ]
    files = ["--out", tmp_path / "runs.grainfit", "--report", tmp_path / "runs.pdf"]
    done = subprocess.run([sys.executable, ROOT / "main.py", "fit", source, *words, *files], capture_output=True)
    assert done.returncode == 0, done.stderr
    (printed,) = json.loads(done.stdout)["targets"]
    assert printed["verdict"] in " ".join(PdfReader(tmp_path / "runs.pdf").pages[0].extract_text().split())

    modelling = modelling_of(source, models=models, seed=3, effort="quick", folds=3)
    session.load(Study.of(modelling=modelling))
    window.show_workspace("surrogate").go_to(EVALUATE)
    settle()
    with Pool(1, warm_modules=()) as one_core:
        alone = modelling_steps.run_steps(modelling, one_core.runner())
    assert (
        numbers(session.study.modelling) == numbers(open_study(tmp_path / "runs.grainfit").modelling) == numbers(alone)
    )
    assert printed["test"]["rmse"] == alone.evaluation(ANGLE).final.test.rmse


def test_the_keys_that_scripts_rely_on(run_fit, source, monkeypatch):
    monkeypatch.setattr(modelling_steps, "explain", None)
    (target,) = run_fit(source, *ROLES, "--models", *FEW)["targets"]
    assert (target["name"], target["chosen"]) == ("angle", "Polynomial")
    assert set(target["test"]) == {"r2", "mae", "rmse"}
    assert {"model", "r2", "mae", "rmse", "train_seconds", "predict_seconds"} <= set(target["leaderboard"][0])
    errors = [entry["rmse"] for entry in target["leaderboard"]]
    assert len(errors) == 3 and errors == sorted(errors)


def test_a_small_table_has_no_test_score_and_says_so(run_fit, tmp_path):
    words = (write_runs(tmp_path / "few.csv", 20), *ROLES, "--models", *FEW)
    assert run_fit(*words)["targets"][0]["test"] is None
    text = run_fit(*words, as_json=False)
    assert "too few independent runs" in text and "<b>speed</b>" in text and "Recommended" in text


def test_options_reach_the_study(run_fit, source, tmp_path):
    options = ("--use", "ridge", "--log", "angle", "3", "--scaling", "robust", "--pca", "0.99", "--test-share", "0.3")
    (target,) = run_fit(source, *ROLES, "--models", "polynomial", *options, "--out", tmp_path / "a.grainfit")["targets"]
    assert (target["chosen"], target["recommended"], target["test_rows"]) == ("Ridge", "Polynomial", 24)
    assert target["importance"][0]["name"] == "friction"
    modelling = open_study(tmp_path / "a.grainfit").modelling
    steps = modelling.settings.preprocessing
    assert (steps.log_target, modelling.choices.logs, steps.scaling, steps.pca_variance) == (
        True,
        {"粒径 [µm]": True},
        "robust",
        0.99,
    )


def test_a_study_is_rerun_on_its_grown_source(run_fit, source, tmp_path):
    study = tmp_path / "a.grainfit"
    run_fit(source, *ROLES, "--models", *FEW, "--seed", "5", "--exclude-rows", "3", "--out", study)
    write_runs(source, 100)
    again = run_fit(study, "--out", study)
    assert (again["seed"], again["targets"][0]["rows"], len(again["targets"][0]["leaderboard"])) == (5, 99, 3)
    assert "With them restored" in again["targets"][0]["cautions"][0]
    assert open_study(study).modelling.table.row_count == 100
    assert "Leave out --seed" in run_fit(study, "--seed", "1", status=2)


def rows(count, target):
    x = np.random.default_rng(0).uniform(size=(count, 2)).round(3)
    return "a,b,y\n" + "".join(f"{a},{b},{target(index, a + b)}\n" for index, (a, b) in enumerate(x))


BAD_TABLES = {
    "empty": ("", "is empty"),
    "header only": ("a,b,y\n", "no rows"),
    "single row": (rows(1, lambda _, y: y), "1 (usable )?row|one row|single row"),
    "text target": (rows(20, lambda index, _: ("flows", "jams")[index % 2]), "'y'.*(text|not numbers|categor)"),
    "constant target": (rows(20, lambda *_: 0.6), "'y'.*(same|constant)"),
    "too few rows": (rows(4, lambda _, y: y * y), "Too few rows.*5 folds"),
}


@pytest.mark.parametrize("case", BAD_TABLES)
def test_a_bad_table_is_named_by_the_command_and_in_the_window(case, run_fit, tmp_path, window, click, settle):
    content, cause = BAD_TABLES[case]
    (path := tmp_path / "bad.csv").write_text(content)
    assert re.search(cause, run_fit(path, "--target", "y", status=2))

    window.open_paths([path])
    workspace = window.show_workspace("surrogate")
    settle()
    modelling = workspace.session.modelling
    if modelling.table:
        workspace.session.edit_modelling(
            "Choose", choices=settle_roles(modelling.choices, {"a": "input", "b": "input", "y": "target"})
        )
    while workspace.next_button.isEnabled():
        click(workspace.next_button)
        settle()
    messages = workspace.current_page.messages
    assert re.search(cause, " ".join(map(messages.text, messages.shown)))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--models", "magic"), "no model called 'magic'"),
        (("--out", "runs.csv"), "End the name in .grainfit"),
        (("--report", "nowhere/runs.pdf"), "no folder nowhere"),
        (("--folds", "1"), "at least 2 folds"),
        (("--pca", "95"), "such as 0.95"),
        (("--keep-features", "0"), "at least 1"),
        (("--log", "mass"), "neither an input nor a target"),
    ],
)
def test_bad_options(run_fit, source, words, cause):
    assert cause in run_fit(source, *ROLES, *words, status=2)


def test_another_response_is_no_input(run_fit):
    table = ROOT / "resources/examples/screening/screening.csv"
    (target,) = run_fit(table, "--target", "efficiency", "--models", "ridge")["targets"]
    assert len(target["inputs"]) == 7 and "time" not in target["inputs"]
