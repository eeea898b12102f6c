"""Keys, screenshots and processes of programs on a virtual screen."""

import contextlib
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from system import expect, need_debian_packages, run

PATIENCE_SECONDS = 600
IDLE_TICKS_A_SECOND = 3
OWN_PROGRAMS = ("grainfit", "uninstall", "un_", "un.", "setup")


def wait_until(holds: Callable[[], Any], claim: str, seconds: float = PATIENCE_SECONDS, pause: float = 0.2) -> Any:
    deadline = time.monotonic() + seconds
    while not (found := holds()) and time.monotonic() < deadline:
        time.sleep(pause)
    expect(found, claim)
    return found


class Desktop:
    def __init__(self, env: dict[str, str], pictures: Path) -> None:
        self.env, self._pictures, self._shots = env, pictures, 0

    def wine(self, *command: str | Path) -> str:
        return run("wine", *command, env=self.env, timeout=3 * PATIENCE_SECONDS)

    def start(self, *command: str | Path) -> subprocess.Popen[bytes]:
        nothing = subprocess.DEVNULL
        return subprocess.Popen(["wine", *command], env=self.env, stdin=nothing, stdout=nothing, stderr=nothing)

    def windows(self, title: str) -> list[str]:
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        return subprocess.run(search, env=self.env, capture_output=True, text=True).stdout.split()

    def wait_for(self, title: str) -> None:
        window, *_ = wait_until(lambda: self.windows(title), f"the window '{title}' appears", seconds=120)
        run("xdotool", "windowactivate", window, env=self.env)
        self.wait_until_idle()

    def press(self, *keys: str, wait: bool = True) -> None:
        for key in keys:
            run("xdotool", "key", key, env=self.env)
            time.sleep(0.3)
        if wait:
            self.wait_until_idle()

    def type(self, text: str) -> None:
        run("xdotool", "type", "--delay", "40", text, env=self.env)

    def owner(self, title: str) -> int:
        return int(run("xdotool", "getwindowpid", self.windows(title)[0], env=self.env))

    def shoot(self, name: str) -> None:
        self._shots += 1
        run("import", "-window", "root", self._pictures / f"{self._shots:02}-{name}.png", env=self.env)

    def processes(self, names: str | tuple[str, ...] = OWN_PROGRAMS) -> dict[int, int]:
        """Those on this screen whose names begin so, each with the clock ticks that it has used."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                head, _, rest = (folder / "stat").read_text().rpartition(")")
                named = head.partition("(")[2].lower().startswith(names)
                if named and f"DISPLAY={self.env['DISPLAY']}\0".encode() in (folder / "environ").read_bytes():
                    found[int(folder.name)] = sum(map(int, rest.split()[11:13]))
        return found

    def wait_until_idle(self, seconds: float = 2) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            before = self.processes()
            time.sleep(seconds)
            if (
                sum(ticks - before.get(pid, 0) for pid, ticks in self.processes().items())
                <= IDLE_TICKS_A_SECOND * seconds
            ):
                return
        expect(False, "the program comes to rest")


@contextlib.contextmanager
def managed_desktop(env: dict[str, str], pictures: Path) -> Iterator[Desktop]:
    """With a window manager, and an empty folder for its screenshots."""
    need_debian_packages("openbox", "xdotool", "imagemagick")
    shutil.rmtree(pictures, ignore_errors=True)
    pictures.mkdir(parents=True)
    desktop = Desktop(env, pictures)
    with subprocess.Popen(["openbox"], env=env, stderr=subprocess.DEVNULL) as window_manager:
        try:
            yield desktop
        finally:
            desktop.shoot("last")
            window_manager.terminate()
            print(f"The screenshots are in {pictures}")
