"""Small samples: lattices whose forces are known, and a few frames of the example."""

import functools
from dataclasses import replace

import numpy as np

from core.contacts.estimation.estimating import train_and_test
from core.contacts.estimation.force_balance.built_in import read_samples, samples_path
from core.contacts.frames import Cell, Frame, Particles
from core.contacts.neighbours import find_contacts
from core.contacts.reading.loading import read_runs
from core.workers.tasks import Runner
from resources import RESOURCES

EXAMPLE = RESOURCES / "examples" / "biaxial"


def frame_of(centres, radii, cell=None):
    return Frame(0, find_contacts(centres, radii, cell, gap=1e-6), Particles(centres, radii), cell)


def square_lattice(columns, rows, periodic):
    """Discs of radius 1."""
    centres = 1.0 + 2 * np.indices((columns, rows)).reshape(2, -1).T
    cell = Cell(np.zeros(2), np.diag([2.0 * columns, 2.0 * rows]), np.array(periodic))
    return frame_of(centres, np.ones(len(centres)), cell)


def kept_sample(dimensions, is_bed=False, number=0):
    """Of a material that the built-in estimators did not learn from."""
    return read_samples(samples_path(dimensions, is_bed))[number][0]


@functools.cache
def example(name):
    return read_runs([EXAMPLE / name])[0]


def thinned(name, frames):
    run = example(name)
    kept = np.linspace(0, len(run.frames) - 1, frames).round().astype(int)
    return replace(run, frames=tuple(run.frames[index] for index in kept))


@functools.cache
def trial(method):
    """Trained on runs 1 and 2, and tested on `held_out(method)`."""
    training = [example("run1"), example("run2")]
    if method == "equilibrium":
        picked = zip(training, ((0, 16), (6, 32)), strict=True)
        training = [replace(run, frames=tuple(run.frames[k] for k in frames)) for run, frames in picked]
    return train_and_test(training, held_out(method), method, Runner())


def held_out(method):
    return thinned("run3", 6) if method == "equilibrium" else example("run3")
