from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.newtons import mean_forces, write_estimate
from core.contacts.estimation.results import Loading
from core.contacts.estimation.scores import Spread
from core.contacts.frames import WALL, ContactList, Particles
from core.contacts.measures import total_sizes
from core.contacts.reading.loading import read_runs
from core.contacts.run import Run
from core.errors import InputError
from core.workers.tasks import Runner
from tests.core.contacts.estimation import variants
from tests.core.contacts.estimation.samples import example, held_out, square_lattice, thinned, trial


def estimated(run, method="equilibrium"):
    return estimate_run(trial(method).estimator, run, Runner())


@pytest.fixture(scope="module")
def short():
    run = example("run3")
    return replace(run, frames=run.frames[-2:])


@pytest.mark.parametrize("method", ["equilibrium", "per-bin"])
@pytest.mark.parametrize("change", [variants.without_forces, variants.with_other_overlaps])
def test_neither_forces_nor_overlaps_reach_the_estimate(method, change):
    before, after = trial(method).estimate, estimated(change(held_out(method)), method)
    assert np.array_equal(before.roses, after.roses)
    if method == "equilibrium":
        assert np.array_equal(before.forces.relative, after.forces.relative)


def test_the_test_run_does_not_shape_the_estimator():
    training = [example("run1"), example("run2")]
    blind = train_and_test(training, variants.without_forces(example("run3")), "per-bin", Runner())
    assert blind.estimate.check is None
    assert np.array_equal(blind.estimate.roses, trial("per-bin").estimate.roses)


def test_scores_are_pearsons_r_of_binned_forces():
    estimate, run = trial("equilibrium").estimate, held_out("equilibrium")
    roses = {"true": [], "estimated": []}
    true = [total_sizes(frame.contacts) for frame in run.frames]
    for index, frame in enumerate(run.frames):
        x, y = frame.contacts.normals.astype(float).T
        for name, weights in (("true", true[index]), ("estimated", estimate.forces.of_frame(index))):
            sums = np.histogram(np.degrees(np.arctan2(y, x)) % 180, 180, (0, 180), weights=weights.astype(float))[0]
            roses[name].append(sums / sums.max())
    expected = pd.DataFrame(roses["true"]).corrwith(pd.DataFrame(roses["estimated"]))
    assert np.median(np.abs(estimate.check.bin_r - expected)) < 1e-6
    single = np.corrcoef(np.concatenate([each / each.mean() for each in true]), estimate.forces.relative)[0, 1]
    assert estimate.check.contact_r == pytest.approx(single, abs=1e-6)


def test_force_balance_beats_counting_contacts():
    check = trial("equilibrium").estimate.check
    assert check.contact_r > 0.82
    assert Spread.of(check.bin_r).median > max(0.9, Spread.of(check.baseline_r).median + 0.1)


def test_turning_the_sample_turns_the_estimate(short):
    before, after = estimated(short), estimated(variants.rotated(short, 30))
    assert np.corrcoef(before.forces.relative, after.forces.relative)[0, 1] > 0.9999
    assert np.median(np.abs(np.roll(before.roses, 30, axis=1) - after.roses)) < 1e-3


def test_newtons_match_the_simulation():
    run = held_out("equilibrium")
    means = mean_forces(trial("equilibrium").estimate, run, Loading(3e5, 1.0, "m"))
    assert means == pytest.approx([total_sizes(frame.contacts).mean() for frame in run.frames], rel=0.15)


def test_newtons_follow_the_unit_and_the_thickness(short):
    def in_millimetres(frame):
        particles = replace(frame.particles, centres=frame.particles.centres * 1e3, radii=frame.particles.radii * 1e3)
        return replace(frame, particles=particles, cell=replace(frame.cell, edges=frame.cell.edges * 1e3))

    scan = replace(variants.changed(short, "mm", in_millimetres), in_si_units=False)
    estimate = estimated(scan)
    in_metres = mean_forces(estimated(short), short, Loading(3e5, 1.0, "m"))
    assert mean_forces(estimate, scan, Loading(3e5, 0.01, "mm")) == pytest.approx(in_metres / 100, rel=1e-3)
    with pytest.raises(InputError, match="unit of length"):
        mean_forces(estimate, scan, Loading(3e5))


def test_a_piece_cut_from_the_sample_is_held_by_its_boundary(short):
    def cut(frame):
        inside = (np.abs(frame.cell.fractions(frame.particles.centres) - 0.5) < 0.4).all(axis=1)
        rows, contacts, particles = np.cumsum(inside) - 1, frame.contacts, frame.particles
        contacts = contacts.select(inside[contacts.first] & inside[contacts.second])
        return replace(
            frame,
            contacts=replace(contacts, first=rows[contacts.first], second=rows[contacts.second]),
            particles=Particles(particles.centres[inside], particles.radii[inside], ids=np.flatnonzero(inside)),
            cell=None,
        )

    assert estimated(variants.changed(short, "cut", cut)).check.contact_r > 0.75


