"""From simulated tests and the lab's measurements to the parameters, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.calibration.comparison import Observed
from core.calibration.conflict import find_conflict, nearest
from core.calibration.estimates import ENDS, estimates, recommended, trade_offs
from core.calibration.further_tests import further_tests
from core.calibration.inference import Inference
from core.calibration.outlook import FEWEST_FINE, RUNS_A_PARAMETER, fine_runs, gain_from_runs, never_varied
from core.calibration.question import Question
from core.calibration.results import Calibration, Estimate, Match
from core.calibration.simulated import SimulatedTest
from core.calibration.wording import MOST_NAMED, findings
from core.numbers import counted, difference
from core.wording import joined, quoted

BAND_DRAWS = 500
WORTH_MEASURING = 0.1
WORTH_RUNNING = 0.25
"""A gain from which more runs are advised before more measurements."""
MUCH_UNUSED = 0.1
AT_THE_END, CROWDED = 0.05, 0.3
"""So large a share of the draws within so small a share of a range's end: the measurements ask for more."""


def calibrate(tests: Sequence[SimulatedTest], question: Question) -> Calibration:
    inference = Inference(tests, question)
    return with_further_test(answer(inference), inference)


def with_further_test(calibration: Calibration, inference: Inference) -> Calibration:
    """It takes an emulator of each result that is not measured."""
    if calibration.conflict:
        return calibration
    advice = _further_test(inference, calibration.parameters)
    if calibration.gain >= WORTH_RUNNING:
        advice = f"More runs would narrow the intervals. {advice}".strip()
    return replace(calibration, further_test=advice)


def answer(inference: Inference) -> Calibration:
    """All but the further test."""
    draws, fidelity = inference.draws, inference.parameters.fidelity
    conflict, blamed = find_conflict(inference)
    samples, best = (
        inference.values(draws.points),
        recommended(inference, nearest(inference) if conflict else inference.best),
    )
    parameters = estimates(inference, samples, best)
    values = np.vstack([best, samples[:BAND_DRAWS]])
    if not any(inference.parameters.finest(each.test) for each in inference.comparisons):
        fidelity = None
    notes = _assumptions(inference.observed)
    runs = sum(max(len(output.x) for output in each.test.outputs) for each in inference.comparisons)
    if fidelity:
        finest = fidelity.finest if isinstance(fidelity.finest, str) else f"{fidelity.finest:g}"
        notes.append(f"The answer is for '{fidelity.column}' = {finest}. The other runs lend it their trends.")
    return Calibration(
        parameters=parameters,
        samples=samples,
        matches=tuple(_match(inference, each, values, at in blamed) for at, each in enumerate(inference.observed)),
        runs=runs,
        conflict=conflict,
        findings=() if conflict else findings(parameters, trade_offs(inference)),
        cautions=_cautions(inference, parameters, runs),
        notes=tuple(notes),
        gain=gain_from_runs(inference),
        r_hat=draws.r_hat,
        effective_draws=draws.effective,
        fidelity=(fidelity.column, fidelity.finest) if fidelity else None,
    )


def _assumptions(observed: Sequence[Observed]) -> list[str]:
    """A sentence for each kind, however many measurements it is about."""
    notes = []
    for is_curve, taken in ((False, "a tenth of the runs' spread"), (True, "a curve's own roughness")):
        alike = [each for each in observed if bool(each.summary.output.along) == is_curve]
        errors = {
            each.label: difference(error, each.summary.output.variable.unit, 2)
            for each in alike
            if (error := each.summary.assumed_error)
        }
        if errors:
            sizes = f": {joined(errors.values())}" * (len(errors) <= MOST_NAMED)
            verb = "have" if len(errors) > 1 else "has"
            notes.append(f"{quoted(errors, MOST_NAMED)} {verb} no stated error, so {taken} is taken{sizes}.")
    if unused := {each.label: each.summary.unused for each in observed if each.summary.unused > MUCH_UNUSED}:
        share = "Up to " * (len(unused) > 1) + f"{max(unused.values()):.0%}"
        notes.append(f"{share} of the measured {quoted(unused, MOST_NAMED)} lies beyond the runs, and is unused.")
    return notes


