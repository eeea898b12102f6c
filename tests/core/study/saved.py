"""Studies as earlier formats saved them. They must open in every later release, so never save them again.

`format-1-both` has both workspaces filled, a confirmation run, an estimator and every model form. In `format-1-matched`
the optimiser works on the Surrogate workspace's model, and the trials' results are out of date.
Release 0.1.0 saved both. `format-2` has a campaign with failed runs, a log scale, a constraint and an edited cell.
`format-3` has curves and their calibration, and an invented blend with its optimal plan, regressions and design space.
"""

from pathlib import Path

from core.study.file import open_study

STUDY = Path(__file__).with_name("format-1.grainfit")
BOTH, MATCHED = (STUDY.with_stem(f"format-1-{name}") for name in ("both", "matched"))
CAMPAIGN = STUDY.with_stem("format-2")
CALIBRATED = STUDY.with_stem("format-3")


def study_for(workspace):
    """One with results on every page of this workspace."""
    if workspace == "calibration":
        return open_study(MATCHED)
    return open_study(BOTH).viewing("screening") if workspace in ("plan", "screening") else open_study(STUDY)
