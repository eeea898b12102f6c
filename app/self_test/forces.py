"""Both force estimators, on a few frames of the example."""

from dataclasses import replace
from pathlib import Path

from core.contacts.estimation.estimating import train_and_test
from core.contacts.estimation.scores import Spread
from core.contacts.reading.loading import read_runs
from core.workers.tasks import Runner
from resources import RESOURCES

LEAST_CONTACT_R, LEAST_BIN_R = 0.7, 0.5


def check(runner: Runner, _: Path) -> str:
    training, test = read_runs([RESOURCES / "examples" / "biaxial" / name for name in ("run1", "run2")], runner)
    networks = train_and_test([training], test, "per-bin", runner).estimate.check
    few = replace(training, frames=training.frames[::8]), replace(test, frames=test.frames[-2:])
    balance = train_and_test(few[:1], few[1], "equilibrium", runner).estimate.check
    bin_r = Spread.of(networks.bin_r).median if networks else 0
    contact_r = (balance.contact_r or 0) if balance else 0
    if not (bin_r > LEAST_BIN_R and contact_r > LEAST_CONTACT_R):
        raise RuntimeError(f"The force estimators scored only {bin_r:.2f} a bin and {contact_r:.2f} a contact.")
    return f"estimated contact forces (R {contact_r:.2f})"
