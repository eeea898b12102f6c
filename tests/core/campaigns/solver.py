"""Stands in for a solver: solver.py DIARY X [MODE]. It prints y = 2 x, and notes each start in DIARY."""

import os
import subprocess
import sys
import time
from pathlib import Path

diary, x, mode = Path(sys.argv[1]), float(sys.argv[2]), "".join(sys.argv[3:])
with (diary / "starts").open("a") as starts:
    starts.write(f"{sys.argv[2]}\n")
if mode == "tree":
    # A child, one in a session of its own, and a grandchild whose parent has gone. All ignore SIGTERM.
    sleeper = "import os,signal,sys,time; signal.signal(15, signal.SIG_IGN); "
    sleeper += "open(os.path.join(sys.argv[1], f'pid{os.getpid()}'), 'w').close(); time.sleep(100)"
    words = [sys.executable, "-S", "-c", sleeper, str(diary)]
    subprocess.Popen(words)
    subprocess.Popen(words, start_new_session=True)
    subprocess.run(
        [sys.executable, "-S", "-c", f"import subprocess; subprocess.Popen({words}, start_new_session=True)"]
    )
if mode in ("tree", "gate"):
    (diary / f"pid{os.getpid()}").touch()
    deadline = time.monotonic() + 100
    while not (diary / "open").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
if mode == "turns":
    # So many starts may end as the file says.
    (diary / f"pid{os.getpid()}").touch()
    turn, deadline = len((diary / "starts").read_text().split()), time.monotonic() + 100
    while turn > int((diary / "turns").read_text() or 0) and time.monotonic() < deadline:
        time.sleep(0.02)
if (mode == "licence" and not (diary / "licence").exists()) or (mode == "some" and x > 0.75):
    print("starting up")
    sys.exit(f"fatal: no licence for {x}")
print(f"y = {2 * x!r}\nz = {3 * x!r}\nthreads = {os.environ.get('OMP_NUM_THREADS', 0)}")
