"""A Wine prefix in which Grainfit's libraries load. Nothing that is made here is shipped."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from system import PACKAGING, need_debian_packages, run, virtual_screen

OVERRIDES = "mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase=n,b"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


@contextlib.contextmanager
def wine(prefix: Path, python: Path) -> Iterator[dict[str, str]]:
    """The environment for running `wine` in this prefix. `python` is the folder of the Windows Python."""
    need_debian_packages("wine", "wine64", "xvfb", "gcc-mingw-w64-x86-64-win32")
    with virtual_screen() as display:
        env = os.environ | {
            "DISPLAY": display,
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(prefix),
            "WINEARCH": "win64",
            "WINEDEBUG": "-all,err+module",
            "WINEDLLOVERRIDES": OVERRIDES,
        }
        try:
            _prepare(prefix, python, env)
            # Started by a later program, Wine's services would hold that program's output pipe open.
            _quietly(env, "wineserver", "-p")
            _quietly(env, "wine", "wineboot")
            yield env
        finally:
            _quietly(env, "wineserver", "-k")


def _prepare(prefix: Path, python: Path, env: dict[str, str]) -> None:
    system = prefix / "drive_c" / "windows" / "system32"
    random_numbers = system / "bcryptprimitives.dll"
    if random_numbers.exists():
        return
    _quietly(env, "wine", "wineboot", "-i")
    _quietly(env, "wine", "winecfg", "-v", "win10")
    _quietly(env, "wineserver", "-w")
    # Wine's own C runtime lacks functions that NumPy calls.
    (system / "ucrtbase.dll").unlink()
    shutil.copy(python / "ucrtbase.dll", system)
    run("x86_64-w64-mingw32-gcc", "-shared", "-s", "-o", random_numbers, PACKAGING / "wine_random.c", "-ladvapi32")


def _quietly(env: dict[str, str], *command: str) -> None:
    subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
