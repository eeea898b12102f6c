import errno
import io
import json
import multiprocessing
import os
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core import atomic
from core.errors import InputError
from core.study import file
from core.study.codec import fingerprint
from core.study.file import open_study, save_study
from core.study.modelling import Modelling
from core.study.study import ReportOptions, Study
from core.tables.reading.files import read_table

OLD = Study(report=ReportOptions("Old <b>", logo=np.arange(200, dtype=np.uint8)))
NEW = Study(report=ReportOptions("New"))


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "Zoë [1].grainfit"
    save_study(OLD, path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def assert_untouched(path):
    assert fingerprint(open_study(path)) == fingerprint(OLD)
    assert list(path.parent.iterdir()) == [path]


def test_a_study_is_a_zip_of_json_and_plain_arrays(saved):
    with zipfile.ZipFile(saved) as archive:
        assert json.loads(archive.read("format.json"))["format"] == 3
        report = json.loads(archive.read("study.json"))["report"]
        logo = np.load(io.BytesIO(archive.read(f"arrays/{report['logo']['$array']}.npy")))
    assert (report["title"], logo.tolist()) == ("Old <b>", list(range(200)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_damage_is_reported_or_does_no_harm(saved, where, flipped):
    content = bytearray(saved.read_bytes())
    position = int(where * len(content))
    content[position] ^= flipped
    damaged = saved.with_name("damaged.grainfit")
    damaged.write_bytes(content if flipped else content[:position])
    try:
        assert fingerprint(open_study(damaged)) == fingerprint(OLD)
    except InputError as error:
        assert str(error).startswith(("damaged.grainfit is damaged", "damaged.grainfit is too large"))


def test_a_pickled_array_is_refused(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    rewrite(saved, lambda name, content: pickled.getvalue() if name.endswith(".npy") else content)
    with pytest.raises(InputError, match="damaged"):
        open_study(saved)


def test_a_newer_file_names_its_version(saved):
    rewrite(saved, lambda name, _: '{"format": 99, "grainfit": "7.1"}' if name == "format.json" else "?")
    with pytest.raises(InputError, match=r"newer Grainfit \(7\.1\)"):
        open_study(saved)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.grainfit cannot be opened"):
        open_study(tmp_path / "gone.grainfit")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_JSON_BYTES"])
def test_an_oversized_study_is_neither_opened_nor_written(saved, monkeypatch, limit):
    with monkeypatch.context() as patch:
        patch.setattr(file, limit, 100)
        for act in (open_study, lambda path: save_study(OLD, path)):
            with pytest.raises(InputError, match="too large"):
                act(saved)
    assert_untouched(saved)


def test_a_study_that_would_not_open_is_not_written(saved):
    with pytest.raises(TypeError):
        save_study(Study(report=ReportOptions(title=None)), saved)
    assert_untouched(saved)


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [("fsync", errno.ENOSPC, "disk is full"), ("replace", errno.EACCES, "open in another program")],
)
def test_a_full_disk_or_a_lock_leaves_the_old_file_whole(saved, monkeypatch, call, code, words):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, call, refuse)
    with pytest.raises(InputError, match=words):
        save_study(NEW, saved)
    assert_untouched(saved)


def test_a_read_only_file_is_not_replaced(saved, monkeypatch):
    # Permissions do not bind an administrator, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(InputError, match="read-only"):
        save_study(NEW, saved)
    assert_untouched(saved)


def die_while_saving(path):
    np.save = lambda *_, **__: os._exit(9)
    save_study(Study(report=ReportOptions("New", logo=OLD.report.logo)), path)


def test_a_kill_in_a_save_leaves_the_old_file_whole_and_a_later_save_tidies_up(saved, monkeypatch):
    process = multiprocessing.get_context("spawn").Process(target=die_while_saving, args=(saved,))
    process.start()
    process.join()
    assert (process.exitcode, len(list(saved.parent.iterdir()))) == (9, 2)
    assert open_study(saved).report.title == "Old <b>"
    monkeypatch.setattr(atomic, "ABANDONED_AFTER_SECONDS", -1)
    save_study(OLD, saved)
    assert_untouched(saved)


def test_a_table_that_moved_with_its_study_is_found(tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "runs.csv").write_text("a,y\n1,2\n3,4\n")
    study = Study.of(modelling=Modelling(read_table(old / "runs.csv")))
    save_study(study, old / "runs.grainfit")
    new = old.rename(tmp_path / "new")
    moved = open_study(new / "runs.grainfit")
    assert moved.files == [new.resolve() / "runs.csv"] and moved.modelling.basis == study.modelling.basis
