import csv
import json

import numpy as np
import pytest

from app.cli.dispatch import dispatch
from tests.core.curves.tables import HEADERS, long_rows, stress, with_peaks, write


def test_a_long_table_is_fitted_along_its_x_and_then_predicted(tmp_path, capsys):
    table, study = write(tmp_path / "t.csv", *with_peaks(long_rows(7))), str(tmp_path / "s.grainfit")
    words = ["--along", "strain", "--target", "stress", "--inputs", "friction", "load", "strain"]
    assert dispatch(["fit", str(table), *words, "--out", study, "--json"]) == 0
    (target,) = json.loads(capsys.readouterr().out)["targets"]
    assert (target["name"], target["along"], target["rows"]) == ("stress", "strain", 7)
    rows = write(tmp_path / "new.csv", ["strain", *HEADERS[1:3]], [[x, 0.45, 125] for x in (6, 1.3, 3)])
    for _ in range(2):
        assert dispatch(["predict", study, str(rows), "--out", str(tmp_path / "p.csv")]) == 0
    predicted = csv.DictReader((tmp_path / "p.csv").read_text(encoding="utf-8-sig").splitlines())
    expected = stress(0.45, 125, np.array([6, 1.3, 3]))
    assert [float(row["stress predicted"]) for row in predicted] == pytest.approx(expected, rel=0.1)
    assert dispatch(["optimise", study, "--maximise", "stress", "--out", str(tmp_path / "o.csv")]) != 0
    assert "needs a number for each run" in capsys.readouterr().err


def test_without_along_a_long_table_is_pointed_out(tmp_path, capsys):
    assert dispatch(["inspect", str(write(tmp_path / "t.csv", HEADERS, long_rows())), "--json"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert data["targets"][0]["groups"] == 12 and any('--along "strain [%]"' in text for text in data["warnings"])
