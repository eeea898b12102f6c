"""The built-in estimators, on samples from other decks and solvers than those that they learnt from."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.force_balance import spoiling
from core.contacts.estimation.force_balance.built_in import FOLDER, built_in_estimator, read_samples, samples_path
from core.contacts.estimation.force_balance.rehearsal import side_by_side
from core.contacts.estimation.newtons import mean_forces, run_with_estimate, write_estimate
from core.contacts.estimation.results import BalanceModel, Known, Loading
from core.contacts.measures import total_sizes
from core.contacts.reading.loading import read_runs
from core.contacts.run import Run
from core.errors import InputError
from core.workers.tasks import Runner
from tests.core.contacts.estimation import variants
from tests.core.contacts.estimation.samples import example, frame_of, kept_sample

DUMPS = Path(__file__).parents[3] / "data" / "dumps"


def run_of(frame, name="sample"):
    return Run(name, (frame,), name, "xyz"[: frame.dimensions])


def estimated(run, **known):
    return estimate_run(built_in_estimator(run.dimensions), run, Runner(), Known(**known))


@pytest.fixture(scope="module")
def box():
    """YADE's 500 spheres between six walls, at 10 kPa."""
    return read_runs([DUMPS / "yade" / "rec"])[0]


def test_they_are_small_and_hold_only_numbers():
    paths = list(FOLDER.glob("*.npz"))
    assert len(paths) == 6 and sum(path.stat().st_size for path in paths) < 10e6
    for path in paths:
        with np.load(path, allow_pickle=False) as file:
            assert all(array.dtype.kind in "fu" for array in file.values())


@pytest.mark.parametrize("name", ["walled2d", "walled3d", "cylinder"])
def test_samples_between_walls(name):
    """Soft and dense, so that statics leaves much open."""
    estimate = estimated(read_runs([DUMPS / name])[0])
    assert estimate.forces.down is None and estimate.check.contact_r > 0.5


def test_newtons_in_3d_match_the_simulation(box, tmp_path):
    estimate, loading = estimated(box), Loading(1e4, length_unit="m")
    true = total_sizes(box.frames[-1].contacts.between_particles())
    shown = run_with_estimate(estimate, box, loading).frames[-1].contacts.normal_forces
    assert shown.mean() == pytest.approx(true.mean(), rel=0.15)
    write_estimate(tmp_path / "forces.csv", estimate, box, loading)
    table = pd.read_csv(tmp_path / "forces.csv").tail(len(true))
    turn, rise = np.radians(table[["direction (deg)", "elevation (deg)"]].to_numpy().T)
    lines = np.column_stack([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])
    assert np.abs((lines * box.frames[-1].contacts.between_particles().normals).sum(axis=1)).min() > 0.9999
    assert table["force (N)"].to_numpy() == pytest.approx(shown, abs=1e-3 * float(shown.mean()))


def test_spheres_give_nothing_away_and_may_be_turned():
    frames = [frame for frame, _ in read_samples(samples_path(3, is_bed=False))]
    run = run_of(next(frame for frame in frames if frame.cell.periodic.all()))
    before = estimated(run).forces.relative
    assert np.array_equal(before, estimated(variants.with_other_overlaps(run)).forces.relative)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    assert np.corrcoef(before, estimated(variants.turned_by(run, turn)).forces.relative)[0, 1] > 0.999


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_bed_is_found_and_estimated(dimensions):
    run = run_of(kept_sample(dimensions, is_bed=True))
    estimate = estimated(run)
    assert estimate.forces.down == pytest.approx(-np.eye(dimensions)[1], abs=0.02)
    assert estimate.check.contact_r > max(0.8, estimated(run, gravity="none").check.contact_r + 0.1)
    with pytest.raises(InputError, match="density"):
        mean_forces(estimate, run, Loading(1e3, length_unit="m"))


