"""Running programs, installing Debian packages, and a screen for those that need one."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
ON_WINDOWS = sys.platform == "win32"


def run(*command: str | Path, env: Mapping[str, str] | None = None, timeout: float | None = None) -> str:
    """Run a program, and return what it printed. If it fails, stop with that text."""
    # Windows programs under Wine fail when their output is a file, so it is always a pipe.
    result = subprocess.run(
        command, env=env, timeout=timeout, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = result.stdout.decode(errors="replace")
    if result.returncode:
        sys.exit(f"{output[-6000:]}\n{' '.join(map(str, command))} ended with code {result.returncode}.")
    return output


def need_debian_packages(*names: str) -> None:
    if not shutil.which("apt-get"):
        print(f"This is not Debian. Make sure that you have the like of: {' '.join(names)}")
        return
    installed = run("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n").splitlines()
    if missing := [name for name in names if f"installed {name}" not in installed]:
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], check=True)


@contextlib.contextmanager
def virtual_screen() -> Iterator[str]:
    """A value for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def expect(holds: object, claim: str) -> None:
    print(f"{'ok' if holds else 'FAILED'}: {claim}", flush=True)
    if not holds:
        sys.exit(1)
