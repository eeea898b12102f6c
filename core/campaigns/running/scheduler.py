"""Slurm's commands. `sacct` is never used, since not every cluster keeps accounts."""

import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from core.campaigns.running.batch import LOG, SCRIPT, USUAL_ARRAY_SIZE
from core.campaigns.running.environment import solver_environment
from core.errors import InputError

SECONDS_TO_ANSWER = 180
"""sbatch itself tries for two minutes when the controller is full."""
SECONDS_BETWEEN_LOOKS = 0.1
SILENT = re.compile(
    r"Unable to contact slurm controller|Socket timed out|Zero Bytes were transmitted|Connection refused"
)
ENDED = {
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
}
OVERRULING = ("SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_CLUSTERS", "SBATCH_ARRAY_INX", "SBATCH_JOB_NAME")
"""Variables that would hide jobs from squeue and scancel, or overrule the job script."""
VARIABLES = {"partition": "PARTITION", "account": "ACCOUNT", "time": "TIMELIMIT", "mem": "MEM_PER_NODE", "qos": "QOS"}


class Refused(InputError):
    """A command of Slurm's failed."""


class NoAnswer(Refused):
    """The controller is down or too busy, which passes."""


@dataclass(frozen=True)
class Job:
    name: str
    array: str
    state: str
    reason: str


def queue(is_closing: Callable[[], bool] = bool) -> list[Job]:
    """The user's jobs that have not ended, in one request. By default squeue would leave out suspended ones."""
    options = "--noheader", "--all", "--states=all", _own_jobs(), "--format=%j|%F|%T|%r"
    text = _ask("squeue", *options, is_closing=is_closing)
    jobs = [Job(*parts) for line in text.splitlines() if len(parts := line.strip().split("|", 3)) == 4]
    return [job for job in jobs if job.state not in ENDED]


def largest_array() -> int:
    """Indices run to MaxArraySize - 1, and max_array_tasks may allow fewer."""
    limits = re.findall(r"(?:^MaxArraySize\s*|max_array_tasks)=\s*(\d+)", _ask("scontrol", "show", "config"), re.M)
    if "0" in limits:
        raise Refused("This cluster does not allow job arrays: its MaxArraySize is 0. Ask its administrator.")
    return min([USUAL_ARRAY_SIZE, *map(int, limits)])


def submit(folder: Path, after: list[str], is_closing: Callable[[], bool]) -> str:
    """The array's job number."""
    script = (folder / SCRIPT).read_text(encoding="utf-8")
    given = tuple(f"SBATCH_{name}" for option, name in VARIABLES.items() if f"\n#SBATCH --{option}=" in script)
    waits = [f"--dependency=afterany:{':'.join(after)}"] if after else []
    # Slurm replaces %j and the like in the whole path, even in the working folder's.
    log = f"{str(folder).replace('%', '%%')}/{LOG}"
    options = "--parsable", f"--output={log}", f"--error={log}", *waits
    answer = _ask("sbatch", *options, SCRIPT, cwd=folder, unset=given, is_closing=is_closing)
    return "".join(re.findall(r"^\d+", answer, re.M)[-1:])


def cancel_jobs(name: str, only_waiting: bool = False) -> None:
    _ask("scancel", _own_jobs(), f"--name={name}", *["--state=PENDING"] * only_waiting)


def _own_jobs() -> str:
    """By number: after `su`, $USER may be someone else."""
    if sys.platform == "win32":
        return "--me"
    return f"--user={os.getuid()}"


def _ask(
    *words: str, cwd: Path | None = None, unset: tuple[str, ...] = (), is_closing: Callable[[], bool] = bool
) -> str:
    """Without its controller a command takes many seconds to fail, and a window that is closing cannot wait."""
    environment = {name: text for name, text in solver_environment().items() if not name.startswith(OVERRULING + unset)}
    try:
        process = subprocess.Popen(
            words,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )
    except FileNotFoundError:
        raise Refused(
            f"This computer has no {words[0]}, so it cannot reach Slurm. Run Grainfit on the cluster's login node, "
            "or export the runs for a cluster."
        ) from None
    deadline = time.monotonic() + SECONDS_TO_ANSWER
    with process:
        while time.monotonic() < deadline and not is_closing():
            with contextlib.suppress(subprocess.TimeoutExpired):
                answer, errors = process.communicate(timeout=SECONDS_BETWEEN_LOOKS)
                if not process.returncode:
                    return answer
                kind = NoAnswer if SILENT.search(errors) else Refused
                raise kind(f"Slurm's {words[0]} failed: {' '.join(errors.split())[-400:].rstrip('.')}.")
        process.kill()
    raise NoAnswer(f"Slurm's {words[0]} timed out.")
