"""Training an estimator on some runs, and estimating another with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.contacts.estimation.force_balance import estimator as force_balance
from core.contacts.estimation.force_balance.rehearsal import frames_to_keep, rehearse
from core.contacts.estimation.per_bin import estimator as per_bin
from core.contacts.estimation.results import BalanceModel, Estimate, Estimator, Method, Trial
from core.contacts.estimation.scores import Spread, check_against
from core.contacts.estimation.stages import Stage
from core.contacts.run import Run
from core.errors import InputError
from core.numbers import counted
from core.workers.tasks import Runner

# The factors of a frame's matrix grow faster than the frame, and each worker holds its own.
MOST_PARTICLES = 100_000
TRAINING_SHARE = 0.6
# Of the contacts. In a sample that stands, nearly all bear a load.
LEAST_LOADED = 0.5


def train_and_test(training: Sequence[Run], test: Run, method: Method, runner: Runner) -> Trial:
    require_split(training, test, method)
    stage = Stage(runner, f"Learning from {counted(len(training), 'run')}…", 0, TRAINING_SHARE)
    model, training_r = (force_balance.train if method == "equilibrium" else per_bin.train)(training, stage)
    names, keys = tuple(run.name for run in training), tuple(run.key for run in training)
    estimator = Estimator(model, names, keys, training_r)
    estimate = estimate_run(estimator, test, runner, TRAINING_SHARE)
    if estimate.check and estimate.check.is_scored_by_bin:
        estimator = replace(estimator, test_median_r=Spread.of(estimate.check.bin_r).median)
    if method == "equilibrium":
        estimator = replace(estimator, test_frames=frames_to_keep(test.frames))
    return Trial(estimator, estimate)


def estimate_run(estimator: Estimator, run: Run, runner: Runner, progress_so_far: float = 0.0) -> Estimate:
    """Checked against the run's own forces if it has any, unless the estimator learnt from them."""
    require_usable(run, estimator.method)
    forces, rehearsal, notes = None, None, tuple[str, ...]()
    if isinstance(estimator.model, BalanceModel):
        stage = Stage(runner, f"Estimating the forces of {run.name}…", progress_so_far)
        notes = force_balance.surface_notes(run, stage.part(0, 0))
        unlike, is_sparse = force_balance.coordination_notes(estimator.model, run, stage.part(0, 0))
        notes += unlike
        roses, forces = force_balance.estimate(estimator.model, run.frames, stage.part(0, 0.9))
        if not forces.relative.any():
            remedy = "its list of contacts" if run.lists_contacts else "its radii, or widen the contact gap (--gap)"
            raise InputError(
                f"Too few particles touch in {run.name} to bear a load, so there is nothing to estimate. "
                f"Check {remedy}."
            )
        # The test frames have all their contacts, so their score says nothing of a network that is full of holes.
        if not (run.has_forces or is_sparse or np.mean(forces.relative > 0) < LEAST_LOADED):
            rehearsal = rehearse(estimator.model, estimator.test_frames, run.frames, stage.part(0.9, 1))
        if slack := int(np.count_nonzero(forces.mean_over_stress == 0)):
            notes += (
                f"Too few particles touch to bear a load in {counted(slack, 'frame')}, so all forces there are 0.",
            )
    else:
        roses, notes = per_bin.estimate(estimator.model, run)
    if run.key in estimator.run_keys:
        return Estimate(run.key, roses, forces, None, (*notes, "The estimator learnt from this run, so it is no test."))
    return Estimate(
        run_key=run.key,
        roses=roses,
        forces=forces,
        check=check_against(run.frames, roses, forces),
        notes=notes,
        rehearsal=rehearsal,
    )


def require_split(training: Sequence[Run], test: Run, method: Method) -> None:
    for run in (*training, test):
        require_usable(run, method)
    if not training:
        raise InputError("There is no run to learn from. Add a second run with forces.")
    for run in training:
        if not run.has_forces:
            raise InputError(f"{run.name} has no contact forces to learn from. Train on runs with a contact dump.")
        if test.has_forces and _share_frames(run, test):
            raise InputError(
                f"The test run, {test.name}, repeats the training run {run.name}, which would flatter the score. "
                "Test on a run that is not used for training."
            )


def require_usable(run: Run, method: Method) -> None:
    if run.dimensions != 2:
        raise InputError(f"{run.name} is a 3D sample. Both force estimators are for 2D samples (discs) only.")
    touching = [frame for frame in run.frames if not frame.contacts.at_wall.all()]
    if not touching:
        raise InputError(f"No particles touch in {run.name}, so it has no forces to estimate. Check its radii.")
    if method == "per-bin":
        return
    for frame in touching:
        if frame.particles is None or frame.particles.radii is None or frame.contacts.first is None:
            raise InputError(
                f"Force balance needs each particle's centre and radius, and who touches whom, and {run.name} lacks "
                "them. Open its particle file together with its contacts."
            )
        if len(frame.particles) > MOST_PARTICLES:
            raise InputError(
                f"{run.name} has {len(frame.particles):,} particles, and force balance takes up to "
                f"{MOST_PARTICLES:,}. Use a part of the sample, or the per-bin networks."
            )


def _share_frames(a: Run, b: Run) -> bool:
    """Whether most of one run's frames are also the other's, as in a copy or a thinned copy."""
    first, second = (
        {(len(frame.contacts), frame.contacts.normals[:8].tobytes()) for frame in run.frames if len(frame.contacts)}
        for run in (a, b)
    )
    return 2 * len(first & second) > min(len(first), len(second))
