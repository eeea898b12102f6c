"""Unnamed columns: the same contacts in many layouts give the same stress, or a question."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.contacts.reading.loading import read_run
from core.contacts.reading.survey import survey_runs
from core.errors import InputError
from core.workers.tasks import Runner
from tests.core.contacts.samples import (
    assert_is_biaxial,
    biaxial,
    in_3d,
    lammps_frame,
    only_run,
    particle_frame,
    write_run,
)

DECK = """units si
pair_style gran/hooke/history 1 NULL 0 NULL 0.5 0
compute q all pair/local {}  # a comment
"""


def lammps_groups(width):
    sample, random = biaxial(), np.random.default_rng(0)
    across = sample.normals[:, ::-1] * (1, -1)
    vectors = {
        "fx fy": sample.pushes,
        "p1 p2": sample.tangential,
        "dx dy": sample.branches,
        "approach": sample.normals * random.normal(0, 0.01, (len(across), 1)),
        "sliding": across * random.normal(0, 0.01, (len(across), 1)),
    }
    return {name: in_3d(vector)[:, :width] for name, vector in vectors.items()} | {
        "ids": sample.ids,
        "force": sample.normal,
        "index": np.arange(len(across)) + 1,
        "types": sample.ids % 2 + 1,
        "dist": sample.lengths,
        "overlap": sample.overlaps,
        "eng": sample.normal**2 / 7e7,
        "p4": np.linalg.norm(sample.tangential, axis=1),
    }


@settings(max_examples=20)
@given(st.data(), st.sampled_from([2, 3]), st.sampled_from(["force", "fx fy"]))
def test_lammps_columns_are_found_in_any_order(tmp_path_factory, data, width, normal):
    groups = lammps_groups(width)
    extras = data.draw(st.sets(st.sampled_from(sorted(groups))))
    order = data.draw(st.permutations(sorted({"ids", normal, "p1 p2", *extras})))
    assert_is_biaxial(only_run(write_run(tmp_path_factory.mktemp("run"), *(groups[name] for name in order))))


def liggghts_groups():
    sample = biaxial()
    ends, velocities = sample.centres[sample.second], np.random.default_rng(0).normal(0, 0.01, (len(sample.ids), 6))
    crosses = np.abs(sample.centres[sample.first] - ends - sample.branches).max(axis=1) > 1e-3
    return {
        "pos": np.hstack([in_3d(sample.centres[sample.first]), in_3d(ends)]),
        "vel": velocities,
        "id": np.column_stack([sample.ids, crosses]),
        "force": in_3d(sample.forces),
        "force_normal": in_3d(sample.pushes),
        "force_tangential": in_3d(sample.tangential),
        "history": in_3d(sample.tangential) * -4e-8,
        "delta": sample.overlaps,
    }


@pytest.mark.parametrize("particles", [True, False])
@pytest.mark.parametrize(
    "keywords",
    ["pos id force", "pos vel id force history delta", "pos force", "pos id force_normal force_tangential history"],
)
def test_liggghts_layouts(tmp_path, keywords, particles):
    groups = liggghts_groups()
    assert_is_biaxial(only_run(write_run(tmp_path, *map(groups.get, keywords.split()), particles=particles)))


def test_twelve_columns_can_be_velocities_and_not_forces(tmp_path):
    run = only_run(write_run(tmp_path, *map(liggghts_groups().get, ["pos", "vel"]), particles=False))
    assert not run.has_forces
    assert run.measures.contacts[0] == len(biaxial().ids)
    assert "holds no forces" in run.notes[0]


def test_geolammps_scales_its_normal_force_by_the_distance(tmp_path):
    sample = biaxial()
    starts = sample.centres[sample.first]
    ends = [in_3d(starts), sample.radii[sample.first], in_3d(starts - sample.branches), sample.radii[sample.second]]
    columns = in_3d(sample.tangential), sample.normal / sample.lengths, sample.ids, *ends
    assert_is_biaxial(only_run(write_run(tmp_path, *columns, particles=False)))


@pytest.mark.parametrize("reversed_at", [0, 1, -1])
def test_a_lone_file_with_branches_in_any_sign_convention(tmp_path, reversed_at):
    sample = biaxial()
    signs = np.where(np.sign(sample.first - sample.second) == reversed_at, -1, 1)[:, None]
    columns = [sample.ids, sample.normal, sample.tangential, sample.branches * signs]
    (tmp_path / "in.test").write_text(DECK.format("patom1 patom2 force p1 p2 dx dy"))
    assert_is_biaxial(only_run(write_run(tmp_path, *columns, particles=False)))


def test_a_scalar_that_does_not_balance_is_asked_about(tmp_path):
    sample = biaxial()
    (survey,) = survey_runs([write_run(tmp_path, sample.ids, np.random.default_rng(0).permutation(sample.normal))])
    with pytest.raises(InputError, match=r"c_q\[3\] may be the normal force"):
        read_run(survey, Runner())
    assert read_run(survey.confirmed(), Runner()).measures.mean_normal_force[0] == pytest.approx(sample.normal.mean())


def test_a_deck_one_folder_up_settles_what_the_numbers_cannot(tmp_path):
    sample = biaxial()
    (tmp_path / "in.test").write_text(DECK.format("patom1 &\n  patom2 force"))
    write_run(tmp_path / "post", sample.ids, np.random.default_rng(0).permutation(sample.normal))
    run = only_run(tmp_path)
    assert (run.name, run.in_si_units, run.origins[0].reading.basis) == (tmp_path.name, True, "in.test")
    assert run.measures.mean_normal_force[0] == pytest.approx(sample.normal.mean())


def test_liggghts_groups_come_in_their_own_order_whatever_the_deck_types(tmp_path):
    (tmp_path / "in.test").write_text("compute q all pair/gran/local force id pos\n")
    run = only_run(write_run(tmp_path, *map(liggghts_groups().get, ["pos", "id", "force"])))
    assert run.origins[0].reading.basis == "in.test"
    assert_is_biaxial(run)


def test_a_stale_deck_is_not_believed(tmp_path):
    sample = biaxial()
    (tmp_path / "in.test").write_text(DECK.format("patom1 patom2 p1 p2 force"))
    (survey,) = survey_runs([write_run(tmp_path, sample.ids, sample.normal, sample.tangential)])
    assert "in.test gives c_q[3] as 'tangential force, x'" in survey.doubts[0]
    assert_is_biaxial(read_run(survey.confirmed(), Runner()))


def test_friction_that_starts_late_is_not_missed(tmp_path):
    sample = biaxial()
    rows = [np.column_stack([sample.ids, sample.pushes, sample.tangential * share]) for share in (0, 1)]
    early, late = (lammps_frame("{}", sample.box, one) for one in rows)
    (tmp_path / "c.dump").write_text("".join((early if step < 8 else late).format(step) for step in range(9)))
    (tmp_path / "p.dump").write_text("".join(particle_frame("{}").format(step) for step in range(9)))
    assert_is_biaxial(only_run(tmp_path), frame=8)


def test_a_dump_of_wall_contacts_is_not_taken_for_a_run(tmp_path):
    sample, groups = biaxial(), liggghts_groups()
    write_run(tmp_path, groups["pos"], groups["id"], groups["force"])
    lowest = np.argsort(sample.centres[:, 1])[100:140]
    centres, down = in_3d(sample.centres[lowest]), np.outer(sample.radii[lowest], (0, 1, 0))
    rows = np.column_stack([centres - down, centres, np.zeros(40), np.arange(40) % 2, lowest + 1, down * 1e5])
    (tmp_path / "walls.dump").write_text(lammps_frame(0, sample.box, rows))
    run = only_run(tmp_path)
    assert_is_biaxial(run)
    assert "walls.dump are left out" in run.notes[0]
