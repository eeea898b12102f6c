from dataclasses import replace

import numpy as np
import pytest

from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.per_bin.estimator import bin_inputs, training_records
from core.contacts.estimation.per_bin.feature_study import study_features
from core.contacts.estimation.per_bin.network import train_network
from core.contacts.estimation.scores import Spread, r_per_bin
from core.contacts.frames import ContactList, Frame, Particles
from core.errors import InputError
from core.workers.tasks import Runner
from tests.core.contacts.estimation.samples import example, thinned, trial
from tests.core.contacts.estimation.variants import changed


def motionless(run):
    return changed(run, "still", lambda f: replace(f, particles=replace(f.particles, velocities=None, spins=None)))


def test_a_network_finds_a_curved_surface_under_noise():
    random = np.random.default_rng(0)
    x = random.random((4000, 3)) * [1, 100, 0]
    truth = 50 + 5 * np.sin(4 * x[:, 0]) * x[:, 1] / 100
    network = train_network(x[:3000], truth[:3000] + random.normal(0, 0.5, 3000), np.arange(3000) % 5 == 0)
    assert network.weights[0].shape == (3, 10)
    assert np.sqrt(np.mean((network(x[3000:]) - truth[3000:]) ** 2)) < 0.1


def test_inputs_are_summed_and_divided_by_the_largest_bin():
    angles = np.radians([10.5, 190.2, 100.5])
    contacts = ContactList(np.column_stack([np.cos(angles), np.sin(angles)]), np.array([0, 1, 2]), np.array([1, 2, 0]))
    particles = Particles(np.zeros((3, 2)), np.array([1.0, 2, 3]), np.array([[1.0, 0], [-1, 0], [7, 0]]))
    inputs = bin_inputs([Frame(0, contacts, particles)])
    assert {name: rose[0, [10, 100]].tolist() for name, rose in inputs.items()} == {
        "size": [1, 0.5],
        "count": [1, 0.5],
        "x-velocity": [1, 0.8],
        "y-velocity": [0, 0],
    }


def test_empty_frames_do_not_flatter_r():
    true, estimated = np.random.default_rng(0).uniform(0.8, 1, (2, 200, 3))
    true[:50] = estimated[:50] = 0
    assert np.abs(r_per_bin(true, estimated)).max() < 0.3


def test_the_networks_do_about_as_well_as_counting():
    estimator, check = trial("per-bin").estimator, trial("per-bin").estimate.check
    assert len(estimator.model.choices[0].networks) == 180
    assert Spread.of(check.bin_r).median == pytest.approx(Spread.of(check.baseline_r).median, abs=0.15)


def test_a_scan_without_velocities_uses_size_and_count():
    estimate = estimate_run(trial("per-bin").estimator, motionless(example("run3")), Runner())
    assert "particle size and coordination number only" in estimate.notes[0]
    assert Spread.of(estimate.check.bin_r).median > 0.6


def test_the_study_is_the_papers_table():
    study = study_features([example("run1"), example("run2")], example("run3"), Runner())
    assert [variant.name for variant in study.variants] == [f"ML{number:02}" for number in range(12)]
    assert [variant.share for variant in study.variants[7:]] == [1, 1 / 2, 1 / 4, 1 / 8, 1 / 16]
    assert np.array_equal(study.variants[0].bin_r, trial("per-bin").estimate.check.bin_r)
    medians = {variant.inputs: Spread.of(variant.bin_r).median for variant in study.variants[:7]}
    assert min(medians["count",], medians["size",]) > medians["spin",] + 0.1


def test_thinning_keeps_frames_on_both_sides():
    records = training_records([thinned("run1", 10)]).thinned(16)
    assert records.validating.tolist() == [False, True]


def test_too_few_frames_are_refused():
    with pytest.raises(InputError, match="have 4 frames with forces"):
        train_and_test([thinned("run1", 4)], example("run3"), "per-bin", Runner())
