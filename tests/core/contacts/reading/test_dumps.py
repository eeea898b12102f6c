"""LAMMPS and LIGGGHTS dumps as they really come."""

import gzip
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.contacts.reading.files.strains import with_history
from core.contacts.reading.formats.detection import is_dump
from core.contacts.reading.formats.text import parse_rows
from core.contacts.reading.loading import RunReader, read_run, read_runs
from core.contacts.reading.survey import survey_runs
from core.errors import Cancelled, InputError
from core.workers.tasks import Runner
from tests.core.contacts.samples import (
    EXAMPLE,
    assert_is_biaxial,
    biaxial,
    lammps_frame,
    only_run,
    particle_frame,
    write_csv,
    write_run,
)

BOX = [(0, 10), (0, 10), (0, 10)]


def contact_rows():
    sample = biaxial()
    return np.column_stack([sample.ids, sample.normal, sample.tangential])


def pair_of_spheres(step, force):
    """The contacts and the particles of a frame in which two spheres press on each other."""
    contacts = lammps_frame(step, BOX, [[1, 2, force]]).replace("c_q[1] c_q[2] c_q[3]", "id1 id2 fn")
    return contacts, lammps_frame(step, BOX, [[1, 0.5, 1, 1, 1], [2, 0.5, 1.5, 1.5, 1.5]], "id radius x y z")


def write_pairs(folder, contact_steps, particle_steps):
    (folder / "c.dump").write_text("".join(pair_of_spheres(step, at + 1)[0] for at, step in enumerate(contact_steps)))
    (folder / "p.dump").write_text("".join(pair_of_spheres(step, 0)[1] for step in particle_steps))
    return folder


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=True)] * 3), max_size=6),
    st.sampled_from(["{!r}", "{:g}", "{:+.3E}", "{:20.10g}"]),
    st.sampled_from([" ", "\t", "   "]),
    st.sampled_from(["\n", " \n", "\r\n", " \r\n"]),
)
def test_numbers_are_parsed_as_python_parses_them(rows, spelling, gap, end):
    words = [[spelling.format(value) for value in row] for row in rows]
    text = "".join(gap.join(row) + end for row in words).encode()
    np.testing.assert_array_equal(parse_rows(text, len(rows), 3, "").T, np.array(words, float).reshape(-1, 3))


@pytest.mark.parametrize("text", [b"1 2 3\n4 5\n", b"1,5 2\n3 4 5\n"])
def test_a_ragged_row_is_named(text):
    with pytest.raises(InputError, match="row of 2 values where 3 are expected"):
        parse_rows(text, 2, 3, "Step 5")


@pytest.mark.parametrize(
    "resave",
    [
        gzip.compress,
        lambda text: gzip.compress(text[:50_000]) + gzip.compress(text[50_000:]),
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        bytes.rstrip,
        lambda text: b"ITEM: UNITS\nsi\nITEM: TIME\n0.5\n" + text + b"\n\n",
    ],
)
def test_however_it_was_saved(tmp_path, resave):
    for path in list(write_run(tmp_path, contact_rows()).iterdir()):
        path.write_bytes(resave(path.read_bytes()))
        assert is_dump(path)
    assert_is_biaxial(only_run(tmp_path))


def test_unsorted_sparse_ids_scaled_centres_and_element_names(tmp_path):
    sample, rows = biaxial(), contact_rows()
    rows[:, :2] *= 1000
    write_run(tmp_path, rows)
    scaled = (sample.centres - sample.box[:2, 0]) / sample.size
    particles = np.column_stack([2 * sample.radii, scaled, sample.numbers * 1000, np.full(len(scaled), -7)])[::-1]
    text = lammps_frame(0, sample.box, particles, "diameter xs ys id element").replace(" -7\n", " In\n")
    (tmp_path / "particles.dump").write_text(text)
    assert_is_biaxial(only_run(tmp_path))


@pytest.mark.parametrize("tilt", [-1, 1])
def test_a_triclinic_cell(tmp_path, tilt):
    """The same packing, described by an edge that is tilted by a whole width."""
    sample, (x, y, z) = biaxial(), biaxial().box
    xy = tilt * sample.size[0]
    box = [(x[0] + min(0, xy), x[1] + max(0, xy), xy), (*y, 0), (*z, 0)]
    particles = np.column_stack([sample.numbers, sample.radii, sample.centres])
    flags = "xy xz yz pp pp pp"
    (tmp_path / "p.dump").write_text(lammps_frame(0, box, particles, "id radius x y", flags))
    assert only_run(tmp_path).measures.contacts[0] == pytest.approx((sample.overlaps > 0).sum(), abs=2)
    (tmp_path / "c.dump").write_text(lammps_frame(0, box, contact_rows(), flags=flags))
    assert_is_biaxial(only_run(tmp_path))


