"""Proposals on tables with failed runs, recipes and typos."""

import csv
import json
import runpy

import numpy as np
import pytest
from pypdf import PdfReader

from app.cli.dispatch import dispatch
from core.benchmark.settings import BenchmarkSettings
from core.prediction.point import point_of, rebalanced, why_outside
from core.prediction.profile import profile
from core.prediction.surface import surface
from core.study.file import open_study, save_study
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.study.study import Study
from core.tables.reading.files import file_sources
from core.tables.roles.guessing import with_named_roles
from core.tables.table import ReadOptions
from core.tables.updating import load
from core.workers.tasks import Runner
from tests.app.report.chapters import text_of

QUICK = BenchmarkSettings(("Gaussian process",), repeats=1, effort="quick")


@pytest.fixture
def study(faults, tmp_path):
    def study(name, targets=(), inputs=()):
        table, choices = load(file_sources([faults / name]), ReadOptions())
        choices = with_named_roles(table, choices, targets, inputs) if targets else choices
        modelling = run_steps(Modelling(table, choices, QUICK), Runner(), (compare, evaluate))
        save_study(Study.of(modelling=modelling), tmp_path / "s.grainfit")
        return modelling

    return study


@pytest.fixture
def command(tmp_path, capsys):
    def command(name, *words, status=0):
        out = tmp_path / f"{name}.csv"
        assert dispatch([name, str(tmp_path / "s.grainfit"), *words, "--out", str(out), "--json"]) == status
        printed = capsys.readouterr()
        if status:
            return printed.err
        with out.open(newline="", encoding="utf-8-sig") as file:
            return " ".join(json.loads(printed.out)["warnings"]), list(csv.DictReader(file))

    return command


def numbers(rows, *headers):
    return np.array([[float(row[header]) for header in headers] for row in rows])


@pytest.mark.parametrize("name", ["failed_corner.csv", "failed_status.csv"])
def test_proposals_keep_out_of_the_corner_where_runs_failed(study, command, name):
    study(name)
    for words in (["optimise"], ["optimise", "--bold"], ["suggest"], ["suggest", "--improve", "model"]):
        said, rows = command(*words, "--maximise", "capacity")
        speed, angle = numbers(rows, "speed [rpm]", "angle [deg]").T
        assert ((speed - 600) / 600 + (angle - 10) / 20 < 1.45).all()
        assert "Runs failed at high speed and high angle" in said
    inside = ["--bound", "speed=1150:1190", "angle=28:29"]
    assert "Runs failed at" in command("optimise", "--maximise", "capacity", *inside, status=2)


def test_profiles_maps_and_predictions_show_where_runs_fail(study, command, faults, tmp_path):
    (model,) = study("failed_corner.csv").surrogates
    point = point_of([model], {"angle [deg]": 27.0, "speed [rpm]": 1150.0})
    along_speed = profile([model], point).targets[0].curves[0]
    assert along_speed.fails[along_speed.x > 1000].all() and not along_speed.fails[along_speed.x < 750].any()
    assert "may fail" in why_outside([model], point)
    depth = surface(model, point, model.inputs[0], model.inputs[2]).failure_depth
    assert depth[-1, -1] > 0 > max(depth[0, 0], depth[0, -1], depth[-1, 0])
    said, rows = command("predict", str(faults / "failed_corner.csv"))
    assert "may fail too" in said
    assert {row["outside data"] for row in rows if row["capacity [t/h]"] == "failed"} == {"True"}
    assert dispatch(["export", str(tmp_path / "s.grainfit"), "--out", str(tmp_path / "m.py")]) == 0
    exported = runpy.run_path(str(tmp_path / "m.py"))["predict_table"]([[1100, 4, 26], [800, 4, 20]])
    assert list(exported["outside data"]) == [True, False]


def test_matches_and_next_runs_never_repeat_a_jam(study, command):
    modelling = study("heap_jammed.csv")
    jammed = modelling.surrogates[0].failures.x
    for name in ("suggest", "optimise"):
        x = numbers(command(name, "--match", "aor=23.1:1.5", "rho=1240:15")[1], *modelling.choices.inputs)
        assert np.abs(x[:, None, :2] - jammed[:, :2]).max(axis=2).min() > 0.01
        assert not ((x[:, 0] > jammed[:, 0].min() + 0.05) & (x[:, 1] > jammed[:, 1].min() + 0.05)).any()


def test_a_code_in_every_response_is_not_fitted_and_scattered_failures_forbid_nothing(study):
    modelling = study("dakota_failed.dat", ["response_fn_1", "response_fn_2"])
    for result, evaluation in modelling.tested:
        assert len(result.train_values) == 22 and evaluation.final.expected.r2 > 0.9
        assert evaluation.final.surrogate.failures.region is None
        assert evaluation.final.surrogate.chance(np.zeros((1, 3))) == pytest.approx(22 / 30)


