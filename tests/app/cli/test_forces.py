import json

import pandas as pd
import pytest

from app.cli.dispatch import dispatch
from core.contacts.estimation.scores import Spread
from core.study.estimator_file import open_estimator, save_estimator
from core.study.file import open_study
from core.study.forces import Forces
from tests.core.contacts.estimation.samples import EXAMPLE, kept_sample, trial
from tests.core.contacts.samples import biaxial, only_run, write_csv

RUN1, RUN2, RUN3, SCAN = (EXAMPLE / name for name in ("run1", "run2", "run3", "scan"))


def forces(capsys, *words):
    code = dispatch(["forces", *map(str, words), "--json"])
    out, err = capsys.readouterr()
    return json.loads(out) if code == 0 else (code, err)


def test_training_gives_the_scores_and_a_study(capsys, tmp_path):
    study = tmp_path / "study.grainfit"
    words = ("--train", RUN1, RUN2, "--test", RUN3, "--method", "per-bin", "--feature-study", "--study", study)
    output, expected = forces(capsys, *words), Spread.of(trial("per-bin").estimate.check.bin_r)
    scores = [output[key] for key in ("median_r", "min_r", "max_r", "std_r")]
    assert scores == pytest.approx([expected.median, expected.worst, expected.best, expected.deviation], abs=0.01)
    assert "contact_r" not in output and len(output["feature_study"]) == 12
    assert Forces(open_study(study).contacts).feature_study
    assert open_estimator(study).test_median_r == output["median_r"]


def test_a_saved_estimator_gives_newtons_for_a_scan(capsys, tmp_path):
    saved, table, study = tmp_path / "sand.grainfit", tmp_path / "forces.csv", tmp_path / "study.grainfit"
    save_estimator(trial("equilibrium").estimator, saved)
    words = ("--estimator", saved, "--test", SCAN, "--confining-stress", 300, "--length-unit", "m")
    output = forces(capsys, *words, "--out", table, "--study", study)
    assert output["median_r"] is None and output["contact_r"] is None
    means = pd.read_csv(table).groupby("frame")["force (N/m)"].mean()
    assert means.tolist() == pytest.approx(output["mean_force"], 1e-3)
    assert Forces(open_study(study).contacts).applied


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--train", RUN1, "--test", RUN1), "repeats the training run"),
        (("--test", SCAN, "--method", "per-bin"), "need --train"),
        (("--test", SCAN, "--axial-stress", 500), "Give both"),
        (("--train", SCAN, "--test", RUN1), "no contact forces"),
        (("--train", RUN1, "--test", RUN2, RUN3), "takes one run"),
        (("--train", RUN1, "--test", RUN2, "--method", "per-bin", "--confining-stress", 300), "shape of the rose"),
    ],
)
def test_bad_input_names_its_cause(capsys, words, cause):
    code, message = forces(capsys, *words)
    assert code == 2 and cause in message


def test_a_scan_alone_gives_forces_a_range_and_files(capsys, tmp_path):
    bed, study = kept_sample(3, is_bed=True).particles, tmp_path / "bed.grainfit"
    write_csv(tmp_path / "bed.csv", "x,y,z,radius", bed.centres, bed.radii)
    words = ("--density", 2500, "--length-unit", "mm", "--friction", 0.4, "--out", tmp_path / "forces.csv")
    output = forces(capsys, "--test", tmp_path, *words, "--study", study, "--contacts-out", tmp_path / "contacts.csv")
    low, high = output["expected_contact_r_range"]
    assert output["built_in"] and output["gravity"] == "-y" and 0.6 < low < output["expected_contact_r"] < high < 1
    assert Forces(open_study(study).contacts).applied
    assert pd.read_csv(tmp_path / "forces.csv")["force (N)"].mean() == pytest.approx(output["mean_force"][0], 1e-3)
    assert len(pd.read_csv(tmp_path / "contacts.csv")) == len(only_run(tmp_path).frames[0].contacts)


def test_no_output_replaces_an_input(capsys, tmp_path):
    scan, saved = tmp_path / "scan.csv", tmp_path / "sand.grainfit"
    scan.write_text("x,y,radius\n0,0,1\n1.9,0,1\n")
    save_estimator(trial("per-bin").estimator, saved)
    before = scan.read_bytes(), saved.read_bytes()
    for option, path in (("--out", scan), ("--study", saved), ("--save-estimator", saved)):
        code, message = forces(capsys, "--estimator", saved, "--test", scan, option, path)
        assert code == 2 and "being read" in message
    assert (scan.read_bytes(), saved.read_bytes()) == before


@pytest.mark.parametrize("method", ["equilibrium", "per-bin"])
def test_results_saved_in_a_scans_folder_are_not_read_as_part_of_it(capsys, tmp_path, method):
    sample, saved = biaxial(), tmp_path / "sand.grainfit"
    write_csv(tmp_path / "scan.csv", "id,x,y,radius", sample.numbers, sample.centres, sample.radii)
    save_estimator(trial(method).estimator, saved)
    before = only_run(tmp_path).key
    forces(capsys, "--estimator", saved, "--test", tmp_path, "--out", tmp_path / "forces.csv")
    tables = ["--out", tmp_path / "frames.csv", "--roses", tmp_path / "roses.csv"]
    assert dispatch(list(map(str, ["rose", tmp_path, "--quantity", "count", *tables]))) == 0
    assert len(list(tmp_path.glob("*.csv"))) == 4 and only_run(tmp_path).key == before
