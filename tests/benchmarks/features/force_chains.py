"""The Force chains workspace and its commands, on frames that the examples do not hold, tiled for the large size."""

from pathlib import Path

import numpy as np

from core.contacts.estimation.results import METHOD_NAMES
from core.contacts.reading.loading import read_runs
from tests.benchmarks.contacts.dumps import tiled_texts
from tests.benchmarks.features.tour import finish
from tests.benchmarks.features.user import MOVING_ON

BIAXIAL = Path(__file__).parents[4] / "shared" / "data" / "biaxial"
SOURCES = {"train": "run4", "test": "run5", "scan": "run2"}
FRAMES = range(3, 201, 18)
TILES = {1: (1, 1), 10: (5, 2)}


def make_inputs(folder, scale):
    for name, source in SOURCES.items():
        original = BIAXIAL / source
        (run,) = read_runs([original])
        place = folder / "runs" / name if name != "scan" else folder / name
        place.mkdir(parents=True)
        history = np.loadtxt(original / "macro.csv", delimiter=",", skiprows=1)[FRAMES, :3]
        np.savetxt(place / "strains.csv", history, "%.10g", ",", header="step,time,axial_strain", comments="")
        frames = [
            [text.replace("STEP\nSTEP\n", f"STEP\n{step:.0f}\n") for text in tiled_texts(run.frames[at], *TILES[scale])]
            for at, step in zip(FRAMES, history[:, 0], strict=True)
        ]
        contacts, particles = zip(*frames, strict=True)
        (place / "particles.dump").write_text("".join(particles))
        if name != "scan":
            (place / "contacts.dump").write_text("".join(contacts))
    return f"{scale * len(run.fullest.particles):,} discs"


def on_the_command_line(terminal):
    terminal.run("Read two runs", "rose runs/train runs/test --out rose.csv --study runs.grainfit")
    training = "forces --train runs/train --test runs/test"
    terminal.run(
        "Train and test force balance", f"{training} --save-estimator estimator.grainfit --study forces.grainfit"
    )
    terminal.run("Train and test a network a bin", f"{training} --method per-bin")
    terminal.run("Estimate a scan", "forces --estimator estimator.grainfit --test scan --out forces.csv")
    terminal.run("Report", "report forces.grainfit --out forces.pdf")


def in_the_window(user):
    user.choose("Look at the files", "Open a folder", file="runs")
    user.press("Read two runs", "Yes, read")
    user.slide("Slider", "Frame")
    user.pick("Change the rose", "Quantity", "Tangential")
    user.choose("Change the rose", "Undo")
    user.press("Compare", "Compare")
    user.slide("Slider, two runs", "Frame")
    user.press("Curves", "Curves")
    user.view_tabs()
    _estimate(user)
    _apply(user)
    finish(user)


def _estimate(user):
    user.press(MOVING_ON, "Estimate")
    user.pick(MOVING_ON, "Method", METHOD_NAMES["per-bin"])
    user.press("Train and test a network a bin", "Train and test")
    user.pick(MOVING_ON, "Method", METHOD_NAMES["equilibrium"])
    user.press("Train and test force balance", "Train and test")
    user.view_tabs()
    user.open_tab(MOVING_ON, "Inputs")
    user.press("Study of inputs and data", "Run the study")


def _apply(user):
    user.choose("Look at the files", "Open a folder", file="scan")
    user.press("Find a scan's contacts", "Yes, read")
    user.press(MOVING_ON, "Apply")
    user.press("Estimate a scan", "Estimate forces")
    user.press("Export the forces", "Export forces", file="window.csv")
