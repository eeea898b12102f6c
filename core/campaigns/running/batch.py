"""A list of runs for Slurm, and the job script that makes them. It needs only bash and coreutils on the cluster.

There is an array task for each run, but tasks are alike: each takes the first run that nobody has taken, and goes on
to the next only while it is young. So a long run has a task to itself, and thousands of short ones do not each wait
for the scheduler.
"""

import math
import re
import secrets
import shlex
from collections.abc import Sequence
from pathlib import Path

from core.campaigns.campaign import Campaign, value_text
from core.campaigns.commands import ranks_of, split_command, split_launcher
from core.campaigns.running.disk import FULL_BELOW_BYTES
from core.campaigns.running.records import COMMAND, DESCRIPTION, ENDING, PRINTED, PRINTED_ERRORS, Ending

SCRIPT, LIST, TAKEN, CANCELLED = "job.sbatch", "runs.txt", "taken", "cancelled"
PREFIX = "grainfit-"
LOG = "slurm-%A_%a.out"
USUAL_ARRAY_SIZE = 1000
"""Slurm's default MaxArraySize allows 1001."""
YOUNG_SECONDS = 20
SECONDS_BETWEEN_LOOKS = 2
MINUTES_BEYOND_TIMEOUT = 2
"""For the set-up lines, and for the short runs that a task may have made first."""

BODY = rf"""
set +e
cd -- "$grainfit_home" && mkdir -p {TAKEN} || exit
runs=()
while IFS= read -r run; do runs+=("${{run%$'\r'}}"); done <{LIST}
# A solver may pass over a write that fails, so a run that has met a full disk does not count.
has_folder_and_room() {{
  local all free size
  read -r all free size < <(stat -f -c '%b %a %S' .)
  ((all == 0 || free * size >= {FULL_BELOW_BYTES})) && [[ -e {DESCRIPTION} ]]
}}
# Runs are taken in order, so the count of those taken says where to start looking.
shopt -s nullglob
taken=({TAKEN}/*)
made=0
SECONDS=0
for run in "${{runs[@]:${{#taken[@]}}}}"; do
  # Only one task can create this file.
  (set -C; echo "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID $made" >"{TAKEN}/${{run##*/}}") 2>/dev/null || continue
  cd -- "./$run" || exit
  words=()
  while IFS= read -r -d '' word; do words+=("$word"); done <{COMMAND}
  [[ ${{words[0]}} != ./* ]] || chmod +x "${{words[0]}}"
  started=$SECONDS
  timeout --kill-after=10 -- "$limit" "${{words[@]}}" </dev/null >{PRINTED} 2>{PRINTED_ERRORS} &
  solver=$!
  (while sleep {SECONDS_BETWEEN_LOOKS} && has_folder_and_room && [[ ! -e $grainfit_home/{CANCELLED} ]]; do :; done
   kill "$solver") 2>/dev/null &
  watcher=$!
  wait "$solver"
  code=$? seconds=$((SECONDS - started)) timed_out=null
  kill "$watcher" 2>/dev/null && has_folder_and_room || exit
  if ((code)); then
    [[ $limit == 0 ]] || ((seconds < ${{limit%.*}} || (code != 124 && code != 137))) || timed_out=$limit
    # If Slurm is ending the job, this script is next, and the run must not count as a crash.
    sleep 0.3
  fi
  echo "{{\"code\": $code, \"seconds\": $seconds, \"timed_out_at\": $timed_out}}" >{ENDING}
  cd -- "$grainfit_home" || exit
  made=$((made + 1))
  [[ $timed_out == null ]] && ((SECONDS < {YOUNG_SECONDS})) || exit 0
done
# Every run is taken, so tasks that still wait would find nothing to do.
if [[ -e {TAKEN}/${{runs[-1]##*/}} ]] && mkdir all-taken 2>/dev/null; then
  unset "${{!SCANCEL_@}}"
  scancel --state=PENDING --user="$(id -u)" --name="$name"
fi
exit 0
"""


def new_name() -> str:
    """Jobs are found by name, which is on disk before they are submitted. A job's number might never get there."""
    return f"{PREFIX}{secrets.token_hex(6)}"


