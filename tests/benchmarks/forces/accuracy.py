"""Both estimators, trained on runs 1 to 4 of the biaxial campaign and tested on run 5 and its variants."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.force_balance.built_in import built_in_estimator
from core.contacts.estimation.scores import Spread, r_per_bin, true_roses
from core.contacts.measures import total_sizes
from core.contacts.measuring_error import contact_peak
from core.contacts.reading.loading import read_runs
from tests.core.contacts.estimation.variants import blurred, changed, rotated, without_cell, without_forces

CONFINING_STRESS = 3e5
BLUR, GAP, SCANS = 0.01, 0.03, 6


def measure_accuracy(campaign, runner, test_number, walls):
    """With a `test_number` below 5, run 5 is not touched: that is how methods are chosen."""
    runs = {number: read_runs([campaign / f"run{number}"])[0] for number in sorted({1, 2, 3, 4, test_number})}
    test = runs.pop(test_number)
    print(f"\n| On run {test_number} | Median R | Worst bin | Contact R | Count alone | Newtons over true (5 to 95%) |")
    print("|---|---|---|---|---|---|")
    seconds = {}
    for method in ("per-bin", "equilibrium"):
        start = _processor_seconds()
        trial = train_and_test(list(runs.values()), test, method, runner)
        seconds[method] = round(_processor_seconds() - start, 1)
        show(method, trial.estimate, test)
    show("built in", estimate_run(built_in_estimator(2), test, runner), test)
    found = blurred(test, BLUR, GAP)
    variants = {
        "rotated by 30 degrees": rotated(test, 30),
        "every 20th frame": replace(test, frames=test.frames[::20]),
        "each frame on its own": changed(test, "untracked", with_new_ids),
        "blurred by 1%, contacts known": blurred(test, BLUR),
        "blurred by 1%, contacts found with a gap of 3%": found,
        "without its cell, so with ragged edges": without_cell(test),
        "six frames, blurred by 1%, without the cell": poor_scan(test, BLUR),
        "six frames, blurred by 2%, without the cell": poor_scan(test, 2 * BLUR),
    }
    if walls:
        variants["another sample, between walls"] = walled_run()
    for name, run in variants.items():
        estimate = estimate_run(trial.estimator, run, runner)
        show(f"equilibrium, {name}", estimate, run)
        if len(run.frames) == SCANS:
            foretold = estimate_run(trial.estimator, without_forces(run), runner).rehearsal.bounds
            print(f"| the same, as foretold without its forces | | | {foretold[0]:.2f} to {foretold[1]:.2f} | | |")
        if run is found:
            sharp = [
                Spread.of(r_per_bin(true_roses(test.frames), roses))
                for roses in (estimate.roses, true_roses(run.frames))
            ]
    print(
        f"\nBlurred, against the unblurred rose, the estimate's median R is {sharp[0].median:.3f}"
        f" and that of the true forces {sharp[1].median:.3f}.\nProcessor seconds to train and test: {seconds}"
    )


def _processor_seconds():
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in (own, *own.children(recursive=True)))


def show(name, estimate, run):
    check, spread, single, ratio = estimate.check, Spread.of(estimate.check.bin_r), "", ""
    if estimate.forces:
        true = np.array([total_sizes(frame.contacts).mean() for frame in run.frames])
        low, middle, high = np.percentile(CONFINING_STRESS * estimate.forces.mean_over_stress / true, [5, 50, 95])
        single, ratio = f"{check.contact_r:.3f}", f"{middle:.2f} ({low:.2f} to {high:.2f})"
    baseline = Spread.of(check.baseline_r).median
    print(f"| {name} | {spread.median:.3f} | {spread.worst:.3f} | {single} | {baseline:.3f} | {ratio} |", flush=True)


def poor_scan(run, error):
    """With the contact gap that the reader would propose."""
    few = replace(run, frames=tuple(run.frames[k] for k in np.linspace(20, len(run.frames) - 1, SCANS).astype(int)))
    last = blurred(few, error).frames[-1].particles
    return without_cell(blurred(few, error, contact_peak(last.centres, last.radii, None).gap))


def with_new_ids(frame):
    ids = np.random.default_rng(int(frame.step)).permutation(len(frame.particles))
    return replace(frame, particles=replace(frame.particles, ids=ids))


def walled_run():
    with tempfile.TemporaryDirectory() as folder:
        deck = Path(__file__).with_name("in.walled")
        subprocess.run(["lmp", "-in", deck, "-log", "none", "-screen", "none"], cwd=folder, check=True)
        return read_runs([Path(folder)])[0]
