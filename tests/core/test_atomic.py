import contextlib
import errno
import os
from pathlib import Path, PureWindowsPath

import pytest

from app.failures import explain
from core import atomic
from core.atomic import check_reachable, replacing, why_unreadable, why_unwritable
from core.errors import InputError
from core.study.file import open_study


def windows_error(number, code=None, name=None):
    """As `open` raises it if there is no `code`, and as the functions of `os` do if there is."""
    error = OSError(number, os.strerror(number), name)
    error.winerror = code
    return error


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(atomic.time, "sleep", (taken := []).append)
    return taken


def save(path, monkeypatch=None, errors=()):
    waiting, move = list(errors), os.replace

    def replace(*paths):
        if waiting:
            raise waiting.pop()
        move(*paths)

    if monkeypatch:
        monkeypatch.setattr(os, "replace", replace)
    with replacing(path) as file:
        file.write(b"new")


@pytest.mark.parametrize(("number", "code"), [(errno.EACCES, 5), (errno.EACCES, 32), (errno.EINVAL, 1224)])
def test_a_scanner_that_holds_the_file_is_waited_for(tmp_path, monkeypatch, pauses, number, code):
    save(tmp_path / "a.csv", monkeypatch, [windows_error(number, code)] * 4)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"] and len(pauses) == 4


@pytest.mark.parametrize(
    ("error", "words", "waits"),
    [(windows_error(errno.EACCES, 32), "another program", True), (windows_error(errno.ENOENT, 53), "reached", False)],
)
def test_only_a_lock_is_waited_for_and_not_for_long(tmp_path, monkeypatch, pauses, error, words, waits):
    (path := tmp_path / "a.csv").write_bytes(b"old")
    with pytest.raises(InputError, match=words):
        save(path, monkeypatch, [error] * 99)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    assert 1 < sum(pauses) < 3 if waits else not pauses


@pytest.mark.parametrize("name", ["a.csv", "a long name for a study of the spring trials.grainfit"])
@pytest.mark.parametrize("length", [243, 259])
def test_a_path_that_windows_allows_has_a_draft_that_it_allows(tmp_path, name, length):
    (folder := tmp_path / ("f" * (length - len(str(tmp_path / name)) - 1))).mkdir()
    with replacing(folder / name):
        (draft,) = folder.iterdir()
    assert len(str(draft)) <= 259 and [len(str(path)) for path in folder.iterdir()] == [length]


@pytest.mark.parametrize("why", [why_unreadable, why_unwritable])
@pytest.mark.parametrize(
    ("path", "error", "words"),
    [
        ("C:/" + "folder/" * 40 + "a.csv", windows_error(errno.ENOENT), "too long (288 characters)"),
        ("C:/" + "a" * 256, windows_error(errno.EINVAL), "too long"),
        ("C:/a.csv", windows_error(errno.ENOENT, 206), "too long"),
        ("Z:/lab/a.csv", windows_error(errno.ENOENT), "the drive Z: cannot be reached"),
        ("//server/lab/a.csv", windows_error(errno.EINVAL), r"the drive \\server\lab cannot be reached"),
        ("C:/link/a.csv", windows_error(errno.EINVAL, 64), "cannot be reached"),
        ("C:/" + "folder/" * 40 + "a.csv", windows_error(errno.EACCES), "another program"),
    ],
)
def test_what_windows_calls_a_missing_file_gets_its_true_cause(monkeypatch, why, path, error, words):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "exists", lambda root: root == "C:\\")
        cause = why(error, PureWindowsPath(path))
    assert words in cause


def test_a_missing_folder_and_a_long_name_are_told_apart(tmp_path):
    with pytest.raises(InputError, match="folder does not exist"):
        save(tmp_path / "gone" / "a.csv")
    for act in (save, open_study, check_reachable):
        with pytest.raises(InputError, match="too long"):
            act(tmp_path / ("a" * 300))


def test_any_other_reader_names_a_lost_drive():
    assert "cannot be reached" in explain(windows_error(errno.ENOENT, 67, "dump.1"))


def test_a_link_is_followed(tmp_path):
    with contextlib.suppress(OSError):
        (link := tmp_path / "link.csv").symlink_to(Path("real.csv"))
    if not link.is_symlink():
        pytest.skip("needs the right to make links, and Wine makes none")
    save(link)
    assert link.is_symlink() and (tmp_path / "real.csv").read_bytes() == b"new"
