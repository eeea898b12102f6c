import csv
import json

import numpy as np
import pytest
from pypdf import PdfReader

from app.cli.dispatch import dispatch
from core.study.file import open_study
from tests.core.contacts.samples import EXAMPLE, FRAME, biaxial, write_csv, write_run


@pytest.fixture
def rose(capsys):
    """The JSON, or the message of a refusal."""

    def run(*words):
        code = dispatch(["rose", *map(str, words), "--json"])
        output = capsys.readouterr()
        assert code in (0, 2)
        return output.err if code else json.loads(output.out)

    return run


def test_a_row_a_frame_and_the_roses(rose, tmp_path):
    sample, out, roses = biaxial(), tmp_path / "rows.csv", tmp_path / "roses.csv"
    result = rose(
        EXAMPLE / "run1", EXAMPLE / "scan", "--out", out, "--quantity", "count", "--roses", roses, "--bins", 6
    )
    rows, bins = (list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for path in (out, roses))
    assert [row["run"] for row in rows] == ["run1"] * 41 + ["scan"] * 21
    expected = {
        "contacts": len(sample.ids), "coordination_number": len(sample.ids) / 950, "strain": 0.075,
        "mean_normal_force": sample.normal.mean(), "stress_xx": sample.stress[0, 0], "stress_yy": sample.stress[1, 1],
    }  # fmt: skip
    for row in (rows[FRAME], result["frames"][FRAME]):
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected, rel=1e-4)
    assert (rows[-1]["stress_xy"], result["frames"][-1]["stress_xy"]) == ("", None)
    assert sum(float(bins[FRAME][f"{angle} deg"]) for angle in range(15, 180, 30)) == len(sample.ids)


def test_a_question_is_answered_by_the_option_that_it_shows(rose, tmp_path):
    sample = biaxial()
    write_run(tmp_path, sample.ids, np.random.default_rng(0).permutation(sample.normal))
    assert "--contact-columns id1,id2,fn " in rose(tmp_path)
    for answer, sign in (("id1,id2,fn", 1), ("c_q[3]=tension", -1)):
        (row,) = rose(tmp_path, "--contact-columns", answer)["frames"]
        assert row["mean_normal_force"] == pytest.approx(sign * sample.normal.mean())


def test_a_table_with_its_own_names(rose, tmp_path):
    sample = biaxial()
    table = write_csv(tmp_path / "données.csv", "横,縦,半径", sample.centres, sample.radii)
    assert "--contact-columns" in rose(table)
    (row,) = rose(table, "--particle-columns", "x,y,radius", "--period", ",".join(map(str, sample.size)))["frames"]
    assert row["contacts"] == pytest.approx((sample.overlaps > 0).sum(), abs=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--contact-columns", "id1,id2"], "2 meanings for 5 columns"),
        (["--contact-columns", "1=speed"], "no meaning 'speed'"),
        (["--contact-columns", "id1,id2,fn,fn,skip"], "Keep one"),
        (["--region", "0:2,0:1"], "within 0 to 1"),
        (["--region", "0:1"], "has 2 axes"),
        (["--gap", "5"], "share of the mean diameter"),
        (["--bins", "0"], "--bins must be"),
        (["absent"], "no file or folder absent"),
    ],
)
def test_bad_options_are_named(rose, tmp_path, words, message):
    sample = biaxial()
    assert message in rose(write_run(tmp_path, sample.ids, sample.normal, sample.tangential), *words)


def test_a_source_is_never_overwritten(rose, tmp_path):
    table = write_csv(tmp_path / "contacts.csv", "nx,ny", biaxial().normals)
    assert "one of the files being read" in rose(table, "--out", table)


def test_the_study_and_its_report(rose, tmp_path, qapp):
    study, report = tmp_path / "a.grainfit", tmp_path / "a.pdf"
    words = "--region", "0:1,0.2:0.7", "--quantity", "total", "--study", study, "--report", report
    rows = rose(EXAMPLE / "run1", *words)["frames"]
    contacts = open_study(study).contacts
    stresses = contacts.measures(contacts.runs[0]).stress[:, 1, 1]
    np.testing.assert_allclose(stresses, [row["stress_yy"] for row in rows])
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(report).pages).split())
    assert f"run1 peaks at {max(row['stress_ratio'] for row in rows):.2f}" in text
    assert "y from 20% to 70%" in text
    assert "Summed total force" in text
