"""The built-in force estimators in 2D and 3D, and both ways of training, on a few frames."""

from dataclasses import replace
from pathlib import Path

from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.force_balance.built_in import built_in_estimator, read_samples, samples_path
from core.contacts.estimation.scores import Spread
from core.contacts.reading.loading import read_runs
from core.contacts.run import Run
from core.workers.tasks import Runner
from resources import RESOURCES

LEAST_CONTACT_R, LEAST_BIN_R = 0.7, 0.5


def check(runner: Runner, _: Path) -> str:
    training, test = read_runs([RESOURCES / "examples" / "biaxial" / name for name in ("run1", "run2")], runner)
    networks = train_and_test([training], test, "per-bin", runner).estimate.check
    few = replace(training, frames=training.frames[-1:]), replace(test, frames=test.frames[-1:])
    spheres = Run("spheres", (read_samples(samples_path(3, is_bed=False))[0][0],), axes="xyz")
    checks = (
        train_and_test(few[:1], few[1], "equilibrium", runner).estimate.check,
        estimate_run(built_in_estimator(2), few[1], runner).check,
        estimate_run(built_in_estimator(3), spheres, runner).check,
    )
    bin_r = Spread.of(networks.bin_r).median if networks else 0
    contact_r = min((each.contact_r or 0) if each else 0 for each in checks)
    if not (bin_r > LEAST_BIN_R and contact_r > LEAST_CONTACT_R):
        raise RuntimeError(f"The force estimators scored only {bin_r:.2f} a bin and {contact_r:.2f} a contact.")
    return f"estimated contact forces in 2D and 3D (least R {contact_r:.2f})"
