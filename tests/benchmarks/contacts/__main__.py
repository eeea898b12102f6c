"""Reading speed, memory, the slider and the 3D view. Needs the reference runs in ../shared."""

import argparse
import os
import tempfile
from pathlib import Path

from core.workers.worker import SINGLE_THREADED

PARTS = ("reading", "memory", "slider", "turning")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.contacts", description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--gigabytes", type=float, default=3, help="the size of the dumps in the memory test")
    arguments = parser.parse_args()
    os.environ.update(SINGLE_THREADED)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from tests.benchmarks.contacts import memory, reading, slider, turning

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GRAINFIT_DATA"] = scratch
        if "reading" in arguments.parts:
            reading.measure(Path(scratch))
        if "memory" in arguments.parts:
            memory.measure(Path(scratch), arguments.gigabytes)
        if "slider" in arguments.parts:
            slider.measure(Path(scratch))
        if "turning" in arguments.parts:
            turning.measure(Path(scratch))


if __name__ == "__main__":
    main()
