"""The shear example is calibrated from its curves, and its deck is filled in."""

from pathlib import Path

from app.calibration.example import TRUTH, example_study
from core.study.calibrated_runs import filled_deck
from core.study.calibrating import Calibrating
from core.workers.tasks import Runner


def check(runner: Runner, _: Path) -> str:
    calibrating = Calibrating(Calibrating(example_study()).answered(runner))
    answer = calibrating.answer
    assert answer
    stiffness = answer.parameters[0]
    if not stiffness.low < float(TRUTH["stiffness"]) < stiffness.high:
        raise RuntimeError("The example's stiffness is outside its calibrated interval.")
    if f"index {stiffness.best:.0f}" not in filled_deck(calibrating, calibrating.study.in_view).texts["in.shear"]:
        raise RuntimeError("The deck lacks the calibrated stiffness.")
    return f"calibrated {len(answer.parameters)} parameters to {len(answer.matches)} curves, and filled in the deck"
