"""Campaigns of the installed build under Wine, with stand_in.c in the place of a solver."""

import csv
import json
import math
import shutil
import signal
import subprocess
from pathlib import Path

from desktop import Desktop, wait_until
from system import PACKAGING, expect, run
from wine import windows_path

CAMPAIGN = """\
files = ["筛 deck.txt"]
command = '"{solver}" "筛 deck.txt" "{diary}"'
{more}
[parameters]
x = {{ low = 1, high = 2 }}

[results]
"μ" = {{ after = "μ =" }}
"""
JOBS = 2
SOLVERS_WITH_CHILDREN = 2 * JOBS


class Campaigns:
    def __init__(self, desktop: Desktop, installed: Path, home: Path) -> None:
        self.desktop, self.installed, self.home = desktop, installed, home
        self.solver = home / "решатель 1" / "stand-in.exe"
        self.solver.parent.mkdir(parents=True)
        run("x86_64-w64-mingw32-gcc", "-municode", "-s", "-o", self.solver, PACKAGING / "stand_in.c")

    def run_and_extend(self) -> None:
        folder = self._campaign("plain")
        for runs in (4, 6):
            self._expect_results(folder, runs)
        expect(len(self._starts(folder)) == 6, "more runs make none again")

    def kill_and_resume(self) -> None:
        """Through Grainfit.exe, which has no console and is the keeper of the window's runs."""
        folder = self._campaign("killed")
        first = self._held(folder, "Grainfit.exe")
        second = self._start(folder)
        said = second.communicate(timeout=120)[1].decode()
        expect(second.returncode == 2 and "Another copy" in said, f"a second copy is refused: {said.strip()}")
        expect(folder.name in said, "its message has the folder's own letters")
        first.kill()
        first.wait()
        resumed = self._start(folder)
        assert resumed.stderr
        expect(b"2 running" in resumed.stderr.readline(), "after a kill, the same command finds the runs")
        expect(len(self._solvers()) == SOLVERS_WITH_CHILDREN, "they went on")
        (folder / "hold").unlink()
        self._expect_results(folder, 4, resumed)
        expect(len(self._starts(folder)) == 4, "no run is made twice")

    def kill_everything_and_resume(self) -> None:
        folder = self._campaign("all killed")
        self._held(folder)
        self.desktop.wine("taskkill", "/f", "/im", "grainfit-cli.exe")
        self._expect_no_process("the solvers and their children end with their keeper")
        (folder / "hold").unlink()
        self._expect_results(folder, 4)
        expect(len(self._starts(folder)) == 4 + JOBS, "the runs that were cut short are made afresh")

    def time_out(self) -> None:
        folder = self._campaign("slow", "timeout = 5")
        (folder / "hold").touch()
        report = folder / "report.txt"
        script = '@"%~1" run campaign.toml --out study.grainfit --runs 2 > report.txt\r\n'
        (folder / "redirect.bat").write_text(script, encoding="ascii")
        command = ("wine", "cmd", "/c", "redirect.bat", windows_path(self.installed / "grainfit-cli.exe"))
        run("env", "--chdir", folder, *command, env=self.desktop.env, timeout=300)
        text = report.read_text(encoding="utf-8")
        expect("2 failed" in text and "timed out after 5 s" in text, "runs time out")
        expect("settling to 5 μm" in text, "output that cmd redirects to a file has μ, in UTF-8")
        self._expect_no_process("a time-out leaves no process")

    def cancel(self) -> None:
        folder = self._campaign("cancelled")
        interrupted = self._held(folder)
        # Wine makes Ctrl+C of this.
        interrupted.send_signal(signal.SIGINT)
        interrupted.communicate(timeout=60)
        expect(interrupted.returncode == 130 and not self._solvers(), "Ctrl+C ends the solvers and their children")
        self._expect_no_process("it leaves no process")
        killed = self._held(folder)
        killed.kill()
        killed.wait()
        answer = json.loads(self._start(folder, "--cancel", "--json").communicate(timeout=120)[0])
        expect(not self._solvers(), "--cancel ends the solvers and children that a kill left going")
        expect((answer["failed"], answer["waiting"]) == (0, 4), "cancelled runs wait, and have not failed")
        self._expect_no_process("it leaves no process")

    def _campaign(self, name: str, more: str = "") -> Path:
        folder = self.home / "опыты 筛分 R&D" / f"{name} μ"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "筛 deck.txt").write_bytes(b"x = ${x}\r\n")
        text = CAMPAIGN.format(solver=windows_path(self.solver), diary=windows_path(folder), more=more)
        (folder / "campaign.toml").write_text(text, encoding="utf-8", newline="\r\n")
        return folder

    def _start(
        self, folder: Path, *options: str, runs: int = 4, program: str = "grainfit-cli.exe"
    ) -> subprocess.Popen[bytes]:
        campaign, study, table = (windows_path(folder / name) for name in ("campaign.toml", "筛.grainfit", "筛.csv"))
        words = [campaign, "--out", study, "--results", table, f"--runs={runs}", f"--jobs={JOBS}", *options]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(["wine", self.installed / program, "run", *words], env=self.desktop.env, **streams)

    def _held(self, folder: Path, program: str = "grainfit-cli.exe") -> subprocess.Popen[bytes]:
        (folder / "hold").touch()
        before, process = len(self._starts(folder)), self._start(folder, program=program)

        def are_going() -> bool:
            if process.poll() is not None:
                expect(False, f"{program} goes on: {b''.join(process.communicate()).decode()}")
            return len(self._starts(folder)) == before + JOBS and len(self._solvers()) == SOLVERS_WITH_CHILDREN

        wait_until(are_going, f"{program} has {JOBS} solvers going, each with a child", seconds=120)
        return process

    def _expect_results(self, folder: Path, runs: int, going: subprocess.Popen[bytes] | None = None) -> None:
        said = b"".join((going or self._start(folder, runs=runs)).communicate(timeout=300)).decode()
        expect(f"{runs} runs finished, and 0 failed" in said, said.strip())
        rows = list(csv.DictReader((folder / "筛.csv").read_text(encoding="utf-8-sig").splitlines()))
        right = [row for row in rows if math.isclose(float(row["μ"]), 2 * float(row["x"]))]
        expect(len(right) == runs and (folder / "筛.grainfit").exists(), f"the table has the {runs} right results")
        self._expect_no_process("finished runs leave no process, though their children never end")

    def _starts(self, folder: Path) -> list[str]:
        return (folder / "starts").read_text().split() if (folder / "starts").exists() else []

    def _solvers(self) -> dict[int, int]:
        return self.desktop.processes("stand-in")

    def _expect_no_process(self, claim: str) -> None:
        wait_until(lambda: not (self.desktop.processes() or self._solvers()), claim, seconds=30)


def try_campaigns(desktop: Desktop, installed: Path, home: Path) -> None:
    campaigns = Campaigns(desktop, installed, home)
    campaigns.run_and_extend()
    campaigns.kill_and_resume()
    campaigns.kill_everything_and_resume()
    campaigns.time_out()
    campaigns.cancel()
