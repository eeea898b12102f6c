import shlex
import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest

from core.campaigns.campaign import Campaign, Parameter, Result
from core.campaigns.session import Session

DECKS = Path(__file__).parents[2] / "data" / "decks"
SOLVER = Path(__file__).with_name("solver.py")
X, Y = Parameter(name="x", low=0.0, high=1.0), Result(name="y", after="y =")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def stand_in(folder, mode="", **fields):
    command = shlex.join([sys.executable, "-S", str(SOLVER), str(folder), "${x}", mode])
    return Campaign(**{"folder": str(folder), "command": command, "parameters": (X,), "results": (Y,)} | fields)


def with_deck(folder, text, *parameters, **fields):
    (folder / "in.deck").write_bytes(text.encode())
    return Campaign(**{"folder": str(folder), "command": "lmp -in in.deck", "parameters": parameters} | fields)


def opened(campaign, count=None):
    session = Session(campaign, Path(campaign.folder) / "study.runs")
    if count:
        session.plan(count)
    return session


def made(campaign, count, **options):
    with opened(campaign, count) as session:
        session.start([campaign], **{"jobs": 2} | options)
        assert session.wait(90)
        return session.snapshot()


def starts(folder):
    return (folder / "starts").read_text().split() if (folder / "starts").exists() else []


def pids(folder):
    return [int(path.name[3:]) for path in folder.glob("pid*")]


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def all_right(snapshot, count):
    assert [(run.status, run.numbers.get("y")) for run in snapshot.runs] == [
        ("ok", 2 * run.values["x"]) for run in snapshot.runs
    ]
    return len(snapshot.runs) == count


def hill(folder, *more, **fields):
    command = shlex.join([sys.executable, "-S", str(SOLVER.with_name("hill.py")), "${a}", "${b}", "${kind}"])
    a, b = Parameter(name="a", low=0.0, high=1.0, unit="mm"), Parameter(name="b", low=1.0, high=60.0, whole=True)
    parameters = (a, b, Parameter(name="kind", values=("coarse", "fine")), *more)
    results = (Result(name="height", after="height =", unit="m"), Result(name="cost", after="cost ="))
    return Campaign(
        **{"folder": str(folder), "command": command, "parameters": parameters, "results": results} | fields
    )
