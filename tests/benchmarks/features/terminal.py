"""Runs commands as a batch job would, each in a new process."""

import subprocess
import sys
import time
from pathlib import Path
from shlex import split

MAIN = Path(__file__).parents[3] / "main.py"


class Terminal:
    def __init__(self, folder):
        self.folder = folder
        self.seconds = {}

    def run(self, feature, command):
        """A feature that is timed several times keeps its worst."""
        started = time.perf_counter()
        ended = subprocess.run([sys.executable, MAIN, *split(command)], cwd=self.folder, capture_output=True)
        seconds = time.perf_counter() - started
        if ended.returncode:
            sys.exit(f"grainfit {command} failed:\n{ended.stderr.decode()}")
        print(f"{seconds:7.2f} s  grainfit {command}", file=sys.stderr)
        self.seconds[feature] = max(seconds, self.seconds.get(feature, 0))
