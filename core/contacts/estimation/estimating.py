"""Training an estimator on some runs, and estimating another with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.contacts.estimation.force_balance.built_in import built_in_model
from core.contacts.estimation.force_balance.estimator import estimate_frames
from core.contacts.estimation.force_balance.examination import contact_notes, examine
from core.contacts.estimation.force_balance.rehearsal import rehearse
from core.contacts.estimation.force_balance.training import train
from core.contacts.estimation.per_bin import estimator as per_bin
from core.contacts.estimation.results import (
    BalanceModel,
    BalanceNetwork,
    Estimate,
    Estimator,
    Known,
    Method,
    PerBinModel,
    Trial,
)
from core.contacts.estimation.scores import Spread, check_against
from core.contacts.estimation.stages import Stage
from core.contacts.run import Run
from core.errors import InputError
from core.numbers import counted
from core.workers.tasks import Runner

# Each worker holds a frame's matrices.
MOST_PARTICLES = 100_000
TRAINING_SHARE = 0.6
NOTHING_KNOWN = Known()
SUPERSEDED = "This estimator is from release 0.1.0, so the built-in one took its place. Train again to replace it."


def train_and_test(
    training: Sequence[Run], test: Run, method: Method, runner: Runner, known: Known = NOTHING_KNOWN
) -> Trial:
    require_split(training, test, method)
    stage = Stage(runner, f"Learning from {counted(len(training), 'run')}…", 0, TRAINING_SHARE)
    model, training_r = (
        train(training, known.gravity, stage) if method == "equilibrium" else per_bin.train(training, stage)
    )
    names, keys = tuple(run.name for run in training), tuple(run.key for run in training)
    estimator = Estimator(model, names, keys, training_r)
    estimate = estimate_run(estimator, test, runner, known, TRAINING_SHARE)
    if estimate.check and estimate.check.is_scored_by_bin:
        estimator = replace(estimator, test_median_r=Spread.of(estimate.check.bin_r).median)
    return Trial(estimator, estimate)


def estimate_run(
    estimator: Estimator, run: Run, runner: Runner, known: Known = NOTHING_KNOWN, progress_so_far: float = 0.0
) -> Estimate:
    """Checked against the run's own forces if it has any, unless the estimator learnt from them."""
    require_usable(run, estimator.method)
    if estimator.dimensions != run.dimensions:
        raise InputError(
            f"{run.name} is a {run.dimensions}D sample, and this estimator is for {estimator.dimensions}D ones. "
            "Use the built-in estimator, or train one on runs like it."
        )
    if isinstance(estimator.model, PerBinModel):
        roses, notes = per_bin.estimate(estimator.model, run)
        estimate = Estimate(run.key, roses, None, None, notes, known=known)
    else:
        stage = Stage(runner, f"Estimating the forces of {run.name}…", progress_so_far)
        estimate = _balanced(estimator.model, run, known, stage)
    if run.key in estimator.run_keys:
        return replace(estimate, notes=(*estimate.notes, "The estimator learnt from this run, so it is no test."))
    return replace(estimate, check=check_against(run.frames, estimate.roses, estimate.forces))


def _balanced(model: BalanceNetwork | BalanceModel, run: Run, known: Known, stage: Stage) -> Estimate:
    notes: tuple[str, ...] = ()
    if isinstance(model, BalanceModel):
        model, notes = built_in_model(run.dimensions), (SUPERSEDED,)
    sample = examine(run, known.gravity, stage.part(0, 0.05))
    unlike, is_sparse = contact_notes(model, run, sample)
    roses, forces, own_r = estimate_frames(model, run.frames, sample.down, known, stage.part(0.05, 0.85))
    if not forces.relative.any():
        remedy = "its list of contacts" if run.lists_contacts else "its radii, or widen the contact gap (--gap)"
        raise InputError(
            f"Too few particles touch in {run.name} to bear a load, so there is nothing to estimate. Check {remedy}."
        )
    if slack := int(np.count_nonzero(forces.mean_over_stress == 0)):
        notes += (f"Too few particles touch to bear a load in {counted(slack, 'frame')}, so all forces there are 0.",)
    # The rehearsal's samples have all their contacts, so they say nothing of a network that is full of holes.
    rehearsal = None if run.has_forces or is_sparse else rehearse(model, sample, known, own_r, stage.part(0.85, 1))
    return Estimate(run.key, roses, forces, None, (*unlike, *notes), rehearsal, known)


def require_split(training: Sequence[Run], test: Run, method: Method) -> None:
    for run in (*training, test):
        require_usable(run, method)
    if not training:
        raise InputError("There is no run to learn from. Add a second run with forces.")
    for run in training:
        if run.dimensions != test.dimensions:
            raise InputError(
                f"{run.name} is {run.dimensions}D and {test.name} is {test.dimensions}D. Use runs of one kind."
            )
        if not run.has_forces:
            raise InputError(f"{run.name} has no contact forces to learn from. Train on runs with a contact dump.")
        if test.has_forces and _share_frames(run, test):
            raise InputError(
                f"The test run, {test.name}, repeats the training run {run.name}, which would flatter the score. "
                "Test on a run that is not used for training."
            )


def require_usable(run: Run, method: Method) -> None:
    if run.dimensions != 2 and method == "per-bin":
        raise InputError(f"{run.name} is a 3D sample, and the per-bin networks are for 2D samples. Use force balance.")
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
                f"{MOST_PARTICLES:,}. Use a part of the sample."
            )


def _share_frames(a: Run, b: Run) -> bool:
    """Whether most of one run's frames are also the other's, as in a copy or a thinned copy."""
    first, second = (
        {(len(frame.contacts), frame.contacts.normals[:8].tobytes()) for frame in run.frames if len(frame.contacts)}
        for run in (a, b)
    )
    return 2 * len(first & second) > min(len(first), len(second))
