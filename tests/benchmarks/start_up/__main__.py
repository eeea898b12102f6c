"""Time from launch until the window is on screen, against importing the four libraries that a script would.

Needs an X display and xdotool: xvfb-run -a python -m tests.benchmarks.start_up [PROGRAM]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 7
MAIN = Path(__file__).parents[3] / "main.py"
LIBRARIES = "import sklearn, xgboost, lightgbm, shap"


def until_imported():
    """Up to the last import, without the time that Python takes to exit."""
    started = time.perf_counter()
    script = f"{LIBRARIES}; import os; os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    return time.perf_counter() - started


def until_window(command):
    with tempfile.TemporaryDirectory() as data:
        started = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"GRAINFIT_DATA": data, "QT_QPA_PLATFORM": "xcb"}) as program:
            search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(program.pid), "--name", "Grainfit"]
            while subprocess.run(search, capture_output=True).returncode:
                if program.poll() is not None:
                    sys.exit("The program ended before its window appeared.")
                time.sleep(0.01)
            seconds = time.perf_counter() - started
            program.kill()
    return seconds


def main():
    command = sys.argv[1:] or [sys.executable, str(MAIN)]
    # The first round fills the disk cache, and compiles both sides.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    rounds = [(until_window(command), until_imported()) for _ in range(ROUNDS + 1)][1:]
    window, libraries = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"Window on screen: {window:.2f} s\n{LIBRARIES}: {libraries:.2f} s")
    print(f"Ratio: {window / libraries:.2f} (target: at most 0.50). Medians of {ROUNDS}.")


main()
