"""Times every feature on the command line and in the window, on a usual input and on one ten times as large.

A pause is the event loop's longest, in wall time and, in brackets, in the processor time of the window's thread, which
holds on a busy machine. A row of several actions gives the worst. Each action is listed on standard error.
"""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from core.workers.worker import SINGLE_THREADED
from tests.benchmarks.features import calibration, force_chains, plant, scan, screening, start_up, surrogate, wide
from tests.benchmarks.features.results import Results, markdown
from tests.benchmarks.features.terminal import Terminal
from tests.benchmarks.features.tour import take_tour

WORKSPACES = {
    "surrogate": surrogate,
    "wide": wide,
    "screening": screening,
    "plant": plant,
    "calibration": calibration,
    "force-chains": force_chains,
    "scan": scan,
}
SIZES = {"usual": 1, "large": 10}
WAYS = ("window", "command")


def measure(workspace, scale, ways):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        results = Results(workspace.make_inputs(folder, scale))
        if "window" in ways:
            # A new process, since a page's first showing pays for its imports.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results.window = process.submit(take_tour, workspace.in_the_window, folder).result()
        if "command" in ways:
            workspace.on_the_command_line(terminal := Terminal(folder))
            results.commands = terminal.seconds
    return results


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.features", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["start-up", *WORKSPACES])
    parser.add_argument("--size", choices=SIZES)
    parser.add_argument("--through", choices=WAYS)
    arguments = parser.parse_args()
    scales = [scale for size, scale in SIZES.items() if arguments.size in (None, size)]
    ways = [way for way in WAYS if arguments.through in (None, way)]
    # An installed program is compiled.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(SINGLE_THREADED)
    if arguments.part in (None, "start-up"):
        print(start_up.measure(), end="\n\n", flush=True)
    for name, workspace in WORKSPACES.items():
        if arguments.part in (None, name):
            print(markdown(name, [measure(workspace, scale, ways) for scale in scales]), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
