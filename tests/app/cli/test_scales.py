import csv
import json

import numpy as np
import pytest

from app.cli.dispatch import dispatch
from core.study.file import open_study

THROW = "amplitude * frequency^2 <= 1700"


@pytest.fixture
def grainfit(capsys):
    def run(*words):
        code = dispatch([*map(str, words), "--json"])
        out, errors = capsys.readouterr()
        assert code == 0, out + errors
        return json.loads(out)

    return run


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_log_factor_goes_from_design_to_optimum_with_no_further_option(grainfit, tmp_path):
    factors, sheet, study, best = (tmp_path / name for name in ("f.csv", "runs.csv", "s.grainfit", "best.csv"))
    factors.write_text("name,low,high,log\nstiffness,300,300000,yes\namplitude,2,6,\nfrequency,12,24,no\n")
    assert grainfit("design", factors, "--kind", "lhs", "--constraint", THROW, "--out", sheet)["log"] == ["stiffness"]
    rows = rows_of(sheet)
    for row in rows:
        k, a, f = (float(row[name]) for name in ("stiffness", "amplitude", "frequency"))
        assert a * f**2 <= 1700
        row["result"] = str(-4 * np.log10(k / 2000) ** 2 + 8 * np.log(a) + f)
    sheet.write_text("\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])))
    assert "log scale" in grainfit("fit", sheet, "--models", "gaussian process", "--out", study)["warnings"][0]
    assert open_study(study).modelling.surrogates[0].domain.logged == (0,)
    grainfit("optimise", study, "--maximise", "result", "--constraint", THROW, "--out", best)
    k, a, f = (float(rows_of(best)[0][name]) for name in ("stiffness", "amplitude", "frequency"))
    assert k == pytest.approx(2000, rel=0.2) and 1690 <= a * f**2 <= 1700
    assert "on a log scale" in json.dumps(grainfit("effects", sheet))
    assert "on a log scale" not in json.dumps(grainfit("effects", sheet, "--linear", "stiffness"))
