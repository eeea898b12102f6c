"""Frames a second while 50,000 spheres are turned in the real window, with both charts painted each time."""

import itertools
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from app.force_chains.workspace import ROSES
from app.shell.application import application
from core.contacts.frames import ContactList, Frame, Particles
from core.contacts.reading.loading import read_runs
from core.contacts.viewpoint import Viewpoint
from core.workers.pool import Pool
from tests.core.contacts.samples import DUMPS
from tests.screenshots.stage import Stage

MOVES, SPHERES = 20, 50_000
VIEWS = {
    "the strong chains": Viewpoint(),
    "every contact": Viewpoint(above=0),
    "every sphere": Viewpoint(above=0, spheres=True),
}


def stacked_run():
    """Copies of a walled sample, stacked into a cube."""
    (run,) = read_runs([DUMPS / "walled3d"])
    contacts, particles = run.frames[-1].contacts, run.frames[-1].particles
    side = int(np.ceil((SPHERES / len(particles)) ** (1 / 3)))
    places = np.array(list(itertools.product(range(side), repeat=3)))[: -(-SPHERES // len(particles))]
    shifts, copies = places * (np.ptp(particles.centres, axis=0) + particles.radii.mean()), len(places)
    starts = np.repeat(np.arange(copies) * len(particles), len(contacts))
    columns = {name: np.concatenate([one] * copies) for name, one in vars(contacts).items() if one is not None}
    columns |= {name: columns[name] + starts for name in ("first", "second")}
    centres = (shifts[:, None] + particles.centres).reshape(-1, 3).astype(np.float32)
    frame = Frame(0, ContactList(**columns), Particles(centres, np.tile(particles.radii, copies)))
    return replace(run, frames=(frame,))


def turn(view):
    start, middle = time.process_time(), view.viewport().rect().center()
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    for move in range(1, MOVES + 1):
        QTest.mouseMove(view.viewport(), middle + QPoint(8 * move, move))
        application().processEvents()
    seconds = time.process_time() - start
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=middle + QPoint(8 * MOVES, MOVES))
    return MOVES / seconds


def measure(scratch):
    application()
    run = stacked_run()
    print(f"{len(run.fullest.particles):,} spheres, {len(run.fullest.contacts):,} contacts")
    with Pool(warm_modules=()) as pool:
        stage = Stage(pool, scratch)
        session, workspace = stage.window.session, stage.window.show_workspace("force-chains")
        for name, viewpoint in VIEWS.items():
            session.store(contacts=replace(session.study.contacts, runs=(run,), viewpoint=viewpoint))
            workspace.go_to(ROSES)
            stage.settle()
            rate = turn(workspace.page(ROSES).network)
            print(f"Turning {name}: {rate:.0f} frames a second by processor time (target 15)")
            stage.shoot(name)
        stage.close()
