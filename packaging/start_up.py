"""The frozen program's start-up, against the imports that a user's own script would wait for."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from desktop import Desktop, wait_until
from system import expect, run

ROUNDS, MOST_SHARE = 3, 0.5
# The builds' Python has no SHAP, so this asks more than the target does.
IMPORTS = "import sklearn, xgboost, lightgbm, os; os._exit(0)"
TITLE = "Untitled.*Grainfit"


def expect_quick_start(desktop: Desktop, program: Sequence[str | Path], python: Sequence[str | Path]) -> None:
    """The best of some rounds, since the first fills the caches."""
    window = min(_until_window(desktop, program) for _ in range(ROUNDS))
    imports = min(_until_imported(desktop, python) for _ in range(ROUNDS))
    claim = f"the window appears in {window:.2f} s, where scikit-learn, XGBoost and LightGBM import in {imports:.2f} s"
    expect(window <= MOST_SHARE * imports, claim)


def _until_window(desktop: Desktop, program: Sequence[str | Path]) -> float:
    started, nothing = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen(program, env=desktop.env, stdin=nothing, stdout=nothing, stderr=nothing)
    try:
        wait_until(lambda: desktop.windows(TITLE), "the window appears", seconds=120, pause=0.02)
        seconds = time.monotonic() - started
        desktop.wait_for(TITLE)
        desktop.press("ctrl+q", wait=False)
        expect(process.wait(60) == 0, "it quits")
    finally:
        process.kill()
    return seconds


def _until_imported(desktop: Desktop, python: Sequence[str | Path]) -> float:
    started = time.monotonic()
    run(*python, "-c", IMPORTS, env=desktop.env | {"PYTHONDONTWRITEBYTECODE": ""})
    return time.monotonic() - started
