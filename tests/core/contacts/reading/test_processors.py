"""One file a processor, and the forms of dump that are not read."""

import itertools

import numpy as np
import pytest

from core.contacts.reading.formats.detection import is_dump
from core.contacts.reading.loading import read_runs
from core.errors import InputError
from tests.core.contacts.samples import assert_is_biaxial, biaxial, lammps_frame, only_run, particle_frame, write_run

STEPS = (0, 1, 1000)
PER_STEP = ("{kind}.{step}.{number}", "run2_{kind}.{number}.{step}.txt")


def write_pieces(folder, pattern, processors=3, headless=False):
    """Strips of the sample, and an empty file from a processor that has no particles."""
    sample = biaxial()
    owners = (np.argsort(np.argsort(sample.centres[:, 1])) * processors) // len(sample.centres)
    contacts = np.column_stack([sample.ids, sample.normal, sample.tangential])
    particles = np.column_stack([sample.numbers, sample.radii, sample.centres])
    for step in STEPS:
        for number in range(processors + 1):
            texts = {
                "contacts": lammps_frame(step, sample.box, contacts[owners[sample.first] == number]),
                "particles": lammps_frame(step, sample.box, particles[owners == number], "id radius x y"),
            }
            if headless and number:
                texts["contacts"] = "".join(texts["contacts"].splitlines(keepends=True)[9:])
            for kind in texts:
                with (folder / pattern.format(kind=kind, step=step, number=number)).open("a") as file:
                    file.write(texts[kind])
    return folder


@pytest.mark.parametrize(
    ("pattern", "headless"),
    [("{kind}.{number}.dump", False), *itertools.product(PER_STEP, (False, True))],
)
def test_the_pieces_are_joined_however_many_are_chosen(tmp_path, pattern, headless):
    run = only_run(write_pieces(tmp_path, pattern, headless=headless))
    assert run.measures.step.tolist() == list(STEPS) and not run.notes
    for frame in range(len(STEPS)):
        assert_is_biaxial(run, frame)
    lone = tmp_path / pattern.format(kind="contacts", step=1000, number=1)
    assert_is_biaxial(only_run(lone))
    assert only_run(lone.with_name(lone.name.replace("contacts", "particles"))).measures.particles[0] == 1900


def test_a_frame_that_one_processor_did_not_finish_is_left_out(tmp_path):
    path = write_pieces(tmp_path, "{kind}.{number}") / "contacts.1"
    path.write_text(path.read_text()[:-500])
    run = only_run(tmp_path)
    assert run.measures.step.tolist() == list(STEPS[:-1])
    assert any("some processor's file lacks" in note for note in run.notes)


@pytest.mark.parametrize("number", [0, 1])
def test_a_missing_piece_is_named(tmp_path, number):
    (write_pieces(tmp_path, "{kind}.{number}") / f"contacts.{number}").unlink()
    with pytest.raises(InputError, match=f"number {number} is missing"):
        only_run(tmp_path)


def test_bare_rows_of_many_steps_are_refused(tmp_path):
    """As LAMMPS writes them for `dump local` with % and no *."""
    write_pieces(tmp_path, "{kind}.{number}.dump", headless=True)
    for path in (tmp_path, tmp_path / "contacts.0.dump", tmp_path / "contacts.2.dump"):
        with pytest.raises(InputError, match="one processor's contacts only"):
            read_runs([path])


def test_bare_pieces_that_are_cut_off_or_absent(tmp_path):
    path = write_pieces(tmp_path, PER_STEP[0], headless=True) / "contacts.1000.1"
    path.write_text(path.read_text()[:-5])
    assert only_run(tmp_path).measures.step.tolist() == list(STEPS[:-1])
    path.unlink()
    with pytest.raises(InputError, match="number 1 is missing"):
        only_run(tmp_path)


def test_runs_that_are_numbered_from_0_stay_apart(tmp_path):
    sample = biaxial()
    for number in range(2):
        rows = np.column_stack([sample.ids, (1 + number) * sample.pushes])[number::2]
        (tmp_path / f"contacts{number}.dump").write_text(lammps_frame(0, sample.box, rows))
        (tmp_path / f"particles{number}.dump").write_text(particle_frame())
    assert [run.measures.contacts[0] for run in read_runs([tmp_path])] == [len(sample.ids) // 2] * 2
    assert only_run(tmp_path / "contacts1.dump").measures.contacts[0] == len(sample.ids) // 2


def test_the_empty_file_of_a_run_that_has_just_begun_is_no_piece(tmp_path):
    contacts = write_run(tmp_path, biaxial().ids, biaxial().pushes) / "contacts.dump"
    contacts.rename(tmp_path / "contacts0.dump").write_text(2 * (tmp_path / "contacts0.dump").read_text())
    (tmp_path / "contacts1.dump").touch()
    assert len(only_run(tmp_path).frames) == 2


def test_files_without_ids_are_not_guessed_at(tmp_path):
    sample = biaxial()
    for number in range(2):
        rows = np.column_stack([sample.radii, sample.centres])[number::2]
        (tmp_path / f"p.{number}").write_text(lammps_frame(0, sample.box, rows, "radius x y"))
    with pytest.raises(InputError, match="separate runs, or one file a processor"):
        read_runs([tmp_path])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dat", (-10).to_bytes(8, "little", signed=True) + b"DUMPCUSTOM\1\0\0\0", "binary dump.*binary2txt"),
        ("a.bin", bytes(8) + (1900).to_bytes(8, "little"), "binary dump.*binary2txt"),
        ("a.vtp", b'<?xml version="1.0"?>\n<VTKFile type="PolyData">', "cut off"),
        ("a.pvtu", b'<VTKFile type="PUnstructuredGrid">', "several pieces.*ParaView"),
        ("a.vtk", b"# vtk DataFile Version 4.2\nvtk output\nBINARY\n", "binary VTK file.*ParaView"),
        ("a.zst", b"\x28\xb5\x2f\xfd\0", "Zstandard. Unpack it"),
    ],
)
def test_a_form_that_is_not_read_is_named_with_its_remedy(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert is_dump(tmp_path / name)
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match=f"{name} is .*{message}"):
            read_runs([path])
    (write_run(tmp_path, biaxial().ids, biaxial().pushes) / "contacts.dump").unlink()
    assert only_run(tmp_path).notes[0].startswith(f"{name} is ")
