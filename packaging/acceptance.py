"""Try what build.py made, as a user and an IT department would. On Debian, with the same --work and --out.

python packaging/acceptance.py windows      the portable zip, then install, use, upgrade and uninstall, under Wine
python packaging/acceptance.py linux        the self-test with no Python on the PATH and no network; start-up
python packaging/acceptance.py wine-tests   the test suite in Windows' Python, with the options in PYTEST_ADDOPTS
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from build import REQUIREMENTS, VERSION, install_python, parse_arguments, uv_pip
from claims import expect_notices, expect_self_test, expect_size, expect_stored_studies
from desktop import managed_desktop
from start_up import expect_quick_start
from system import ROOT, expect, run, virtual_screen
from windows_acceptance import try_windows
from wine import windows_path, wine


def try_linux(work: Path, out: Path, folder: Path) -> None:
    expect_size(archive := out / f"Grainfit-{VERSION}-linux.tar.xz")
    shutil.unpack_archive(archive, folder)
    env = {"PATH": str(folder / "nothing"), "HOME": str(folder), "LANG": "C.UTF-8"}
    offline = [shutil.which("unshare") or "unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    program = folder / "Grainfit" / "grainfit"
    expect_self_test(run(*offline, program, "self-test", env=env, timeout=1800))
    expect_notices(program.parent)
    expect_stored_studies(lambda *words: run(*offline, program, *words, env=env), folder)
    with virtual_screen() as display:
        env |= {"PATH": os.environ["PATH"], "DISPLAY": display}
        with managed_desktop(env, work / "linux" / "screenshots") as desktop:
            python = work / "linux" / "python" / "bin" / "python"
            expect_quick_start(desktop, [program], [python])


def try_tests_under_wine(work: Path) -> None:
    python, libraries = install_python(work, "windows"), work / "windows" / "test-libraries"
    # Apart from Python's own libraries, so that none of them finds its way into a build.
    needs = ("-r", ROOT / "pyproject.toml", "--extra", "dev", "--constraints", REQUIREMENTS, "pip")
    uv_pip(work, "windows", "install", *needs, "--target", libraries)
    with wine(work / "windows" / "test-prefix", python) as env:
        env |= {"WINEPATH": windows_path(python / "Library" / "bin"), "PYTHONPATH": windows_path(libraries)}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        # On Windows a test that overruns ends its process. With -n, another takes up the rest.
        command: list[str | Path] = ["wine", python / "python.exe", "-m", "pytest", "-n1", "--max-worker-restart=50"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=ROOT, env=env, **pipes) as tests:
            while text := tests.stdout.read1():
                print(text.decode(errors="replace"), end="", flush=True)
    expect(tests.returncode == 0, "the tests pass in Windows' Python")


if __name__ == "__main__":
    chosen = parse_arguments(__doc__, "windows", "linux", "wine-tests")
    chosen.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=chosen.work) as scratch:
        if chosen.target == "linux":
            try_linux(chosen.work, chosen.out, Path(scratch) / "Zoë Müller")
        elif chosen.target == "wine-tests":
            try_tests_under_wine(chosen.work)
        else:
            try_windows(chosen.work, chosen.out, Path(scratch))