def job_script(campaign: Campaign, name: str, tasks: int, jobs: int | None) -> str:
    """Of the user's text it holds only the set-up lines, and options that are checked to be single words."""
    slurm, words = campaign.slurm, split_command(campaign.slurm.program or campaign.command)
    cores, minutes = slurm.cores or ranks_of(words), math.ceil((campaign.timeout or 0) / 60)
    options = {
        "job-name": name,
        "array": array_option(tasks, jobs),
        "output": LOG,
        "open-mode": "append",
        "partition": slurm.partition,
        "account": slurm.account,
        "time": slurm.time or (minutes and minutes + MINUTES_BEYOND_TIMEOUT),
        "mem": slurm.memory,
        **({"ntasks": cores} if split_launcher(words)[0] else {"ntasks": 1, "cpus-per-task": cores}),
    }
    limit = value_text(max(round(campaign.timeout, 3), 0.001)) if campaign.timeout else "0"
    lines = [
        "#!/bin/bash",
        *(f"#SBATCH --{option}={value}" for option, value in options.items() if value),
        *(f"#SBATCH {option}" for option in slurm.options),
        "",
        f'[[ -f {LIST} ]] || {{ echo "Submit {SCRIPT} from its own folder." >&2; exit 1; }}',
        "grainfit_home=$PWD",
        "trap 'echo \"A set-up line failed: $BASH_COMMAND\" >&2; exit 1' ERR",
        *(line.replace("\r", "") for line in slurm.setup),
        "",
        "trap - ERR",
        f"name={shlex.quote(name)} limit={limit}",
    ]
    return "\n".join(lines) + BODY


def array_option(tasks: int, jobs: int | None) -> str:
    return f"0-{tasks - 1}{f'%{jobs}' if jobs else ''}"


class Batch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, script: str, runs: Sequence[str]) -> None:
        """`runs` are their folders, relative to this one."""
        (self.folder / TAKEN).mkdir(parents=True)
        (self.folder / LIST).write_bytes("".join(f"{run}\n" for run in runs).encode())
        (self.folder / SCRIPT).write_bytes(script.encode())

    def taken(self) -> set[int]:
        return {int(path.name) for path in self.folder.glob(f"{TAKEN}/[0-9]*") if path.name.isdecimal()}

    def take_back(self, number: int) -> bool:
        """Whether no task had it. None will."""
        try:
            (self.folder / TAKEN).mkdir(exist_ok=True)
            self._claim(number).touch(exist_ok=False)
        except FileNotFoundError:
            return True
        except FileExistsError:
            return False
        return True

    def is_claimed(self, number: int) -> bool:
        """By a task, and not by `take_back`."""
        return bool(self._claimant(number))

    def last_words(self, number: int) -> str:
        """What Slurm wrote when it ended the task that had this run, such as 'CANCELLED AT ... DUE TO TIME LIMIT'."""
        log = self.folder / f"slurm-{''.join(self._claimant(number)[:1])}.out"
        text = log.read_text(errors="replace") if log.is_file() else ""
        return "".join(re.findall(r"\*\*\* JOB \S+ ON \S+ (CANCELLED AT .*?) ?\*\*\*", text)[-1:])

    def ending_by_slurm(self, number: int) -> Ending | None:
        """A run that shared its task's time with others deserves another try."""
        if "TIME LIMIT" in self.last_words(number) and self._claimant(number)[1:] == ["0"]:
            return Ending(problem="timed out: it reached Slurm's time limit")
        return None

    def last_lines(self) -> str:
        logs = [log for log in self.folder.glob("slurm-*.out") if log.stat().st_size]
        newest = max(logs, key=lambda log: log.stat().st_mtime, default=None)
        return " ".join(newest.read_text(errors="replace").strip().splitlines()[-2:]) if newest else ""

    def _claim(self, number: int) -> Path:
        return self.folder / TAKEN / f"{number:05d}"

    def _claimant(self, number: int) -> list[str]:
        claim = self._claim(number)
        return claim.read_text(errors="replace").split() if claim.is_file() else []
