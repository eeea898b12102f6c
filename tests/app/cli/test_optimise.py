import csv
import json

import pytest

from app.cli.dispatch import dispatch
from core.study.file import open_study, save_study
from core.study.optimising import Optimising
from core.study.study import Study
from tests.app.screening.trials import DECK, SPEED, TILT, fitted, write_trials


@pytest.fixture(scope="module")
def modelling(tmp_path_factory):
    return fitted(write_trials(tmp_path_factory.mktemp("trials") / "trials.csv"))


@pytest.fixture
def command(modelling, tmp_path, capsys):
    """Gives the JSON and the rows written, or the complaint."""
    save_study(Study.of(modelling=modelling), tmp_path / "fit.grainfit")

    def command(name, *words, status=0, out="out.csv"):
        assert (
            dispatch([name, str(tmp_path / "fit.grainfit"), *words, "--out", str(tmp_path / out), "--json"]) == status
        )
        printed = capsys.readouterr()
        if status:
            return printed.err
        with (tmp_path / out).open(newline="") as file:
            return json.loads(printed.out), list(csv.DictReader(file))

    return command


def test_the_optimum_comes_first_in_the_columns_and_with_the_numbers_of_predict(command, tmp_path):
    data, rows = command("optimise", "--maximise", "efficiency")
    assert [float(rows[0][SPEED]), float(rows[0][TILT])] == pytest.approx([400, 12], rel=0.02) and rows[0][
        DECK
    ] == "steel"
    assert data["proposals"][0]["name"] == "Recommended" and data["best_run"]["measured"]["efficiency [%]"] > 91
    (tmp_path / "settings.csv").write_text(
        "\n".join(",".join(list(row)[:3]) for row in [rows[0], *map(dict.values, rows)])
    )
    again = command("predict", str(tmp_path / "settings.csv"), out="again.csv")[1]
    assert float(rows[0]["efficiency low"]) < float(again[0]["efficiency low"])
    for proposal, plain in zip(rows, again, strict=True):
        assert list(proposal) == list(plain)
        # The interval of the response that was searched allows for the search.
        assert float(proposal.pop("efficiency low")) <= float(plain.pop("efficiency low")) + 1e-9
        assert float(proposal.pop("efficiency high")) >= float(plain.pop("efficiency high")) - 1e-9
        assert proposal == plain


def test_every_kind_of_limit_is_kept_along_the_front(command):
    limits = (
        "--bound",
        "1=300:",
        "time=:7.5",
        "--step",
        "speed=20",
        "--fix",
        "deck=RUBBER",
        "--constraint",
        "<b>tilt <= 17",
    )
    _, rows = command("optimise", "--maximise", "4", "--minimise", "time", *limits)
    assert len(rows) > 10 and {row[DECK] for row in rows} == {"rubber"}
    assert all(float(row[SPEED]) in range(300, 601, 20) and float(row[TILT]) <= 17 for row in rows)
    assert max(float(row["time high"]) for row in rows) <= 7.5


def test_a_match_lists_many_settings_and_their_ranges(command):
    data, rows = command("optimise", "--match", "efficiency=91:0.1", "--fix", "deck=steel")
    assert len(rows) > 20 and all(abs(float(row["efficiency predicted"]) - 91) <= 0.1 + 1e-9 for row in rows)
    low, high = data["matching"][SPEED]
    assert 300 < low < 370 and 430 < high < 500 and data["matching"][DECK] == ["steel"]
    assert low <= float(rows[0][SPEED]) <= high and data["best_run"]


def test_a_saved_request_is_used_again_and_the_study_is_otherwise_left_alone(command, tmp_path):
    assert command("suggest", "--runs", "3")[0]["improves"] == "model"
    command("optimise", "--minimise", "time")
    assert "--maximise, --minimise or --match" in command("optimise", status=2)
    _, rows = command("optimise", "--minimise", "time", "--bound", "speed=:500", "--save")
    assert (
        Optimising(open_study(tmp_path / "fit.grainfit").experiment).optimum.proposals.x[0, 0]
        == float(rows[0][SPEED])
        == 500
    )
    data, runs = command("suggest", "--runs", "4")
    assert data["improves"] == "optimum" and len(runs) == 4 and 450 < float(runs[0][SPEED]) <= 500


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--maximise", "speed"), "not among the modelled responses"),
        (("--maximise", "yield"), "no column 'yield'"),
        (("--maximise", "time", "--minimise", "time"), "two goals"),
        (("--match", "time"), "COL=VALUE[:TOLERANCE]"),
        (("--match", "time=nan"), "needs a number"),
        (("--match", "efficiency=99:1"), "Nearest"),
        (("--minimise", "time", "--bound", "speed=500:300"), "at least 500 and at most 300"),
        (("--minimise", "time", "--fix", "deck=wood"), "no runs with 'wood'"),
        (("--minimise", "time", "--step", "deck=1"), "holds categories"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(command, tmp_path, words, cause):
    assert cause in command("optimise", *words, status=2) and not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("name", ["optimise", "suggest"])
def test_neither_the_study_nor_its_table_is_overwritten(command, modelling, tmp_path, name):
    for path in (tmp_path / "fit.grainfit", modelling.files[0]):
        before = path.read_bytes()
        assert "would replace it" in command(name, "--minimise", "time", status=2, out=path)
        assert path.read_bytes() == before
