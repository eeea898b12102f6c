"""A campaign runs through the keeper, with a program that every computer has in the place of a solver."""

import sys
from pathlib import Path

from core.campaigns.campaign import Campaign, Parameter, Result
from core.campaigns.session import Session
from core.workers.tasks import Runner

RUNS = 4
# By their paths, since the build is tried with nothing on the PATH.
PRINTS, WAITS = "/bin/cat deck.txt", "/bin/sh -c '/bin/sleep 60; true'"
if sys.platform == "win32":
    PRINTS, WAITS = "cmd /c type deck.txt", "cmd /c 'for /l %n in (0,0,1) do @rem'"


def check(_: Runner, folder: Path) -> str:
    (folder / "deck.txt").write_text("variable x index 1\nheight = ${x}\n")
    parameters, results = (Parameter(name="x", low=2, high=3),), (Result(name="height", after="height ="),)
    for command, timeout in ((PRINTS, None), (WAITS, 0.3)):
        campaign = Campaign(
            folder=str(folder),
            command=command,
            files=("deck.txt",),
            parameters=parameters,
            results=results,
            timeout=timeout,
        )
        with Session(campaign, folder / "runs") as session:
            session.plan(1 if timeout else RUNS)
            session.start([campaign])
            if not session.wait(30):
                raise RuntimeError("The runs did not end.")
            snapshot = session.snapshot()
        for run in snapshot.runs:
            if not (run.failure.startswith("timed out") if timeout else run.numbers == {"height": run.values["x"]}):
                raise RuntimeError(f"A run of '{command}' gave {run.numbers or run.status}. {snapshot.problem}")
    return f"made {RUNS} runs, and ended one at its time limit"
