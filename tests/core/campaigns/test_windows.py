"""What is particular to Windows. `python packaging/acceptance.py wine-tests` runs these under Wine."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from core.campaigns.campaign import Campaign, Parameter, Result
from core.campaigns.commands import installed_solvers, solver_command, split_command
from tests.core.campaigns.support import X, Y, alive, all_right, made, pids, stand_in

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
ECHO = Result(name="x again", after="x =")


def test_the_newest_installed_solver_is_found_and_its_path_stays_one_word(tmp_path, monkeypatch):
    home = tmp_path / "Zoë O'Brien"
    programs = [home / f"LAMMPS 64-bit {day}" / "bin" / "lmp.exe" for day in ("2Aug2023", "22Jul2025", "29Aug2024")]
    for program, year in zip(programs, (23, 25, 24), strict=True):
        program.parent.mkdir(parents=True)
        program.touch()
        os.utime(program, (0, year * 365 * 86400))
    monkeypatch.setenv("LOCALAPPDATA", str(home))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("PROGRAMFILES", raising=False)
    (solver,) = installed_solvers()
    assert split_command(solver_command(solver, "in 筛.lmp")) == [str(programs[1]), "-in", "in 筛.lmp"]


def test_backslashes_are_plain_characters():
    command = r'"C:\Program Files\new\lmp.exe" -in \\server\decks\in.shear -log "D:\my runs\" x'
    words = [r"C:\Program Files\new\lmp.exe", "-in", r"\\server\decks\in.shear", "-log", "D:\\my runs\\", "x"]
    assert split_command(command) == words


@on_windows
@pytest.mark.parametrize("name", ["R&D", "筛 分 (2)"])
def test_a_batch_file_runs_in_any_folder(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    (folder / "solve.bat").write_bytes(b"@echo x = %1\r\n")
    campaign = Campaign(folder=str(folder), command=r".\solve.bat ${x}", parameters=(X,), results=(ECHO,))
    (run,) = made(campaign, 1).runs
    assert (run.status, run.numbers) == ("ok", {"x again": run.values["x"]})


@on_windows
@pytest.mark.parametrize("command", ["solve.bat ${t}", "solve ${t}", "mpiexec -n 1 cmd ${t}"])
def test_a_batch_file_is_given_no_sign_that_cmd_would_obey(tmp_path, monkeypatch, command):
    (tools := tmp_path / "tools").mkdir()
    for name in ("solve.bat", "mpiexec.bat"):
        (tools / name).write_bytes(b"@echo %1\r\n")
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    campaign = Campaign(folder=str(tmp_path), command=command, parameters=(Parameter(name="t", values=("sand&clay",)),))
    snapshot = made(campaign, 1)
    assert "'sand&clay'" in snapshot.problem and snapshot.counts == {"waiting": 1}


@on_windows
def test_a_program_beside_the_deck_needs_no_ending(tmp_path, monkeypatch):
    home = Path(sys.base_prefix)
    shutil.copy(home / "python.exe", tmp_path / "solver.exe")
    monkeypatch.setenv("PYTHONHOME", str(home))
    monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)
    command = "solver -S -c \"print('y =', 2 * ${x})\""
    assert all_right(made(Campaign(folder=str(tmp_path), command=command, parameters=(X,), results=(Y,)), 1), 1)


@on_windows
@pytest.mark.parametrize(("code", "status"), [(0x40010004, "ok"), (0xC0000005, "crashed (an access violation)")])
def test_a_run_that_a_restart_ended_is_made_again_and_a_crash_is_not(tmp_path, code, status):
    once = f"import os, pathlib; f = pathlib.Path({str(tmp_path / 'once')!a})\n"
    once += f"if not f.exists(): f.touch(); os._exit({code - 2**32 * (code >> 31)})\nprint('y = 1')"
    (tmp_path / "once.py").write_text(once)
    assert made(stand_in(tmp_path, command=f'"{sys.executable}" -S once.py ${{x}}'), 1).runs[0].status == status


@on_windows
def test_helpers_that_outlive_the_solver_have_ended_when_its_run_has(tmp_path):
    helper = f"import os, time; open(os.path.join({str(tmp_path)!a}, f'pid{{os.getpid()}}'), 'w'); print(flush=True); "
    solver = f"import subprocess as s, sys; words = [sys.executable, '-S', '-c', {helper + 'time.sleep(100)'!a}]\n"
    (tmp_path / "leaves.py").write_text(solver + "s.Popen(words, stdout=s.PIPE).stdout.readline(); print('y = 1')")
    (run,) = made(stand_in(tmp_path, command=f'"{sys.executable}" -S leaves.py ${{x}}'), 1).runs
    assert run.status == "ok" and [alive(pid) for pid in pids(tmp_path)] == [False]
    shutil.rmtree(run.folder)
