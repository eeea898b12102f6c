"""The Windows builds, in a fresh Wine prefix whose user has a space and accents in the name."""

import os
import shutil
import signal
import time
import unicodedata
from pathlib import Path

from build import VERSION, make_installer
from claims import expect_notices, expect_self_test, expect_size, expect_stored_studies
from desktop import Desktop, managed_desktop, wait_until
from start_up import expect_quick_start
from system import expect, need_debian_packages, run
from windows_campaign import try_campaigns
from wine import windows_path, wine

USER = "Zoë Müller"
UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Grainfit"
# With Wine's own C++ libraries switched off, one that the bundle lacks shows.
NO_STAND_INS = ";vcomp140,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1=n"
NEXT = "ctrl+Return"
# The bundled font has no Chinese, so the system's must stand in.
FOREIGN_NAMES = ("振动频率", "Трение", "筛分效率")


class Trial:
    def __init__(self, desktop: Desktop, setup: Path, icon: Path, pictures: Path) -> None:
        self.desktop, self.setup, self.icon, self.pictures = desktop, setup, icon, pictures
        self.home = Path(desktop.env["WINEPREFIX"]) / "drive_c" / "users" / USER
        self.folder = self.home / "AppData" / "Local" / "Programs" / "Grainfit"
        self.data = self.home / "AppData" / "Local" / "Grainfit"
        self.study = self.home / "study 1.grainfit"
        self.shortcut = self.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Grainfit.lnk"

    def run_portable(self, archive: Path, python: Path) -> None:
        shutil.unpack_archive(archive, self.home / "my tools")
        folder = self.home / "my tools" / "Grainfit"
        output = self.desktop.wine(folder / "grainfit-cli.exe", "self-test", "--only", "charts")
        expect("passed its self-test" in output, "the portable program fits and draws a model, with nothing installed")
        libraries = f"WINEPATH={windows_path(python / 'Library' / 'bin')}"
        expect_quick_start(
            self.desktop, ["wine", folder / "Grainfit.exe"], ["env", libraries, "wine", python / "python.exe"]
        )
        self._expect_no_process("the portable program leaves no process")
        expect(self.desktop.start("reg", "query", UNINSTALL_KEY).wait(), "it is not listed as installed")
        shutil.rmtree(folder)
        shutil.rmtree(self.data)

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
        expect_notices(self.folder)

    def self_test(self) -> None:
        program = self.folder / "grainfit-cli.exe"
        expect_self_test(self.desktop.wine(program, "self-test"))
        expect_stored_studies(lambda *words: self.desktop.wine(program, *words), self.home, windows_path)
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

    def other_scripts(self) -> None:
        table, report = self.home / "筛.csv", self.pictures / "other-scripts.pdf"
        rows = [f"{n % 7},{n * n % 11},{2 * (n % 7) + n * n % 11 + n % 3 / 10}" for n in range(40)]
        table.write_text("\n".join([",".join(FOREIGN_NAMES), *rows]), encoding="utf-8")
        options = ("--target", FOREIGN_NAMES[-1], "--models", "Ridge", "--report", windows_path(report))
        self.desktop.wine(self.folder / "grainfit-cli.exe", "fit", windows_path(table), *options)
        text = unicodedata.normalize("NFKC", run("pdftotext", report, "-"))
        expect(all(name in text for name in FOREIGN_NAMES), "the report has Chinese and Cyrillic names")
        self.desktop.start(self.folder / "Grainfit.exe", windows_path(table))
        self.desktop.wait_for("Grainfit$")
        self.desktop.press(NEXT)
        self.desktop.shoot("other-scripts")
        # "Don't save"
        self.desktop.press("ctrl+q")
        self.desktop.press("Tab", "space")
        self._expect_no_process("Quit without saving leaves no process")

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

    def install_in_a_chosen_folder(self) -> None:
        folder = self.home / "own programs" / "Grainfit 1"
        # Word by word, since Wine would put quotation marks round the path, and the installer takes it without.
        self.desktop.wine(self.setup, "/S", *rf"/D=C:\users\{USER}\own programs\Grainfit 1".split())
        expect(VERSION in self.desktop.wine(folder / "grainfit-cli.exe", "--version"), "/D= chooses the folder")
        expect(not (self.folder / "Grainfit.exe").exists(), "nothing goes into the usual folder")
        expect("Grainfit 1" in self.desktop.wine("reg", "query", UNINSTALL_KEY), "Windows knows the folder")
        self.desktop.wine(folder / "Uninstall.exe", "/S")
        wait_until(lambda: not folder.exists(), "uninstalling removes the chosen folder")
        self._expect_no_process("the uninstaller ends")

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
    need_debian_packages("poppler-utils", "fonts-noto-cjk")
    setup, pictures = out / f"Grainfit-{VERSION}-setup.exe", work / "screenshots"
    python = work / "windows" / "python"
    expect_size(setup)
    os.environ["USER"] = USER
    with wine(scratch / "prefix", python) as env, managed_desktop(env, pictures) as desktop:
        env["WINEDLLOVERRIDES"] += NO_STAND_INS
        trial = Trial(desktop, setup, work / "windows" / "frozen" / "grainfit.ico", pictures)
        trial.run_portable(out / f"Grainfit-{VERSION}-portable.zip", python)
        trial.install_by_hand()
        trial.self_test()
        try_campaigns(desktop, trial.folder, trial.home)
        trial.start_and_cancel()
        trial.example_to_pdf()
        trial.other_scripts()
        trial.double_click_and_kill()
        trial.upgrade_and_uninstall()
        trial.install_in_a_chosen_folder()