def test_the_density_gives_a_bed_its_newtons(shared):
    (run,) = read_runs([shared / "data" / "liggghts3d"])
    estimate = estimated(run)
    true = total_sizes(run.frames[-1].contacts).mean()
    assert mean_forces(estimate, run, Loading(density=2650, length_unit="m"))[-1] == pytest.approx(true, rel=0.15)
    assert estimate.check.contact_r > 0.8


def test_a_bed_bears_the_weight_of_its_particles():
    """Vertically, the sum of branch times force is that of weight times height, where no side wall takes a share."""
    frames = [frame for frame, _ in read_samples(samples_path(2, is_bed=True))]
    run = run_of(frame := next(frame for frame in frames if frame.cell.periodic[0]))
    forces = run_with_estimate(estimated(run), run, Loading(None, 0.01, "mm", density=2500)).frames[0].contacts
    heights, radii = frame.particles.centres[:, 1] / 1e3, frame.particles.radii / 1e3
    moment = forces.normal_forces @ (forces.lengths / 1e3 * forces.normals[:, 1] ** 2)
    assert moment == pytest.approx(2500 * 9.81 * 0.01 * np.pi * radii**2 @ (heights - radii), rel=0.2)


def test_gravity_must_lie_in_the_sample():
    with pytest.raises(InputError, match="cannot be along z"):
        estimated(run_of(kept_sample(2)), gravity="-z")


def test_a_true_friction_and_load_do_better_than_false_ones():
    run = run_of(example("run1").frames[20])
    told, misled = (estimated(run, friction=mu, stress_ratio=ratio) for mu, ratio in ((0.3, 0.4), (0.0, 0.0)))
    assert told.check.contact_r > misled.check.contact_r + 0.02


@pytest.mark.parametrize(("error", "gap"), [(0, 0), (0.015, 0.04)])
def test_the_foretold_range_holds_the_true_score(error, gap):
    truth = example("run1").frames[25]
    scan = spoiling.blurred(truth, error, gap, np.random.default_rng(1))
    estimate = estimated(variants.without_forces(run_of(scan)))
    low, high = estimate.rehearsal.bounds
    assert low < np.corrcoef(side_by_side(truth, scan, estimate.forces.relative))[0, 1] < high < low + 0.3
    assert estimate.rehearsal.flaws.error == pytest.approx(error, abs=0.005)


def test_training_in_3d_learns_from_its_runs(box):
    first = run_of(spoiling.piece(kept_sample(3), 200), "first")
    estimator = train_and_test([first], box, "equilibrium", Runner()).estimator
    again = estimate_run(estimator, replace(first, key="again"), Runner())
    assert again.check.contact_r > estimated(first).check.contact_r + 0.005
    with pytest.raises(InputError, match="is for 3D ones"):
        estimate_run(estimator, run_of(kept_sample(2)), Runner())


def test_an_estimator_of_the_first_release_gives_way_to_the_built_in_one():
    run, old = run_of(kept_sample(2)), replace(built_in_estimator(2), model=BalanceModel((3.5, 4.2)))
    estimate = estimate_run(old, run, Runner())
    assert np.array_equal(estimate.forces.relative, estimated(run).forces.relative)
    assert "built-in one took its place" in estimate.notes[-1]


@pytest.mark.parametrize("shape", [(14, 1, 1), (5, 5, 1), (2, 2, 2), (5, 5, 5)])
@pytest.mark.parametrize("gravity", ["none", "-y"])
def test_rows_sheets_and_lattices_get_finite_forces(shape, gravity):
    centres = 2.0 * np.indices(shape).reshape(len(shape), -1).T
    frame = frame_of(centres, np.ones(len(centres)))
    frame = replace(frame, contacts=replace(frame.contacts, normal_forces=np.ones(len(frame.contacts))))
    forces = estimated(run_of(frame), gravity=gravity).forces
    assert forces.relative.mean() == pytest.approx(1, abs=1e-4) and np.isfinite(forces.mean_over_stress).all()
