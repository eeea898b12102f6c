"""The built-in estimators on materials that played no part in making them, and on a large sample."""

import itertools
import resource
import time
from dataclasses import replace

import numpy as np

from core.contacts.estimation.estimating import estimate_run
from core.contacts.estimation.force_balance import spoiling
from core.contacts.estimation.force_balance.built_in import built_in_estimator, read_samples, samples_path
from core.contacts.estimation.force_balance.rehearsal import side_by_side
from core.contacts.frames import Frame, Particles
from core.contacts.neighbours import find_contacts
from core.contacts.run import Run
from core.workers.tasks import Runner
from resources.estimators.materials import CAMPAIGNS, materials
from tests.core.contacts.estimation.variants import without_forces

ERROR, GAP = 0.01, 0.03
SHOWN = ("friction", "rolling_resistance", "law", "boundary", "path")


def estimated(run):
    return estimate_run(built_in_estimator(run.dimensions), run, Runner())


def measure_materials(folder):
    """`folder` is where `resources.estimators.remake` made its runs."""
    print("| Campaign | R | Last frame alone | Foretold | With errors of 1% | Foretold | Material |")
    for campaign in (each for each in CAMPAIGNS if each.unseen):
        scores = []
        for material in materials(campaign, folder, "unseen"):
            run = replace(material.run, frames=material.run.frames[::2])
            row, last = [estimated(run).check.contact_r], run.frames[-1]
            for scan in (last, spoiling.blurred(last, ERROR, GAP, np.random.default_rng(0))):
                estimate = estimated(without_forces(replace(run, frames=(scan,))))
                row.append(np.corrcoef(side_by_side(last, scan, estimate.forces.relative))[0, 1])
                row += estimate.rehearsal.bounds if estimate.rehearsal else (np.nan, np.nan)
            scores.append(row)
            settings = " ".join(material.settings.get(name, "") for name in SHOWN)
            print(
                "| {} | {:.3f} | {:.3f} | {:.2f} to {:.2f} | {:.3f} | {:.2f} to {:.2f} | {} |".format(
                    campaign.name, *row, settings
                )
            )
        scores = np.array(scores)
        real = scores[:, [1, 4]]
        held = (scores[:, [2, 5]] <= real) & (real <= scores[:, [3, 6]])
        true = scores[:, [0, 1, 4]]
        print(f"{campaign.name}: mean {true.mean(axis=0).round(3)}, lowest {true.min(axis=0).round(3)}")
        print(f"{campaign.name}: the range held {held.sum()} of {held.size}", flush=True)


def measure_size():
    """A periodic sample of spheres, repeated and taken out of its cell."""
    frame = next(frame for frame, _ in read_samples(samples_path(3, is_bed=False)) if frame.cell.periodic.all())
    inside = frame.cell.fractions(frame.particles.centres) @ frame.cell.edges
    for repeats in (2, 4):
        shifts = np.array(list(itertools.product(range(repeats), repeat=3))) @ frame.cell.edges
        centres, radii = (shifts[:, None] + inside).reshape(-1, 3), np.tile(frame.particles.radii, len(shifts))
        run = Run("large", (Frame(0, find_contacts(centres, radii), Particles(centres, radii)),), axes="xyz")
        start = time.process_time()
        estimated(run)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{len(radii):,} spheres: {time.process_time() - start:.1f} s of processor time, and {peak:.2f} GB")