@pytest.mark.parametrize(("name", "goal"), [("mixture.csv", "packing fraction"), ("blend.csv", "hardness")])
def test_every_proposal_of_a_recipe_adds_up(study, command, name, goal):
    modelling = study(name, [goal], ["1", "2", "3"] if name == "mixture.csv" else ["2", "3", "4", "5"])
    parts, surrogates = modelling.choices.inputs[:3], modelling.surrogates
    for words in (
        ["optimise"],
        ["optimise", "--step", f"{parts[0]}=5"],
        ["suggest"],
        ["suggest", "--improve", "model"],
    ):
        said, rows = command(*words, "--maximise", goal)
        assert numbers(rows, *parts).sum(axis=1) == pytest.approx(100) and "= 100" in said
        assert (numbers(rows, *parts).round(2) == numbers(rows, *parts)).all()
    typical = point_of(surrogates, {})
    moved = rebalanced(surrogates, typical | {parts[0]: 50}, parts[:1])
    assert [sum(map(point.get, parts)) for point in (typical, moved)] == pytest.approx([100, 100])
    assert moved[parts[1]] / moved[parts[2]] == pytest.approx(typical[parts[1]] / typical[parts[2]])
    (model,) = surrogates
    curve = profile(surrogates, typical).targets[0].curves[0]
    along = [list(rebalanced(surrogates, typical | {parts[0]: x}, parts[:1]).values()) for x in curve.x]
    assert curve.predicted == pytest.approx(model.predict(np.array(along)))
    mapped = surface(model, typical, *model.inputs[:2])
    assert (np.isnan(mapped.predicted) == (mapped.x + mapped.y[:, None] > 100 + 1e-9)).all()
    assert mapped.outside.mean() < 0.8


def test_a_typo_is_named_everywhere_and_widens_nothing(study, command, faults, tmp_path, capsys):
    (model,) = study("typo_input.csv").surrogates
    assert model.outside(np.array([[900, 88, 20.0]]))[0]
    for name in ("optimise", "suggest"):
        said, rows = command(name, "--maximise", "capacity")
        assert "Row 8 looks mistyped" in said and numbers(rows, "amplitude [mm]").max() <= 5.98
    assert "Row 8" in command("predict", str(faults / "clean40.csv"))[0]
    saved, table = str(tmp_path / "s.grainfit"), str(faults / "typo_input.csv")
    for words in (
        ["inspect", table],
        ["effects", table],
        ["export", saved, "--out", str(tmp_path / "m.py")],
        ["report", saved, "--out", str(tmp_path / "r.pdf")],
    ):
        assert dispatch(words) == 0 and "Row 8 looks mistyped" in capsys.readouterr().out
    assert "Row 8 looks mistyped" in text_of(PdfReader(tmp_path / "r.pdf").pages[0])


def test_the_advice_on_a_mistyped_result_names_its_row(study, tmp_path):
    study("typo_target.csv")
    (verdict,) = open_study(tmp_path / "s.grainfit").modelling.verdicts.values()
    assert verdict.cautions[0].startswith("Row 8 looks mistyped: 'capacity' is 7743")
    assert "missing" not in " ".join(verdict.advice)


def test_a_stricter_limit_never_promises_more(study, command):
    study("screen22.csv", ["efficiency", "throughput"], ["3", "4", "5", "6", "7"])
    asked, promised = ["--maximise", "throughput", "--constraint", "2*amplitude + frequency <= 28"], []
    for least in (78, 82, 84, 86, 87, 88):
        best = command("optimise", *asked, "--bound", f"efficiency={least}:")[1][0]
        assert float(best["efficiency predicted"]) >= least
        promised.append(float(best["throughput predicted"]))
    assert (np.diff(promised) < 0.1).all() and promised[0] > promised[-1] + 10


def test_next_runs_keep_away_from_a_single_jam(tmp_path):
    grid = [(a, b, c) for a in range(3) for b in range(3) for c in range(3)]
    lines = [f"{a / 2},{b / 2},{c / 2},{'jammed' if a + b + c == 6 else 7 * a + 5 * b + c / 3}" for a, b, c in grid]
    (table := tmp_path / "t.csv").write_text("\n".join(["speed,gap,feed,yield", *lines]))
    study, out = str(tmp_path / "t.grainfit"), tmp_path / "next.csv"
    assert dispatch(["fit", str(table), "--effort", "quick", "--models", "Polynomial", "--out", study]) == 0
    assert dispatch(["suggest", study, "--maximise", "yield", "--out", str(out)]) == 0
    x = np.loadtxt(out, delimiter=",", skiprows=1, usecols=(0, 1, 2))
    assert np.linalg.norm(x - 1, axis=1).min() > 0.37
