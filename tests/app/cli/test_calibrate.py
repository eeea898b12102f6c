import csv
import json

import numpy as np
import pytest
from pypdf import PdfReader

from app.cli.dispatch import dispatch
from core.campaigns.campaign import Parameter
from core.study.calibrating import Calibrating
from core.study.file import open_study
from resources import RESOURCES
from tests.core.study import shear_cell
from tests.core.study.saved import MATCHED
from tests.core.study.shear_cell import MODULUS, STRENGTH, STRESS, campaign_file, holds_the_truth, runs_file

NUMBERS = "--measured", "strength=55:0.5", "modulus=42:0.5"


@pytest.fixture
def calibrate(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def calibrate(*words, status=0):
        assert dispatch(["calibrate", *map(str, words), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return calibrate


def intervals(output):
    return [(each["name"], each["low"], each["high"]) for each in output["parameters"]]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_table_gives_the_parameters_their_draws_and_a_study_that_needs_no_more(calibrate, tmp_path):
    words = "--out", "s.grainfit", "--samples", "draws.csv", "--next-runs", "next.csv", "--count", 3
    output = calibrate(runs_file(tmp_path), *NUMBERS, *words)
    assert output["runs"] == 24 and holds_the_truth(intervals(output), 0.3) and output["conflict"] is None
    draws = [float(row["friction"]) for row in rows(tmp_path / "draws.csv")]
    assert np.quantile(draws, [0.05, 0.95]) == pytest.approx(intervals(output)[1][1:], abs=0.003)
    assert [abs(float(row["friction"]) - 0.55) < 0.08 for row in rows(tmp_path / "next.csv")] == [True] * 3
    assert Calibrating(open_study(tmp_path / "s.grainfit")).answer
    assert calibrate("s.grainfit")["parameters"] == output["parameters"]

    known = calibrate("s.grainfit", "--measured", "strength=55:0.5", "--known", "stiffness=60:1", "--out", "s.grainfit")
    assert intervals(known)[0][1:] == pytest.approx((60 - 1.645, 60 + 1.645), abs=0.4)
    work = open_study(tmp_path / "s.grainfit").calibration
    assert len(work.question.measurements) == 2 and len(work.left_out) == 1


def test_a_load_is_a_condition_and_a_value_that_comes_again_is_a_repeat(calibrate, tmp_path):
    measured = "strength=55:0.5@load=100", "strength=109@load=200", "strength=111@load=200", "modulus=42:0.5"
    output = calibrate(runs_file(tmp_path, (100, 200), 30), "--measured", *measured, "--at", "load=100")
    assert holds_the_truth(intervals(output), 0.3)
    assert [match["measured"] for match in output["matches"]] == [55, 110, 42]


@pytest.mark.parametrize("more", [(), ("--constraint", "friction <= stiffness")])
def test_the_first_runs_keep_to_narrowed_ranges(calibrate, tmp_path, more):
    bounds = "--bound", "stiffness=35:50"
    calibrate(campaign_file(tmp_path, STRENGTH, MODULUS), *NUMBERS, *bounds, *more, "--runs", 6, "--out", "s.grainfit")
    made = open_study(tmp_path / "s.grainfit").modelling.table.column("stiffness").numbers
    assert len(made) == 6 and made.min() >= 35 and made.max() <= 50 and np.ptp(made) > 7


def test_a_campaign_runs_until_its_budget_resumes_verifies_and_fills_in_the_deck(calibrate, tmp_path):
    words = campaign_file(tmp_path, STRESS), "--curve", f"stress={shear_cell.measured_file(tmp_path)}", "--jobs", 3
    assert calibrate(*words, "--runs", 8, "--out", "s.grainfit")["runs"] == 8
    first = {path: path.stat().st_mtime_ns for path in tmp_path.glob("s.runs/deck-*/*/curve.csv")}
    output = calibrate(*words, "--runs", 14, "--out", "s.grainfit", "--verify", 4, "--deck", "filled")
    assert 8 < output["runs"] <= 14 and holds_the_truth(intervals(output), 0.3)
    assert len(first) == 8 and all(path.stat().st_mtime_ns == time for path, time in first.items())
    (result,) = output["verification"]["results"]
    # The campaign leaves the seed to the deck, and the stand-in's seeds move a curve by 0.3%.
    assert result["runs"] == 4 and 0.02 < result["scatter"] < 0.4
    stiffness, friction = (f"{each['best']:g}" for each in output["parameters"])
    expected = shear_cell.DECK.replace("index 30", f"index {stiffness}").replace("index 0.4", f"index {friction}")
    assert (tmp_path / "filled" / "in.cell").read_text() == expected
    study = open_study(tmp_path / "s.grainfit")
    assert study.modelling.table.row_count == output["runs"] and Calibrating(study).answer


def test_two_campaigns_share_their_parameters_and_one_budget(calibrate, tmp_path):
    seeded = (*shear_cell.PARAMETERS, Parameter(name="seed", replicates=1))
    cell = campaign_file(tmp_path, STRENGTH, parameters=seeded[1:])
    press = campaign_file(tmp_path, MODULUS, name="press", parameters=seeded)
    output = calibrate(cell, press, *NUMBERS, "--runs", 18, "--jobs", 4, "--out", "s.grainfit")
    counts = {name: e.modelling.table.row_count for name, e in open_study(tmp_path / "s.grainfit").experiments.items()}
    assert list(counts) == ["cell", "press"] and sum(counts.values()) == output["runs"] <= 18
    assert counts["cell"] >= 6 and counts["press"] >= 8 and holds_the_truth(intervals(output), 0.3)


def test_a_table_with_a_row_a_point_is_read_as_curves_and_the_report_opens_with_the_answer(calibrate, tmp_path):
    example = RESOURCES / "examples" / "shear"
    output = calibrate(
        example / "runs.csv", "--curve", f"deviator={example / 'simulated-measurement.csv'}", "--report", "r.pdf"
    )
    name, low, high = intervals(output)[0]
    assert (output["runs"], len(output["parameters"]), name) == (40, 4, "stiffness") and low < 2.5e7 < high
    assert "volume change" in output["further_test"]
    first = " ".join(PdfReader(tmp_path / "r.pdf").pages[0].extract_text().split())
    assert "Calibration stiffness" in first and "Nine runs in ten" in first and "not been verified" in first


def test_a_whole_number_stays_whole_and_a_measurement_out_of_reach_is_named(calibrate, tmp_path):
    whole = Parameter(name="stiffness", low=20.0, high=200.0, whole=True)
    words = campaign_file(tmp_path, STRENGTH, MODULUS, parameters=(whole, shear_cell.PARAMETERS[1])), "--runs", 8
    assert calibrate(*words, "--measured", "modulus=42.4:0.1")["parameters"][0]["best"] in range(35, 50)
    output = calibrate(*words, "--measured", "modulus=42:0.5", "strength=500:1")
    assert "'strength'" in output["conflict"] and [each["at_fault"] for each in output["matches"]] == [False, True]


def test_a_study_of_the_last_release_is_calibrated_to_its_own_values(calibrate):
    (goal,) = (goal for goal in open_study(MATCHED).screening.request.goals if goal.aim == "match")
    assert [match["measured"] for match in calibrate(MATCHED)["matches"]] == [goal.value]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Say what was measured of 'strength' and 'stress'"),
        (["--measured", "strenght=3"], "no result of the runs. They give 'strength'"),
        (["--measured", "strength=1,5"], "decimals with a point"),
        (["--measured", "strength=55:0"], "more than 0"),
        (["--measured", "stress=55"], "give it with --curve"),
        (["--curve", "stress=none.csv"], "no file"),
        (["--measured", "strength=55", "--at", "speed=3"], "no input of a measured test"),
        (["--measured", "strength=55", "--at", "stiffness"], "the stiffness at which strength was measured"),
        (["--measured", "strength=55", "--known", "friction=0.5"], "VALUE:SD"),
        (["--measured", "strength=55", "--bound", "friction=0.7:0.3"], "friction"),
        (["--measured", "strength=55", "--constraint", "rolling < 1"], "rolling"),
        (["--measured", "strength=55", "--cost", "1=3"], "--fidelity"),
        (["--measured", "strength=55", "--runs", "0"], "from 1 to"),
        (["--measured", "strength=55", "--deck", "."], "not the deck's own"),
        (["--measured", "strength=55", "--samples", "cell.toml"], "would replace it"),
    ],
)
def test_bad_input_names_its_cause_and_runs_nothing(calibrate, tmp_path, words, cause):
    assert cause in calibrate(campaign_file(tmp_path, STRENGTH, STRESS), *words, status=2)
    assert not list(tmp_path.glob("*.runs"))