def test_listed_walls_and_empty_frames_change_nothing_else(short):
    frame = short.frames[0]
    some = frame.contacts.select(np.r_[0, : len(frame.contacts)])
    walled = replace(frame, contacts=replace(some, second=np.r_[WALL, some.second[1:]]))
    empty = replace(frame, contacts=ContactList(np.empty((0, 2))), particles=None)
    estimate = estimated(replace(short, frames=(walled, empty)))
    assert np.array_equal(estimate.forces.relative, estimated(replace(short, frames=(frame,))).forces.relative)
    assert not estimate.roses[1].any() and "1 frame" in estimate.notes[0]
    assert np.isnan(estimate.check.bin_r).all()


def test_a_blurred_scan_needs_a_contact_gap(short):
    with pytest.raises(InputError, match="contact gap"):
        estimated(replace(variants.without_forces(variants.blurred(short, 0.01, gap=0)), origins=()))
    assert estimated(variants.blurred(short, 0.01, gap=0.03)).check.contact_r > 0.65


def test_a_training_run_is_never_scored_as_a_test():
    assert estimated(example("run1"), "per-bin").check is None
    copy = replace(thinned("run1", 5), key="other", name="copy")
    with pytest.raises(InputError, match="copy, repeats the training run run1"):
        train_and_test([example("run1"), example("run2")], copy, "per-bin", Runner())


@pytest.mark.parametrize("method", ["equilibrium", "per-bin"])
def test_unfit_runs_are_refused(method, short):
    with pytest.raises(InputError, match="run3 is a 3D sample"):
        estimated(replace(short, axes="xyz"), method)
    with pytest.raises(InputError, match="radi"):
        estimated(variants.changed(short, "bare", lambda frame: replace(frame, particles=None)), method)
    with pytest.raises(InputError, match="no contact forces to learn from"):
        train_and_test([variants.without_forces(example("run1"))], short, method, Runner())


def test_the_table_names_each_contact(tmp_path, short):
    estimate, loading = estimated(short), Loading(3e5, 1.0, "m")
    write_estimate(tmp_path / "forces.csv", estimate, short, loading)
    last, frame = pd.read_csv(tmp_path / "forces.csv").query("frame == 2"), short.frames[1]
    assert np.array_equal(last["particle 2"], frame.particles.ids[frame.contacts.second])
    assert last["force (N/m)"].mean() == pytest.approx(mean_forces(estimate, short, loading)[1], rel=1e-4)
    assert np.corrcoef(last["force (N/m)"], total_sizes(frame.contacts))[0, 1] > 0.7


def test_an_estimator_from_the_example_suits_the_full_campaign(shared):
    (run,) = read_runs([shared / "data" / "biaxial" / "run4"])
    check = estimated(replace(run, frames=run.frames[::20])).check
    assert check.contact_r > 0.82 and Spread.of(check.bin_r).median > 0.92


@pytest.mark.parametrize(("columns", "rows"), [(2, 8), (5, 5)])
@pytest.mark.parametrize("periodic", [(False, False), (False, True)])
def test_tiny_lattices_can_be_learnt_from_and_estimated(columns, rows, periodic):
    frame = square_lattice(columns, rows, periodic)
    loaded = replace(frame, contacts=replace(frame.contacts, normal_forces=np.ones(len(frame.contacts))))
    result = train_and_test([Run("a", (loaded,), "a")], Run("b", (frame,), "b"), "equilibrium", Runner())
    for forces in (result.estimate.forces, estimated(Run("a", (loaded,), "a")).forces):
        assert forces.relative.mean() == pytest.approx(1)
        assert np.isfinite(forces.mean_over_stress).all()


def thinly_listed(run, share):
    def thin(frame):
        return replace(
            frame, contacts=frame.contacts.select(np.random.default_rng(0).random(len(frame.contacts)) < share)
        )

    return variants.without_forces(variants.changed(run, "thin", thin))


def test_no_accuracy_is_quoted_for_a_sparse_list(short):
    estimate = estimated(thinly_listed(short, 0.65))
    assert estimate.forces.relative.any() and estimate.rehearsal is None
    assert "may lack the weak contacts" in estimate.notes[0] and "gap" not in estimate.notes[0]


def test_a_scan_that_bears_nothing_is_refused(short):
    with pytest.raises(InputError, match="nothing to estimate"):
        estimated(thinly_listed(replace(short, frames=short.frames[:1]), 0.003))
