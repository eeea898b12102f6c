"""A scan of spheres with no simulation: copies of a simulated periodic sample, taken out of their cell."""

import itertools

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QGraphicsView

from core.contacts.estimation.force_balance.built_in import read_samples, samples_path
from tests.benchmarks.features.tour import report, save_and_reopen

COPIES = {1: (2, 2, 2), 10: (4, 4, 5)}


def make_inputs(folder, scale):
    frame = next(frame for frame, _ in read_samples(samples_path(3, is_bed=False)) if frame.cell.periodic.all())
    inside = frame.cell.fractions(frame.particles.centres) @ frame.cell.edges
    shifts = np.array(list(itertools.product(*map(range, COPIES[scale])))) @ frame.cell.edges
    centres, radii = (shifts[:, None] + inside).reshape(-1, 3), np.tile(frame.particles.radii, len(shifts))
    (folder / "scan").mkdir()
    rows = np.column_stack([np.arange(len(radii)), centres, radii])
    np.savetxt(folder / "scan" / "grains.csv", rows, "%.8g", ",", header="id,x,y,z,radius", comments="")
    return f"{len(radii):,} spheres"


def on_the_command_line(terminal):
    terminal.run("Estimate a scan", "forces --test scan --out forces.csv --study scan.grainfit")
    terminal.run("Report", "report scan.grainfit --out scan.pdf")


def in_the_window(user):
    user.choose("Look at the files", "Open a folder", file="scan")
    user.press("Estimate a scan", "Yes, read")
    chart = user.find(QGraphicsView).viewport()
    user.drag("Turn the chains", chart, chart.rect().center(), chart.rect().center() + QPoint(150, 30))
    user.choose("Save a chart", "Edit and export", user.find(QGraphicsView))
    user.press("Save a chart", "Save", file="chains.pdf")
    user.press("Save a chart", "Close")
    user.press("Export the forces", "Export forces", file="window.csv")
    report(user)
    save_and_reopen(user)
