"""The `grainfit` command. In the wheel this is grainfit/__init__.py, with main.py and the packages beside it."""

import sys
from pathlib import Path


def main() -> int:
    # First on the path, as in `python main.py`, so that nobody else's `core` is found. Workers inherit the path.
    sys.path.insert(0, str(Path(__file__).parent))
    from main import main as start

    return start()