def test_repeated_contacts_and_pairs_that_do_not_touch_are_left_out(tmp_path):
    sample, rows = biaxial(), contact_rows()
    mirrored = rows[:300][:, [1, 0, 2, 3, 4]] * (1, 1, 1, -1, -1)
    gaps = np.linalg.norm(sample.centres - sample.centres[0], axis=1) - sample.radii - sample.radii[0]
    near = [[1, other + 1, 0, 0, 0] for other in np.flatnonzero((gaps > 1e-5) & (gaps < 3e-3))]
    run = only_run(write_run(tmp_path, np.vstack([mirrored, near, rows])))
    assert_is_biaxial(run)
    assert [note.rpartition(": ")[2] for note in run.notes] == ["300.", f"{len(near)}."]


@pytest.mark.parametrize(
    ("contact_steps", "particle_steps", "forces"),
    [
        ([0, 1, 0, 10], [0, 1, 0, 10], [1, 2, 3, 4]),
        ([0, 10, 10, 20], [0, 5, 10, 15, 20], [1, 2, 3, 4]),
        ([0, 10, 20, 0, 10], [0, 5, 10, 15, 20, 25, 0, 5, 10], [1, 2, 3, 4, 5]),
        ([0, 5, 10, 15, 20], [0, 10, 20], [1, 3, 5]),
    ],
)
def test_frames_are_matched_by_step(tmp_path, contact_steps, particle_steps, forces):
    run = only_run(write_pairs(tmp_path, contact_steps, particle_steps))
    assert run.measures.mean_normal_force.tolist() == forces
    assert any("lacks their step: 2" in note for note in run.notes) == (len(forces) < len(contact_steps))


def test_a_crash_at_any_byte_costs_only_the_last_frame(tmp_path):
    text = (write_pairs(tmp_path, [0, 1, 2], [0, 1, 2]) / "c.dump").read_text()
    for length in range(text.rindex("ITEM: TIMESTEP") + 1, len(text) - 3, 4):
        (tmp_path / "c.dump").write_text(text[:length])
        run = only_run(tmp_path)
        assert run.measures.mean_normal_force.tolist() == [1, 2]
        assert any("stops part-way" in note for note in run.notes)


def test_a_gzip_stream_that_was_cut_off(tmp_path):
    for name in ("contacts.dump.gz", "particles.dump.gz"):
        (tmp_path / name).write_bytes((EXAMPLE / "run1" / name).read_bytes()[:500_000])
    run = only_run(tmp_path)
    assert run.measures.step.tolist() == [3750 * frame for frame in range(len(run.frames))]
    texts = [zlib.decompressobj(31).decompress(path.read_bytes()) for path in tmp_path.iterdir()]
    assert len(run.frames) == min(text.count(b"TIMESTEP") for text in texts) - 1


def test_a_damaged_gzip_stream_is_named(tmp_path):
    packed = bytearray(gzip.compress(particle_frame().encode()))
    packed[-6] ^= 1
    (tmp_path / "p.gz").write_bytes(packed)
    with pytest.raises(InputError, match="damaged gzip file"):
        only_run(tmp_path)


def test_a_general_triclinic_cell(tmp_path):
    rows, edges = [[1, 0.6, 0.5, 1.5, 1.5], [2, 0.6, 9.7, 2, 2]], [(10, 1, 0, 0), (0, 10, 0, 0), (0, 0, 10, 0)]
    (tmp_path / "p.dump").write_text(lammps_frame(0, edges, rows, "id radius x y z", "abc origin pp ff ff"))
    assert only_run(tmp_path).frames[0].contacts.lengths == pytest.approx([np.linalg.norm([0.8, 0.5, 0.5])])


def test_one_file_a_frame_in_the_order_of_the_steps(tmp_path):
    for name in ("a", "b"):
        for step in (0, 500, 1000):
            contacts, particles = pair_of_spheres(step, step + (name == "b"))
            empty = contacts.replace("ENTRIES\n1", "ENTRIES\n0").rpartition("1 2 ")[0]
            (tmp_path / f"{name}_pair{step}.txt").write_text(contacts if step else empty)
            (tmp_path / f"{name}_atom{step}.txt").write_text(particles)
    a, b = read_runs([tmp_path])
    assert a.measures.contacts.tolist() == [0, 1, 1]
    assert (a.measures.mean_normal_force[2], b.measures.mean_normal_force[2]) == (1000, 1001)
    assert b.origins[1].label == "b_atom0.txt … b_atom1000.txt"


