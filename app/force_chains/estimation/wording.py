"""What the pages, the report and the command say about estimated forces."""

import math
from collections.abc import Sequence

from app.force_chains.wording import brief, few_names
from core.arrays import Floats
from core.contacts.estimation.newtons import mean_forces, unit_of_force
from core.contacts.estimation.per_bin.estimator import ALL_INPUTS, listed
from core.contacts.estimation.results import METHOD_NAMES, Estimate, Estimator, FeatureStudy, Loading, Trial
from core.contacts.estimation.scores import FEWEST_SCORED_FRAMES, Spread, train_test_gaps
from core.contacts.run import Run
from core.numbers import counted, rounded, significant
from core.tabulation import Tabulation

BASELINE = "Contact count alone"
R_MEANS = "R is the correlation of estimated with true force: 1 is perfect."
# In the benchmark, the built-in estimator's newtons go down to 0.68 of the true ones.
NEWTONS_ERR = "That can be off by a third."
# Near misses hide how the contacts line up, and so how far the axial stress exceeds the confining one. With errors
# of 1.4% of a diameter, the newtons of a sheared sample were 0.58 of the true ones, and 1.01 given the axial stress.
BLURRED_ERR, BLURRING = "That can be off by half.", 0.003
GIVE_AXIAL = "Measuring errors lower the newtons of a sheared sample: give the axial stress if you know it."
PREFIXES = (("", 1e-4, 1.0), ("µ", 1e-7, 1e-6), ("n", 1e-10, 1e-9), ("p", 0.0, 1e-12))
"""With the least force that each is used for, and its size."""
GRADES = ((0.9, "closely"), (0.8, "well"), (0.6, "only roughly"), (-math.inf, "poorly"))
WORTHWHILE_GAIN = 0.03


def finding(estimator: Estimator, estimate: Estimate, run: Run) -> tuple[str, str]:
    """A headline and its detail."""
    method, check = METHOD_NAMES[estimator.method], estimate.check
    if check is None:
        what = "the rose" if estimate.forces is None else counted(len(estimate.forces.relative), "contact force")
        frames = f"{len(run.frames):,} frames of " if len(run.frames) > 1 else ""
        headline = f"Estimated {what} in {frames}{brief(run.name)}."
        trust = "" if run.has_forces else outlook(estimator, estimate)
        sentences = _bed(estimate, run), trust, R_MEANS if estimate.rehearsal else "", provenance(estimator)
        return headline, " ".join(filter(None, sentences))
    spread, baseline = Spread.of(check.bin_r), Spread.of(check.baseline_r).median
    single = "" if check.contact_r is None else f"On single contacts R is {check.contact_r:.2f}. "
    closing = " ".join(
        filter(None, (R_MEANS, _bed(estimate, run), "" if estimator.run_names else provenance(estimator)))
    )
    if not check.is_scored_by_bin:
        reason = f"Scoring each direction needs forces that change over at least {FEWEST_SCORED_FRAMES} frames."
        return single.strip() or f"{brief(run.name)} is too short to score.", f"{reason} {closing}"
    grade = _grade(spread.median if check.contact_r is None else min(spread.median, check.contact_r))
    verb = "matches" if estimator.method == "equilibrium" else "match"
    headline = (
        f"{method} {verb} the forces of {brief(run.name)} {grade}. "
        f"R is {spread.median:.2f} in a typical direction and {spread.worst:.2f} in the worst."
    )
    if spread.median >= baseline + WORTHWHILE_GAIN or math.isnan(baseline):
        versus = f"Counting contacts alone gives {significant(baseline, 2) or 'no R'} in a typical direction."
    else:
        remedy = "Try force balance." if estimator.method == "per-bin" else "Train on runs that are more like this one."
        versus = f"That is no real gain on counting contacts, which gives {baseline:.2f}. {remedy}"
    return headline, f"{single}{versus} {closing}"


def provenance(estimator: Estimator) -> str:
    if not estimator.run_names:
        return f"Estimator: built in, learnt from simulated {'discs' if estimator.dimensions == 2 else 'spheres'}."
    return f"Estimator: {METHOD_NAMES[estimator.method].lower()}, learnt from {few_names(estimator.run_names)}."


