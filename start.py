"""Sets Grainfit up in .venv and starts it: `python start.py [FILE or COMMAND]`, or `python start.py test`."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    stamp = ENVIRONMENT / f"installed{extra}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up. This needs the internet, once, and takes a minute or two.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit("Setting up failed: see the messages above.")
    stamp.write_text(wanted)


def main(words: list) -> int:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("Grainfit needs Python 3.11 to 3.14.")
    if words[:1] in (["test"], ["set-up"]):
        set_up("[dev]")
        pytest = [str(PYTHON), "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *words[1:]]
        return subprocess.call(pytest, cwd=ROOT) if words[0] == "test" else 0
    set_up("")
    return subprocess.call([PYTHON, ROOT / "main.py", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
