"""Measured centres and radii, with and without a list of contacts."""

import numpy as np
import pytest

from core.contacts.measuring_error import measured_peak
from core.contacts.reading.assembly.frame import Geometry
from core.contacts.reading.checks import problem
from core.contacts.reading.loading import read_run
from core.contacts.reading.survey import survey_runs
from core.workers.tasks import Runner
from tests.core.contacts.samples import biaxial, only_run, rows_text, run_with, write_csv

PEGS = {"particles": ["frame", "id", "x", "y", "radius", "-"], "contacts": ["frame", "id1", "id2", "ft", "fn"]}


def write_scan(folder, bias, error):
    sample = biaxial()
    exact = np.column_stack([sample.centres, sample.radii * bias])
    scan = np.random.default_rng(3).normal(exact, error * 2 * sample.radii.mean())
    write_csv(folder / "scan.csv", "id,x,y,radius", sample.numbers, scan)
    return Geometry(period=tuple(sample.size))


@pytest.mark.parametrize(("bias", "error"), [(0.97, 0), (0.95, 0.005), (0.92, 0.01), (1.06, 0)])
def test_radii_that_are_all_off_are_scaled(tmp_path, bias, error):
    sample, run = biaxial(), run_with(write_scan(tmp_path, bias, error), tmp_path)
    found, real = (
        set(map(frozenset, np.c_[one.first, one.second].tolist())) for one in (run.frames[0].contacts, sample)
    )
    assert len(found) == pytest.approx(len(real), rel=0.1) and len(found & real) > 0.85 * len(real)
    assert run.frames[0].particles.radii.mean() == pytest.approx(sample.radii.mean(), rel=0.02)
    assert "than written" in run.notes[1]


def test_a_given_gap_leaves_the_radii_alone(tmp_path):
    write_scan(tmp_path, 0.9, 0)
    assert run_with(Geometry(gap=0), tmp_path).measures.contacts.tolist() == [0]


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("kind", ["lattice", "shaken lattice", "cloud"])
def test_particles_that_do_not_touch_are_not_swollen(kind, dimensions):
    random, side = np.random.default_rng(0), {2: 25, 3: 8}[dimensions]
    centres = 1.06 * np.indices((side,) * dimensions).reshape(dimensions, -1).T
    if kind == "shaken lattice":
        centres += random.uniform(-0.02, 0.02, centres.shape)
    if kind == "cloud":
        centres = np.zeros((1, dimensions))
        for point in random.uniform(0, side, (8000, dimensions)):
            if np.linalg.norm(centres - point, axis=1).min() > 1:
                centres = np.vstack([centres, point])
    peak = measured_peak(centres, np.full(len(centres), 0.5), None)
    assert (peak.radius_scale, peak.gap) == (1, 0)


@pytest.mark.parametrize(("bias", "error"), [(1, 0.01), (0.96, 0), (0.96, 0.02)])
def test_measured_positions_do_not_overrule_a_list(tmp_path, bias, error):
    write_csv(tmp_path / "pairs.csv", "id1,id2", biaxial().ids)
    assert run_with(write_scan(tmp_path, bias, error), tmp_path).measures.contacts[0] == len(biaxial().ids)


def test_exact_positions_sift_a_table_of_neighbours(tmp_path):
    sample = biaxial()
    near = np.argsort(np.linalg.norm(sample.centres - sample.centres[500], axis=1))[1:60]
    write_csv(tmp_path / "pairs.csv", "id1,id2", np.vstack([sample.ids, np.c_[np.full(59, 501), near + 1]]))
    assert run_with(write_scan(tmp_path, 1, 0), tmp_path).measures.contacts[0] == pytest.approx(
        len(sample.ids), rel=0.005
    )


def write_pegs(folder, frames):
    """Three discs in a row, whose forces are the frame's number."""
    discs = [[frame, k, 19.5 * k, 0.5 * k * k, 10, 0] for frame in frames for k in (1, 2, 3)]
    (folder / "grains.txt").write_text(rows_text(discs, ","))
    pairs = [[frame, k, k + 1, 0.5, frame + 0.5] for frame in frames for k in (1, 2)]
    (folder / "pairs.txt").write_text(rows_text(pairs, ","))
    return folder


@pytest.mark.parametrize("order", [list(PEGS), list(PEGS)[::-1]])
@pytest.mark.parametrize("frames", [[100], [100, 101, 102]])
def test_frame_columns_are_named_one_table_at_a_time(tmp_path, frames, order):
    (survey,) = survey_runs([write_pegs(tmp_path, frames)])
    survey = survey.with_meanings(order[0], PEGS[order[0]])
    assert len(frames) == 1 or "is the frame" in problem(survey)
    measures = read_run(survey.with_meanings(order[1], PEGS[order[1]]), Runner()).measures
    assert measures.step.tolist() == frames == (measures.mean_normal_force - 0.5).tolist()


def test_real_photoelastic_images(shared, tmp_path):
    folder = shared / "public" / "photoelastic"
    run = only_run(folder / "pegs_square" / "particle_positions.txt")
    assert run.measures.contacts[0] == pytest.approx(750, rel=0.1)
    pairs = np.loadtxt(folder / "sheared" / "contacts.csv", delimiter=",", skiprows=1)[:, :3]
    run = only_run(write_csv(tmp_path / "c.csv", "frame,id1,id2", pairs), folder / "sheared" / "particles.csv")
    assert run.measures.contacts.sum() == len(pairs)