def _match(inference: Inference, observed: Observed, values: Floats, at_fault: bool) -> Match:
    """`values` are the recommended set, and then draws."""
    summary, random = observed.summary, inference.random
    comparison = next(each for each in inference.comparisons if observed in each.observed)
    means, variances = observed.emulator.predict(comparison.points(values, observed.held))
    parts = means + np.sqrt(variances + observed.emulator.scatter) * random.normal(size=means.shape)
    runs, left = summary.unfolded(observed.emulator.natural(parts))
    low, high = np.quantile(runs + left * random.normal(size=(len(runs), 1)), ENDS, axis=0)
    best = summary.unfolded(observed.emulator.natural(means[:1]))[0][0]
    return Match(
        label=observed.label,
        variable=summary.output.variable,
        along=summary.output.along,
        x=summary.shown.x,
        measured=summary.shown.y,
        error=summary.shown_errors,
        best=best,
        low=np.minimum(low, best),
        high=np.maximum(high, best),
        at_fault=at_fault,
    )


def _further_test(inference: Inference, parameters: Sequence[Estimate]) -> str:
    free = [parameters[place] for place in inference.parameters.region.free.tolist()]
    if all(each.standing == "pinned down" for each in free):
        return ""
    if not (tests := further_tests(inference)):
        return "To tell the parameters apart, simulate and measure a further test that shares them."
    if tests[0].narrowing.max() < WORTH_MEASURING:
        return "None of the other simulated results would narrow the parameters much."
    name, share = free[int(tests[0].narrowing.argmax())].variable.name, round(20 * tests[0].narrowing.max()) / 20
    return f"Measuring {tests[0].label} would help most: it would narrow '{name}' by about {min(share, 0.95):.0%}."


def _cautions(inference: Inference, parameters: Sequence[Estimate], runs: int) -> tuple[str, ...]:
    cautions, region, ranges = [], inference.parameters.region, inference.parameters.run_ranges
    if constant := never_varied(inference):
        cautions.append(f"No run varies {quoted(constant)}, so the answer knows nothing of its effect. Make more runs.")
    elif runs < (enough := RUNS_A_PARAMETER * len(region.free)):
        few = f"{runs:,} runs are few for {counted(len(region.free), 'parameter')}"
        cautions.append(f"{few}, so the findings may change. Make {enough:,} at least.")
    if not inference.draws.converged:
        cautions.append("The sampler did not converge, so the intervals are rough. Fix or narrow some parameters.")
    if lacking := [each.test.name for each in inference.comparisons if fine_runs(inference, each) < FEWEST_FINE]:
        cautions.append(f"{quoted(lacking)} has too few of the finest runs to show how far the coarse ones are off.")
    smooth = [(at, place) for at, place in enumerate(region.free) if not region.factors[place].categories]
    ends = []
    for end, word in ((0, "lower"), (1, "upper")):
        crowded = (np.abs(inference.draws.points - end) < AT_THE_END).mean(axis=0) > CROWDED
        if names := [region.factors[place].name for at, place in smooth if crowded[at]]:
            ends.append(f"the {word} end of {quoted(names, MOST_NAMED)}")
    if ends:
        cautions.append(f"The match presses against {joined(ends)}. A wider range may fit better.")
    reach = np.ptp(ranges, axis=1) * AT_THE_END * 2
    beyond = [
        p.variable.name for p, (a, b), r in zip(parameters, ranges, reach, strict=True) if not a - r <= p.best <= b + r
    ]
    if beyond:
        cautions.append(f"No run was made near this value of {quoted(beyond)}. Verify it before you rely on it.")
    return tuple(cautions)
