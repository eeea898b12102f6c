"""Time from launch until the window is drawn, against importing the four libraries that a script would."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.features.terminal import MAIN, Terminal

ROUNDS = 7
LIBRARIES = "import sklearn, xgboost, lightgbm, shap"
# Neither side counts the time that Python takes to exit.
EXIT = "os._exit(0)"


def seconds_of(script):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"import os; {script}"], cwd=MAIN.parent, check=True)
    return time.perf_counter() - started


def measure():
    with TemporaryDirectory() as folder:
        window = f"from tests.benchmarks.features.launch import launch; launch({folder!r}, lambda _: {EXIT})"
        # The first round fills the disk cache, and compiles both sides.
        rounds = [(seconds_of(window), seconds_of(f"{LIBRARIES}; {EXIT}")) for _ in range(ROUNDS + 1)][1:]
        terminal = Terminal(Path(folder))
        for command in ("--help", "self-test"):
            terminal.run(command, command)
    drawn, imported = (statistics.median(times) for times in zip(*rounds, strict=True))
    commands = " ".join(f"`grainfit {command}`: {seconds:.2f} s." for command, seconds in terminal.seconds.items())
    return (
        f"Window drawn: {drawn:.2f} s, which is {drawn / imported:.2f} of the time for `{LIBRARIES}` "
        f"(medians of {ROUNDS}; target: at most 0.5).\n{commands}"
    )
