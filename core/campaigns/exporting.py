"""A folder of runs for a cluster that has no Grainfit. `collecting` reads it back."""

from pathlib import Path

from core.campaigns.running.batch import LOG, SCRIPT, USUAL_ARRAY_SIZE, Batch, job_script, new_name
from core.campaigns.session import Session
from core.errors import InputError
from core.numbers import counted

RUNS, SUBMIT = "runs", "submit.sh"
SUBMIT_SCRIPT = r"""#!/bin/bash
# Submits a task for each run, in as many job arrays as this cluster needs. Its arguments go to sbatch.
set -e
cd -- "$(dirname -- "$0")"
left={count} size={size} after=() log=${{PWD//%/%%}}/{log}
for limit in $(scontrol show config | grep -oE '(^MaxArraySize *|max_array_tasks)= *[0-9]+' | grep -oE '[0-9]+$'); do
  ((limit < 1 || limit >= size)) || size=$limit
done
while ((left > 0)); do
  array="0-$(((left < size ? left : size) - 1)){throttle}"
  job=$(sbatch --parsable --array="$array" --output="$log" "${{after[@]}}" "$@" {script})
  echo "Submitted batch job $job"
  [[ -z "{throttle}" ]] || after=(--dependency="afterany:${{job%%;*}}")
  left=$((left - size))
done
"""
README = """{count} from Grainfit, for Slurm.

1. Copy this folder to the cluster.
2. There, in this folder, type:  bash {submit}
   The partition, account, time and set-up lines are at the top of {script}.
3. When the jobs have ended, copy the folder back, and collect it in Grainfit.

To cancel:  scancel --name={name}
For runs that were cut short, collect the folder and export again.
"""


def export_runs(session: Session, folder: Path, jobs: int | None = None) -> int:
    """Writes the wanted runs that have not begun, and says how many they are."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty, and may hold finished runs. Export to a new folder.")
    numbers = [run.number for run in session.snapshot().runs if run.state == "waiting"]
    if not numbers:
        raise InputError("There is nothing to export: every run has been made, or is going. Ask for more runs.")
    name, size = new_name(), session.campaign.slurm.array_size or USUAL_ARRAY_SIZE
    runs = {number: f"{RUNS}/{session.store.run_folder(number).name}" for number in numbers}
    for number, run in runs.items():
        session.store.write_run(number, folder / run, on_slurm=True)
    Batch(folder).write(job_script(session.campaign, name, min(len(runs), size), jobs), list(runs.values()))
    submit = SUBMIT_SCRIPT.format(
        count=len(runs), size=size, throttle=f"%{jobs}" if jobs else "", script=SCRIPT, log=LOG
    )
    (folder / SUBMIT).write_bytes(submit.encode())
    readme = README.format(count=counted(len(runs), "run"), submit=SUBMIT, script=SCRIPT, name=name)
    (folder / "README.txt").write_bytes(readme.encode())
    return len(runs)