def test_a_lone_contact_file_finds_its_particles_or_says_what_is_missing(tmp_path):
    assert_is_biaxial(only_run(write_run(tmp_path, contact_rows()) / "contacts.dump"))
    (tmp_path / "particles.dump").write_text(pair_of_spheres(0, 1)[1])
    with pytest.raises(InputError, match="Add the particle dump"):
        only_run(tmp_path / "contacts.dump")


def test_the_particles_of_another_run_are_refused(tmp_path):
    sample = biaxial()
    write_run(tmp_path, contact_rows())
    rows = np.column_stack([sample.numbers, sample.radii, np.random.default_rng(0).permutation(sample.centres)])
    (tmp_path / "particles.dump").write_text(lammps_frame(0, sample.box, rows, "id radius x y"))
    (tmp_path / "in.test").write_text("compute q all pair/local patom1 patom2 force\n")
    with pytest.raises(InputError, match="far apart"):
        only_run(tmp_path)


def test_files_from_two_runs_are_not_paired():
    with pytest.raises(InputError, match=r"particles\.dump\.gz has no step and cell in common"):
        only_run(EXAMPLE / "run1" / "contacts.dump.gz", EXAMPLE / "run2" / "particles.dump.gz")


def test_a_frame_past_the_limit_is_refused(tmp_path):
    (tmp_path / "p.dump").write_text(particle_frame().replace("\n1900\n", "\n6000000\n"))
    with pytest.raises(InputError, match="up to 5,000,000"):
        only_run(tmp_path)


def test_a_long_run_is_thinned_but_wholly_measured():
    (survey,) = survey_runs([EXAMPLE / "run1"])
    run = read_run(survey, Runner(), most_bytes=1_500_000)
    assert sum(frame.nbytes for frame in run.frames) <= 1_500_000
    assert [round(100 * frame.strain, 6) for frame in run.frames] == [0, 3, 6, 9, 12, 15]
    assert len(run.measures) == 41
    assert "keeps 6 of 41 frames" in run.notes[-1]


def test_memory_does_not_grow_with_the_file(tmp_path):
    peaks, contacts = [], lammps_frame("{}", biaxial().box, contact_rows())
    for frames in (40, 120):
        (tmp_path / "c.dump").write_text("".join(map(contacts.format, range(frames))))
        (tmp_path / "p.dump").write_text("".join(map(particle_frame("{}").format, range(frames))))
        reader = RunReader(survey_runs([tmp_path])[0], Runner())
        tracemalloc.start()
        assert len(reader.measure(lambda _: None)) == frames
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_reading_can_be_cancelled():
    runner = Runner(lambda progress: runner.cancel())
    with pytest.raises(Cancelled):
        read_runs([EXAMPLE / "run1"], runner)


def test_a_header_pasted_with_non_breaking_spaces(tmp_path):
    lines = (write_run(tmp_path, contact_rows()) / "contacts.dump").read_text().splitlines(keepends=True)
    header = [lines[0], *(line.replace(" ", "\N{NO-BREAK SPACE}") for line in lines[1:9])]
    (tmp_path / "contacts.dump").write_text("".join(header + lines[9:]), encoding="utf-8")
    assert_is_biaxial(only_run(tmp_path))


@pytest.mark.parametrize("frames", [1, 2, 8, 9, 10])
def test_strains_can_be_added_to_a_thinned_run(tmp_path, frames):
    steps = range(0, 10 * frames, 10)
    (survey,) = survey_runs([write_pairs(tmp_path, steps, steps)])
    run = read_run(survey, Runner(), most_bytes=300)
    assert len(run.frames) < max(frames, 3)
    labelled = with_history(run, write_csv(tmp_path / "a.csv", "step,strain [%]", [0, 50, 100], [0, 5, 10]))
    assert [frame.strain for frame in labelled.frames] == pytest.approx([frame.step / 1000 for frame in run.frames])
    assert labelled.key == run.key
    with pytest.raises(InputError, match="do not match the frames"):
        with_history(run, write_csv(tmp_path / "b.csv", "step,strain", [500, 600, 700], [0, 1, 2]))
