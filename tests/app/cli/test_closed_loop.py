import csv
import json
from dataclasses import replace

import pytest

from app.cli.dispatch import dispatch
from core.campaigns.campaign import Parameter
from core.campaigns.file import write_campaign
from core.optimisation.request import Goal, Request
from core.study.calibrating import Calibrating
from core.study.closed_loop import ClosedLoop
from core.study.experiment import Planning, Screening
from core.study.file import open_study, save_study
from core.study.solving import Solving
from core.study.study import Study
from core.tables.choices import Exclusion
from tests.core.campaigns.support import hill, opened, stand_in, starts


@pytest.fixture
def run(tmp_path, capsys):
    def run(campaign, *more, status=0):
        write_campaign(campaign, tmp_path / "c.toml")
        words = ["run", tmp_path / "c.toml", "--out", tmp_path / "s.grainfit", "--results", tmp_path / "r.csv"]
        assert dispatch([*map(str, [*words, *more]), "--jobs", "2", "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def rows(folder):
    return list(csv.DictReader((folder / "r.csv").read_text().splitlines()))


def test_it_finds_a_known_peak_and_stops_before_the_budget(tmp_path, run):
    output = run(hill(tmp_path), "--maximise", "height", "--runs", 80)
    made = rows(tmp_path)
    best = max(made, key=lambda row: float(row["height [m]"] or "-inf"))
    assert float(best["height [m]"]) > 9.97 and int(best["run"]) == output["best_run"]
    assert len(made) < 80 and output["outlook"]["unlikely_to_gain"] and output["waiting"] == 0
    assert all(0 <= float(row["a [mm]"]) <= 1 and int(row["b"]) in range(1, 61) for row in made)
    assert len({(row["a [mm]"], row["b"], row["kind"]) for row in made}) == len(made)
    assert open_study(tmp_path / "s.grainfit").screening.request.goal("height [m]").aim == "maximise"


def test_the_budget_counts_earlier_runs_and_replicates_and_constraints_hold(tmp_path, run):
    campaign = hill(tmp_path, Parameter(name="seed", replicates=2))
    campaign = replace(campaign, command=campaign.command + " ${seed}")
    goals = "--maximise", "height", "--minimise", "cost", "--constraint", "a * b >= 10"
    for budget, made in ((18, 18), (18, 18), (23, 22)):
        output = run(campaign, *goals, "--runs", budget)
        assert output["finished"] + output["failed"] == len(rows(tmp_path)) == made
    assert all(float(row["a [mm]"]) * int(row["b"]) >= 10 - 1e-9 for row in rows(tmp_path))
    assert output["best_run"] is None


def test_an_excluded_run_is_not_the_best(tmp_path, run):
    best = run(hill(tmp_path), "--maximise", "height", "--runs", 8)["best_run"]
    study = open_study(tmp_path / "s.grainfit")
    row = study.modelling.table.column("run").cells().index(best)
    choices = replace(study.modelling.choices, exclusions=(Exclusion((row,), "odd"),))
    save_study(study.with_parts(modelling=replace(study.modelling, choices=choices)), tmp_path / "s.grainfit")
    assert run(hill(tmp_path), "--maximise", "height", "--runs", 8)["best_run"] not in (best, None)


def test_it_ends_with_the_last_possible_run(tmp_path, run):
    listed = Parameter(name="x", values=tuple(map(float, range(9))))
    assert run(stand_in(tmp_path, parameters=(listed,)), "--minimise", "y", "--runs", 30)["finished"] == 9
    assert sorted(starts(tmp_path)) == list("012345678")


def test_a_match_alone_is_a_calibration_that_stops_when_it_is_settled(tmp_path, run):
    output = run(stand_in(tmp_path), "--match", "y=0.5:0.02", "--runs", 40)
    (x,) = output["parameters"]
    assert output["finished"] < 20 and 0.15 < x["low"] < 0.24 and 0.26 < x["high"] < 0.35
    assert Calibrating(open_study(tmp_path / "s.grainfit")).answer.parameters[0].best == x["best"]


def test_the_first_runs_fill_every_core(tmp_path):
    with opened(campaign := stand_in(tmp_path, "gate")) as session:
        study = Study.of(planning=Planning(solving=Solving(campaign=campaign, folder=str(session.store.root))))
        study = study.with_parts(screening=Screening(request=Request((Goal("y", "maximise"),))))
        (loop := ClosedLoop(40)).begin(session, study.experiment)
        session.start([campaign], jobs=9)
        loop.turn(session, study, study.in_view)
        assert len(session.snapshot().runs) == 9
        (tmp_path / "open").touch()
        assert session.wait(60)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--match", "cost=0.5", "--maximise", "height"], "how close"),
        (["--bound", "cost=:1"], "give a result a goal"),
        (["--maximise", "hight"], "height"),
        (["--maximise", "height", "--export", "there"], "--export"),
    ],
)
def test_a_goal_that_cannot_be_followed_runs_nothing(tmp_path, run, words, cause):
    assert cause in run(hill(tmp_path), *words, status=2)
    assert not (tmp_path / "s.runs").exists()


def test_it_stops_if_the_first_runs_fail_alike(tmp_path, run):
    assert "no licence" in run(stand_in(tmp_path, "licence"), "--maximise", "y", "--runs", 30, status=2)
    assert len(starts(tmp_path)) < 10


def test_a_plain_plan_keeps_the_constraints_of_its_study(tmp_path, run):
    run(hill(tmp_path), "--constraint", "a * b >= 30", "--runs", 4)
    run(hill(tmp_path), "--runs", 9)
    assert [float(row["a [mm]"]) * int(row["b"]) >= 30 for row in rows(tmp_path)] == [True] * 9
