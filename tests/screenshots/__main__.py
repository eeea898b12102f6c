"""Regenerate the manual's pictures. Each other file here has a `scene(stage)`."""

import argparse
import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from core.workers.worker import SINGLE_THREADED

HERE = Path(__file__).parent
SCENES = [found.name for found in pkgutil.iter_modules([HERE]) if found.name not in ("__main__", "stage")]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.screenshots", description=__doc__)
    parser.add_argument("scenes", nargs="*", default=SCENES, metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--scale", default="1", help="1.5 for a screen at 150%%")
    parser.add_argument("--size", default="1366x700", help="in logical pixels: 911x480 is a small laptop at 150%%")
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "docs" / "images")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.environ.update(SINGLE_THREADED, QT_SCALE_FACTOR=arguments.scale)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

    from app.shell.application import application, collect_garbage_in_window_thread
    from core.workers.pool import Pool
    from tests.app.headlines import headlines_that_fit
    from tests.screenshots.stage import Stage

    faults = []
    sys.excepthook = lambda *fault: (faults.append(fault), sys.__excepthook__(*fault))
    collect_garbage_in_window_thread(application(arguments.dark))
    with Pool() as pool, headlines_that_fit():
        for name in arguments.scenes:
            with tempfile.TemporaryDirectory() as data:
                os.environ["GRAINFIT_DATA"] = data
                stage = Stage(pool, arguments.out, tuple(map(int, arguments.size.split("x"))))
                importlib.import_module(f"tests.screenshots.{name}").scene(stage)
                stage.close()
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
