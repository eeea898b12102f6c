"""A real one-node Slurm on the loopback address."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

START = Path(__file__).parents[2] / "start-slurm"


def can_start():
    return all(map(shutil.which, ("slurmctld", "slurmd", "sbatch", "munged"))) and os.geteuid() == 0


@contextlib.contextmanager
def cluster(max_array_size=1001):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        settings = {"PORT": str(probe.getsockname()[1]), "MAX_ARRAY_SIZE": str(max_array_size)}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        mock.patch.dict(os.environ, SLURM_CONF=f"{home}/slurm.conf"),
    ):
        try:
            subprocess.run(["bash", START, home], env=os.environ | settings, check=True)
            yield
            subprocess.run(["scancel", "--partition=main"], check=True)
        finally:
            subprocess.run(["bash", START, home, "stop"], check=True)
