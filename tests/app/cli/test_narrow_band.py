import csv

from app.cli.dispatch import dispatch
from resources import RESOURCES


def test_a_band_narrower_than_the_interval_leaves_the_goal_its_say(tmp_path):
    study, out = str(tmp_path / "s.grainfit"), tmp_path / "best.csv"
    table = str(RESOURCES / "examples" / "screening" / "screening.csv")
    quick = ["--effort", "quick", "--models", "Polynomial"]
    assert dispatch(["fit", table, "--target", "efficiency", "time", *quick, "--out", study]) == 0
    assert dispatch(["optimise", study, "--maximise", "efficiency", "--bound", "time=4.2:4.25", "--out", str(out)]) == 0
    best = next(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    efficiency, time = (float(next(v for k, v in best.items() if name in k)) for name in ("efficiency", "time"))
    # Row 151 has 94.8% at 4.24 s, and the setting with the narrowest interval 75%.
    assert efficiency > 90 and 4.2 <= time <= 4.25
