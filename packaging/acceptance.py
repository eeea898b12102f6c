"""Try what build.py made, as a user and an IT department would. On Debian, with the same --work and --out.

python packaging/acceptance.py windows      the portable zip, then install, use, upgrade and uninstall, under Wine
python packaging/acceptance.py linux        the self-test with no Python on the PATH and no network; start-up
python packaging/acceptance.py wine-tests   the campaigns' tests that need no solver, in Windows' Python; needs no build
"""

import os
import shutil
import tempfile
from pathlib import Path

from build import VERSION, install_python, parse_arguments, uv_pip
from desktop import managed_desktop
from start_up import expect_quick_start
from system import ROOT, expect, run, virtual_screen
from windows_acceptance import try_windows
from wine import windows_path, wine

WINE_TESTS = ("session", "windows", "decks", "file", "reading")


def try_linux(work: Path, out: Path, folder: Path) -> None:
    shutil.unpack_archive(out / f"Grainfit-{VERSION}-linux.tar.gz", folder)
    env = {"PATH": str(folder / "nothing"), "HOME": str(folder), "LANG": "C.UTF-8"}
    offline = [shutil.which("unshare") or "unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    output = run(*offline, folder / "Grainfit" / "grainfit", "self-test", env=env, timeout=1800)
    print(output)
    expect("passed its self-test" in output, "the self-test passes with no Python on the PATH and no network")
    notices = (folder / "Grainfit" / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    expect("GNU LESSER GENERAL PUBLIC LICENSE" in notices, "the notices hold the LGPL")
    with virtual_screen() as display:
        env |= {"PATH": os.environ["PATH"], "DISPLAY": display}
        with managed_desktop(env, work / "linux" / "screenshots") as desktop:
            python = work / "linux" / "python" / "bin" / "python"
            expect_quick_start(desktop, [folder / "Grainfit" / "grainfit"], [python])


def try_tests_under_wine(work: Path, scratch: Path) -> None:
    python, libraries = install_python(work, "windows"), scratch / "libraries"
    uv_pip(work, "windows", "install", "--target", libraries, "pytest", "pytest-timeout", "hypothesis")
    files = [windows_path(ROOT / "tests" / "core" / "campaigns" / f"test_{name}.py") for name in WINE_TESTS]
    with wine(scratch / "prefix", python) as env:
        env |= {"WINEPATH": windows_path(python / "Library" / "bin"), "PYTHONPATH": windows_path(libraries)}
        print(run("wine", python / "python.exe", "-m", "pytest", "-q", *files, env=env))


if __name__ == "__main__":
    chosen = parse_arguments(__doc__, "windows", "linux", "wine-tests")
    chosen.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=chosen.work) as scratch:
        if chosen.target == "linux":
            try_linux(chosen.work, chosen.out, Path(scratch) / "Zoë Müller")
        elif chosen.target == "wine-tests":
            try_tests_under_wine(chosen.work, Path(scratch))
        else:
            try_windows(chosen.work, chosen.out, Path(scratch))
