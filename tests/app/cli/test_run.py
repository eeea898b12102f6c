import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from app.cli.dispatch import dispatch
from app.self_test import campaigns
from core.campaigns.campaign import Parameter, Result
from core.campaigns.file import write_campaign
from core.study.file import open_study, save_study
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.choices import Exclusion
from core.tables.updating import append_rows, reload_table
from tests.core.campaigns.support import X, Y, alive, pids, stand_in, starts, until
from tests.support import read_pasted

MAIN = Path(__file__).parents[3] / "main.py"


@pytest.fixture
def words(tmp_path):
    return ["run", *map(str, (tmp_path / "c.toml", "--out", tmp_path / "s.grainfit", "--results", tmp_path / "r.csv"))]


@pytest.fixture
def run(words, capsys):
    def run(*more, status=0):
        assert dispatch([*words, *map(str, more), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def rows(folder):
    return list(csv.DictReader((folder / "r.csv").read_text().splitlines()))


def test_the_results_reach_the_table_and_the_study(tmp_path, run):
    (tmp_path / "in.deck").write_text("${seed} ${e}")
    parameters = (replace(X, unit="mm"), Parameter(name="seed", replicates=1), Parameter(name="e", value="=1+1"))
    write_campaign(stand_in(tmp_path, "some", parameters=parameters, files=("in.deck",)), tmp_path / "c.toml")
    for more in (["--runs", 8], []):
        output = run(*more)
        assert (output["finished"], output["failed"], len(starts(tmp_path))) == (6, 2, 8)
    assert list(rows(tmp_path)[0]) == ["run", "x [mm]", "seed", "e", "status", "y"]
    for row in rows(tmp_path):
        x = float(row["x [mm]"])
        assert ("no licence" in row["status"] and not row["y"]) if x > 0.75 else float(row["y"]) == 2 * x
        assert row["e"] == "'=1+1"
    modelling = open_study(tmp_path / "s.grainfit").modelling
    assert (modelling.choices.inputs, modelling.targets, modelling.table.row_count) == (("x [mm]",), ("y",), 8)
    reloaded, _ = reload_table(modelling.table, modelling.choices)
    assert [column.cells() for column in reloaded.columns] == [column.cells() for column in modelling.table.columns]
    assert run("--retry")["failed"] == 2 and len(starts(tmp_path)) == 10


def test_a_sheet_has_a_run_for_each_row_even_a_repeated_one(tmp_path, run):
    write_campaign(stand_in(tmp_path), tmp_path / "c.toml")
    (tmp_path / "sheet.csv").write_text("Run;x\n1;0,5\n2;0,25\n3;0,5\n")
    for _ in range(2):
        assert run("--sheet", tmp_path / "sheet.csv")["finished"] == len(starts(tmp_path)) == 3
    assert [row["y"] for row in rows(tmp_path)] == ["1", "0.5", "1"]


def test_folders_that_do_not_show_their_values_are_collected_with_a_sheet(tmp_path, run):
    write_campaign(stand_in(tmp_path), tmp_path / "c.toml")
    for name in "ab":
        (tmp_path / "old" / name).mkdir(parents=True)
        (tmp_path / "old" / name / "run.log").write_text(f"y = {ord(name)}\n")
    assert "'folder' column" in run("--collect", tmp_path / "old", status=2)
    (tmp_path / "sheet.csv").write_text("folder,x\nb,0.2\na,0.1\n")
    assert run("--collect", tmp_path / "old", "--sheet", tmp_path / "sheet.csv")["collected"] == 2
    assert [(row["x"], row["y"]) for row in rows(tmp_path)] == [("0.2", "98"), ("0.1", "97")]


def test_bad_input_is_refused_before_any_run(tmp_path, run):
    write_campaign(stand_in(tmp_path), tmp_path / "c.toml")
    assert "from 1 to 100,000" in run("--runs", 10**9, status=2)
    assert "at least 1" in run("--jobs", 0, status=2)
    assert "is for Slurm" in run("--partition", "main", status=2)
    save_study(Study.of(modelling=Modelling(read_pasted("a,b\n1,2\n3,4"))), tmp_path / "s.grainfit")
    assert "would replace" in run(status=2)
    assert not starts(tmp_path)
    for more in (["--workspace", "solver"], []):
        assert run("--runs", 2, *more)["finished"] == len(starts(tmp_path)) == 2
    tables = open_study(tmp_path / "s.grainfit").experiments
    assert {name: each.modelling.table.headers[0] for name, each in tables.items()} == {
        "surrogate": "a",
        "solver": "run",
    }


def test_more_runs_keep_the_users_work_and_a_changed_deck_sets_it_aside(tmp_path, run):
    path, campaign = tmp_path / "s.grainfit", stand_in(tmp_path)
    write_campaign(campaign, tmp_path / "c.toml")
    run("--runs", 4)
    study = open_study(path)
    choices = replace(study.modelling.choices, exclusions=(Exclusion((1, 4), "odd"),), limits={"y": (0, 9)})
    table = append_rows(study.modelling.table, [{"x": 0.123, "y": 7.0}])
    save_study(study.with_parts(modelling=Modelling(table, choices)), path)
    write_campaign(replace(campaign, results=(replace(Y, name="height", unit="m"),)), tmp_path / "c.toml")
    run("--runs", 6)
    modelling = open_study(path).modelling
    assert modelling.table.column("height [m]").cells()[6:] == [7.0]
    assert (modelling.choices.exclusions[0].rows, modelling.choices.limits) == ((1, 6), {"height [m]": (0, 9)})
    write_campaign(replace(campaign, command=f"{campaign.command} more"), tmp_path / "c.toml")
    run("--runs", 2)
    counts = {name: each.modelling.table.row_count for name, each in open_study(path).experiments.items()}
    assert counts == {"surrogate": 2, "surrogate, earlier runs": 7}
    assert not open_study(path).viewing("surrogate, earlier runs").modelling.files


def test_a_moved_study_finds_its_runs_and_one_without_them_keeps_its_rows(tmp_path):
    old, new, alone = tmp_path / "old", tmp_path / "new", tmp_path / "alone"
    (old / "decks").mkdir(parents=True)
    (old / "decks" / "in.deck").write_text("${x}")
    write_campaign(replace(stand_in(tmp_path), folder=str(old / "decks"), files=("in.deck",)), old / "decks" / "c.toml")

    def run(folder, runs):
        assert not dispatch(["run", str(new / "decks/c.toml"), "--out", str(folder / "s.grainfit"), "--runs", runs])
        return open_study(folder / "s.grainfit").modelling.table.row_count

    assert not dispatch(["run", str(old / "decks/c.toml"), "--out", str(old / "s.grainfit"), "--runs", "3"])
    shutil.copytree(old, new, copy_function=shutil.copy)
    solving = open_study(new / "s.grainfit").planning.solving
    assert (solving.folder, solving.campaign.folder) == (str(new / "s.runs"), str(new / "decks"))
    assert (run(new, "4"), len(starts(tmp_path))) == (4, 4)
    alone.mkdir()
    (new / "s.grainfit").rename(alone / "s.grainfit")
    shutil.rmtree(new / "s.runs")
    assert run(alone, "1") == 4


def test_a_kill_repeats_no_run_and_the_solver_has_the_users_environment(tmp_path, words, run):
    write_campaign(stand_in(tmp_path, "gate", results=(Y, Result(name="t", after="threads ="))), tmp_path / "c.toml")
    command = [sys.executable, MAIN, *words, "--runs", "4", "--jobs", "2"]
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "5"}, stderr=subprocess.DEVNULL) as first:
        until(lambda: len(pids(tmp_path)) == 2)
        assert "Another copy" in run(status=2)
        first.kill()
    assert all(map(alive, pids(tmp_path)))
    (tmp_path / "open").touch()
    assert run("--runs", 4)["finished"] == len(starts(tmp_path)) == 4
    assert [row["t"] for row in rows(tmp_path)[:2]] == ["5", "5"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_an_interruption_ends_the_solvers(tmp_path, words):
    write_campaign(stand_in(tmp_path, "gate"), tmp_path / "c.toml")
    with subprocess.Popen([sys.executable, MAIN, *words, "--jobs", "2"], stderr=subprocess.DEVNULL) as process:
        until(lambda: len(pids(tmp_path)) == 2)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    assert not any(map(alive, pids(tmp_path)))


def test_the_self_test_passes(tmp_path):
    assert campaigns.check(None, tmp_path).startswith("made 4 runs")


@pytest.mark.skipif(sys.platform != "linux", reason="runs the job script")
def test_an_export_is_collected(tmp_path, run):
    write_campaign(stand_in(tmp_path), tmp_path / "c.toml")
    assert run("--runs", 3, "--export", tmp_path / "out", "--setup", "scancel() { :; }")["exported"] == 3
    assert not starts(tmp_path)
    subprocess.run(["bash", "job.sbatch"], cwd=tmp_path / "out", check=True)
    assert run("--collect", tmp_path / "out")["finished"] == 3
    assert [float(row["y"]) for row in rows(tmp_path)] == [2 * float(row["x"]) for row in rows(tmp_path)]
    assert run("--runs", 3)["finished"] == len(starts(tmp_path)) == 3