def outlook(estimator: Estimator, estimate: Estimate) -> str:
    """How far to trust an estimate that has no forces to be checked against."""
    if (rehearsal := estimate.rehearsal) and rehearsal.bounds:
        (low, high), error = rehearsal.bounds, rehearsal.flaws.error
        flaws = f" and errors of about {error:.1%} of a diameter" if error else ""
        return (
            f"Expect R from {max(math.floor(100 * low), 0) / 100:.2f} to {min(math.ceil(100 * high), 99) / 100:.2f} on "
            f"single contacts, allowing for an unknown material{flaws}. Real grains can score less than "
            "simulated round ones."
        )
    if rehearsal and math.isfinite(rehearsal.contact_r):
        return f"Expect R of about {rehearsal.contact_r:.2f} on single contacts, and less for another material."
    if estimate.forces is not None:
        return "Its accuracy is unknown: the scan is too unlike the simulations for their scores to hold."
    if estimator.test_median_r is None:
        return "Its accuracy is unknown. To learn it, test the estimator on a second run with forces."
    return (
        f"Its accuracy is unknown, and lower than on the exact simulation of its test (R {estimator.test_median_r:.2f} "
        "in a typical direction) if the scan has measuring errors or cut edges."
    )


def _grade(r: float) -> str:
    return next(word for least, word in GRADES if r >= least)


def gravity_of(estimate: Estimate, run: Run) -> str:
    """The nearest axis, such as "-y", or "none"."""
    if estimate.forces is None or (down := estimate.forces.down) is None:
        return "none"
    axis = int(abs(down).argmax())
    return f"{'+' if down[axis] > 0 else '-'}{run.axes[axis]}"


def _bed(estimate: Estimate, run: Run) -> str:
    gravity = gravity_of(estimate, run).replace("-", "\N{MINUS SIGN}")
    return "" if gravity == "none" else f"The sample is taken for an open bed, with gravity towards {gravity}."


def newtons_sentence(estimate: Estimate, run: Run, loading: Loading) -> str:
    means = mean_forces(estimate, run, loading)
    if means is None or not means.any():
        return ""
    prefix, scale = next((prefix, scale) for prefix, least, scale in PREFIXES if means.max() >= least)
    low, high = (f"{rounded(each / scale, 2):,.7g}" for each in (means[means > 0].min(), means.max()))
    is_bed = gravity_of(estimate, run) != "none"
    load = f"At {loading.density:g} kg/m³" if is_bed else f"Under {(loading.confining_stress or 0) / 1e3:g} kPa"
    discs, unit = "", "N per metre of thickness"
    if unit_of_force(run, loading) == "N":
        discs, unit = f", with discs {loading.thickness * 1e3:g} mm thick," if run.dimensions == 2 else "", "N"
    size = f"the mean contact force is about {low}" if low == high else f"the frames' mean forces are {low} to {high}"
    return f"{load}{discs} {size} {prefix}{unit}. {BLURRED_ERR if _hides_shear(estimate) else NEWTONS_ERR}"


def advice(estimate: Estimate) -> str:
    return GIVE_AXIAL if _hides_shear(estimate) else ""


def _hides_shear(estimate: Estimate) -> bool:
    is_confined = estimate.forces is not None and estimate.forces.down is None
    is_blurred = estimate.rehearsal is not None and estimate.rehearsal.flaws.error >= BLURRING
    return is_confined and is_blurred and estimate.known.stress_ratio is None


def scores_table(trial: Trial) -> Tabulation:
    check, training_r = trial.estimate.check, trial.estimator.training_r
    series = {"Training runs": training_r}
    if check:
        gaps = train_test_gaps(training_r, check.bin_r)
        series |= {"Test run": check.bin_r, "Gap between them": gaps, BASELINE: check.baseline_r}
    rows = [(name, *_spread(bin_r)) for name, bin_r in series.items() if not math.isnan(Spread.of(bin_r).median)]
    return _table("R over the frames, in each of 180 one-degree bins", ("R per bin", "Median"), rows)


def variants_table(study: FeatureStudy) -> Tabulation:
    rows = [
        (
            variant.name,
            "All five" if variant.inputs == ALL_INPUTS else listed(variant.inputs).capitalize(),
            "All" if variant.share == 1 else f"1/{1 / variant.share:.0f}",
            *_spread(variant.bin_r),
        )
        for variant in study.variants
    ]
    rows.append(("Baseline", f"{BASELINE}, no network", "None", *_spread(study.baseline_r)))
    return _table("R per bin on the test run", ("Test", "Inputs", "Frames", "Median R"), rows)


def _spread(bin_r: Floats) -> tuple[float, float, float, float]:
    spread = Spread.of(bin_r)
    return spread.median, spread.worst, spread.best, spread.deviation


def _table(title: str, first_headers: tuple[str, ...], rows: Sequence[Sequence[str | float]]) -> Tabulation:
    headers = (*first_headers, "Lowest", "Highest", "Std dev.")
    return Tabulation(title, "", headers, rows, formats=dict.fromkeys(headers, "{:.3f}".format))
