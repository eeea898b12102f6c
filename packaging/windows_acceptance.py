"""The installer and the installed program, in a fresh Wine prefix whose user has a space and accents in the name."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from build import VERSION, make_installer
from desktop import Desktop, wait_until
from system import expect, need_debian_packages
from wine import wine

USER = "Zoë Müller"
MOST_INSTALLER_BYTES = 100_000_000
UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Grainfit"
# With Wine's own C++ libraries switched off, one that the bundle lacks shows.
NO_STAND_INS = ";vcomp140,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1=n"
NEXT = "ctrl+Return"


class Trial:
    def __init__(self, desktop: Desktop, setup: Path, icon: Path, pictures: Path) -> None:
        self.desktop, self.setup, self.icon, self.pictures = desktop, setup, icon, pictures
        self.home = Path(desktop.env["WINEPREFIX"]) / "drive_c" / "users" / USER
        self.folder = self.home / "AppData" / "Local" / "Programs" / "Grainfit"
        self.data = self.home / "AppData" / "Local" / "Grainfit"
        self.study = self.home / "study 1.grainfit"
        self.shortcut = self.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Grainfit.lnk"

    def install_by_hand(self) -> None:
        self.desktop.start(self.setup)
        self.desktop.wait_for("Grainfit Setup")
        for page in ("welcome", "components", "folder"):
            self.desktop.shoot(f"setup-{page}")
            self.desktop.press("Return")
        self.desktop.shoot("setup-finished")
        # Untick "Run Grainfit".
        self.desktop.press("alt+r", "Return")
        self._expect_no_process("the installer ends")
        expect(self.shortcut.exists(), "there is a Start-menu shortcut")
        expect(not any(self.home.glob("Desktop/*.lnk")), "there is no desktop shortcut unless asked for")
        expect(VERSION in self.desktop.wine("reg", "query", UNINSTALL_KEY), "Windows lists the program")
        notices = (self.folder / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
        expect("GNU LESSER GENERAL PUBLIC LICENSE" in notices, "the notices hold the LGPL")

    def self_test(self) -> None:
        output = self.desktop.wine(self.folder / "grainfit-cli.exe", "self-test")
        print(output)
        expect("passed its self-test" in output, "the self-test passes")
        self._expect_no_process("the self-test leaves no process")

    def start_and_cancel(self) -> None:
        desktop = self.desktop
        # xdotool cannot type accents under Wine, so the file dialogs start in the user's folder.
        self.data.mkdir(parents=True, exist_ok=True)
        (self.data / "preferences.ini").write_text(f"[General]\nfolder=C:/users/{USER}\n", encoding="utf-8")
        desktop.start("start", "/unix", self.shortcut)
        desktop.wait_for("Untitled.*Grainfit")
        desktop.shoot("start")
        self._example_up_to_models()
        busy = set(desktop.processes())
        desktop.press(NEXT, wait=False)
        time.sleep(2)
        desktop.shoot("running")
        desktop.press("Escape", wait=False)
        wait_until(lambda: busy - set(desktop.processes()), "Cancel ends the working processes", seconds=5)
        desktop.wait_until_idle()
        desktop.press("ctrl+n")
        desktop.shoot("cancelled")
        # "Don't save"
        desktop.press("Tab", "space")
        desktop.wait_for("Untitled.*Grainfit")

    def example_to_pdf(self) -> None:
        desktop, report = self.desktop, self.home / "report 1.pdf"
        self._example_up_to_models()
        for page in ("cross-validate", "evaluate", "use"):
            desktop.press(NEXT)
            desktop.shoot(page)
        desktop.press(NEXT)
        desktop.wait_for("PDF report")
        desktop.press("Return")
        self._save_as("Save the report", report)
        desktop.shoot("report")
        shutil.copy(report, self.pictures / "report.pdf")
        desktop.wait_for("PDF report")
        desktop.press("Escape")
        desktop.wait_for("packing.*Grainfit")
        desktop.press("ctrl+s")
        self._save_as("Save study", self.study)
        desktop.wait_for("study 1.*Grainfit")
        desktop.press("F1")
        desktop.wait_for("Grainfit manual")
        desktop.shoot("manual")
        desktop.press("Escape")
        desktop.wait_for("study 1.*Grainfit")
        desktop.press("ctrl+q")
        self._expect_no_process("Quit leaves no process")
        expect("ERROR" not in (self.data / "grainfit.log").read_text(encoding="utf-8"), "the log holds no error")

    def double_click_and_kill(self) -> None:
        # Windows shows a user's file types under HKCR by itself. Wine does not.
        for name in (".grainfit", "Grainfit.Study"):
            self.desktop.wine("reg", "copy", rf"HKCU\Software\Classes\{name}", rf"HKCR\{name}", "/s", "/f")
        self.desktop.start("start", "/unix", self.study)
        self.desktop.wait_for("study 1.*Grainfit")
        self.desktop.shoot("reopened")
        expect(self.desktop.start(self.setup, "/S").wait() == 2, "the installer refuses while Grainfit is running")
        window = self.desktop.owner("study 1.*Grainfit")
        os.kill(window, signal.SIGKILL)
        self._expect_no_process("the workers end when the window is killed")

    def upgrade_and_uninstall(self) -> None:
        own_file = self.folder / "my notes.txt"
        own_file.write_text("Keep this.")
        before = set(self.folder.rglob("*"))
        self._expect_upgrade_from_older()
        expect(set(self.folder.rglob("*")) == before, "the upgrade leaves this version's files and the user's, no more")
        expect(any(self.home.glob("Desktop/Grainfit.lnk")), "/DESKTOP makes a desktop shortcut")
        expect(VERSION in self.desktop.wine(self.folder / "grainfit-cli.exe", "--version"), "the upgraded program runs")
        self.desktop.wine(self.folder / "Uninstall.exe", "/S")
        wait_until(lambda: list(self.folder.iterdir()) == [own_file], "uninstalling leaves only the user's file")
        self._expect_no_process("the uninstaller ends")
        expect(not any(self.home.rglob("Grainfit.lnk")), "no shortcut is left")
        for key in (UNINSTALL_KEY, r"HKCU\Software\Classes\.grainfit", r"HKCU\Software\Classes\Grainfit.Study"):
            expect(self.desktop.start("reg", "query", key).wait(), f"{key} is gone")
        expect(self.study.exists() and (self.data / "preferences.ini").exists(), "the study and preferences are kept")

    def _expect_upgrade_from_older(self) -> None:
        """The older version is this installer's script around one file that the current version does not have."""
        bundle, older = self.home / "older" / "Grainfit", self.home / "older" / "setup.exe"
        (bundle / "_internal").mkdir(parents=True)
        (bundle / "_internal" / "obsolete.dll").write_text("old")
        make_installer(bundle, older, self.icon, "0.0.1")
        self.desktop.wine(older, "/S")
        expect((self.folder / "_internal" / "obsolete.dll").exists(), "an older version installs silently")
        self.desktop.wine(self.setup, "/S", "/DESKTOP")
        expect(VERSION in self.desktop.wine("reg", "query", UNINSTALL_KEY), "this version installs silently over it")

    def _example_up_to_models(self) -> None:
        self.desktop.press("alt+f", "e", "Return")
        for page in ("load", "clean"):
            self.desktop.shoot(page)
            self.desktop.press(NEXT)

    def _save_as(self, title: str, file: Path) -> None:
        self.desktop.wait_for(title)
        self.desktop.press("Home", "shift+End", wait=False)
        self.desktop.type(file.name)
        self.desktop.press("Return")
        wait_until(file.exists, f"{file.name} is written", seconds=120)

    def _expect_no_process(self, claim: str) -> None:
        wait_until(lambda: not self.desktop.processes(), claim, seconds=30)


def try_windows(work: Path, out: Path, scratch: Path) -> None:
    need_debian_packages("openbox", "xdotool", "imagemagick")
    setup, pictures = out / f"Grainfit-{VERSION}-setup.exe", work / "screenshots"
    expect(setup.stat().st_size <= MOST_INSTALLER_BYTES, f"the installer is {setup.stat().st_size / 1e6:.1f} MB")
    shutil.rmtree(pictures, ignore_errors=True)
    pictures.mkdir()
    os.environ["USER"] = USER
    with wine(scratch / "prefix", work / "windows" / "python") as env:
        env["WINEDLLOVERRIDES"] += NO_STAND_INS
        desktop = Desktop(env, pictures)
        trial = Trial(desktop, setup, work / "windows" / "frozen" / "grainfit.ico", pictures)
        with subprocess.Popen(["openbox"], env=env, stderr=subprocess.DEVNULL) as window_manager:
            try:
                trial.install_by_hand()
                trial.self_test()
                trial.start_and_cancel()
                trial.example_to_pdf()
                trial.double_click_and_kill()
                trial.upgrade_and_uninstall()
            finally:
                desktop.shoot("last")
                window_manager.terminate()
                print(f"The screenshots and the report are in {pictures}")
